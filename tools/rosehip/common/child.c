#include "common/child.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/interrupts.h"
#include "common/output.h"

// A shell's own statuses.
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static error_t parse_option(int key, char *text, struct argp_state *state) {
    child_request *asked = state->input;
    if (key == 'o') {
        asked->output = text;
    } else if (key == ARGP_KEY_ARG) {
        asked->program = state->argv + state->next - 1;
        state->next = state->argc;
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "a program to run is needed");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

child_request child_parse(int argc, char **argv, const struct argp_option *options,
                          const char *documentation) {
    const struct argp parser = {.options = options,
                                .parser = parse_option,
                                .args_doc = "-- PROGRAM [ARGUMENT...]",
                                .doc = documentation};
    child_request asked = {0};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &asked);
    return asked;
}

// Programs open the log through this process, so that they need inherit no descriptor.
rh_status child_prepare(const child_request *asked, const char *variable, size_t size,
                        const void **log) {
    if (asked->output != NULL && output_same_file(asked->output, asked->program[0]))
        return rh_fail(RH_BAD_ARGUMENT, "-o would overwrite the program %s", asked->program[0]);
    if (asked->output != NULL)
        RH_TRY(output_check(asked->output));
    const int file = memfd_create("rosehip-log", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)size) != 0 ||
        (*log = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0)) == MAP_FAILED)
        return rh_fail(RH_SYSTEM_ERROR, "cannot make the log: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    setenv(variable, path, 1);
    return RH_OK;
}

// An interrupt is passed on, so that the program ends and its log is still read.
static int wait_for(pid_t program) {
    int status = 0;
    while (waitpid(program, &status, 0) < 0 && errno == EINTR)
        if (interrupt_signal() == SIGTERM) // A terminal sends SIGINT to both.
            kill(program, SIGTERM);
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

bool child_run(const child_request *asked, exit_code *code) {
    interrupts_catch();
    pid_t program = 0;
    const int error =
        posix_spawnp(&program, asked->program[0], NULL, NULL, asked->program, environ);
    if (error != 0) {
        command_report(
            rh_fail(RH_NOT_FOUND, "cannot run %s: %s", asked->program[0], strerror(error)));
        *code = (exit_code)(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
        return false;
    }
    *code = (exit_code)wait_for(program);
    return true;
}
