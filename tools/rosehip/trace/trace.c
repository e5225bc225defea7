// `rosehip trace`: runs a program with a log for the runtime to fill, and presents that log.
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/command.h"
#include "common/output.h"
#include "trace/chrome.h"
#include "trace/summary.h"

// A shell's own statuses.
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static const struct argp_option option_table[] = {
    {"output", 'o', "FILE", 0, "Write the trace here; without it, only the summary is printed", 0},
    {0},
};

static const char documentation[] =
    "Runs a HIP program, and records its calls by thread and its copies and kernels by stream, in "
    "the Chrome trace format that Perfetto opens. A summary on standard error names the costly "
    "habits.\v"
    "Examples:\n"
    "  rosehip trace -o trace.json -- ./saxpy\n"
    "\nExit status:\n"
    "  The program's own, or 128 plus the signal that ended it; 2 bad usage,\n"
    "  3 the trace could not be made, 126 or 127 the program could not be started";

typedef struct {
    const char *output;
    char **program;
} request;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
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

// Programs open the log through this process, so that they need inherit no descriptor.
static rh_status create_log(const rh_trace_log **log) {
    const int file = memfd_create("rosehip-trace", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof **log) != 0 ||
        (*log = mmap(NULL, sizeof **log, PROT_READ, MAP_SHARED, file, 0)) == MAP_FAILED)
        return rh_fail(RH_SYSTEM_ERROR, "cannot make the log: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    setenv(RH_TRACE_VARIABLE, path, 1);
    return RH_OK;
}

// An interrupt is passed on, so that the program ends and its trace is still written.
static int wait_for(pid_t program) {
    int status = 0;
    while (waitpid(program, &status, 0) < 0 && errno == EINTR)
        if (command_signal() == SIGTERM) // A terminal sends SIGINT to both.
            kill(program, SIGTERM);
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static rh_status present(const rh_trace_log *log, uint64_t origin, const char *path) {
    if (log->record_count == 0) {
        fputs("rosehip trace: the program made no call to this release of rosehip\n", stderr);
    } else {
        summary_print_totals(log, stderr);
        summary_print_habits(log, stderr);
    }
    if (log->record_count > RH_TRACE_RECORDS)
        fprintf(stderr, "\nThe log was full: only the first %zu of %zu records are counted.\n",
                log_count(log), (size_t)log->record_count);
    if (path == NULL)
        return RH_OK;
    output out;
    RH_TRY(output_open(path, &out));
    chrome_write(log, origin, out.file);
    return output_commit(&out);
}

static rh_status prepare(const request *asked, const rh_trace_log **log) {
    if (asked->output != NULL && output_same_file(asked->output, asked->program[0]))
        return rh_fail(RH_BAD_ARGUMENT, "-o would overwrite the program %s", asked->program[0]);
    if (asked->output != NULL)
        RH_TRY(output_check(asked->output));
    return create_log(log);
}

exit_code trace_main(int argc, char **argv) {
    static const struct argp parser = {.options = option_table,
                                       .parser = parse_option,
                                       .args_doc = "-- PROGRAM [ARGUMENT...]",
                                       .doc = documentation};
    request asked = {0};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &asked);
    const rh_trace_log *log = NULL;
    const rh_status status = prepare(&asked, &log);
    if (status != RH_OK || log == NULL)
        return command_report(status);
    command_catch_signals();
    const uint64_t origin = rh_now();
    pid_t program = 0;
    const int error = posix_spawnp(&program, asked.program[0], NULL, NULL, asked.program, environ);
    if (error != 0) {
        command_report(
            rh_fail(RH_NOT_FOUND, "cannot run %s: %s", asked.program[0], strerror(error)));
        return (exit_code)(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
    }
    const int code = wait_for(program);
    return command_report(present(log, origin, asked.output)) != EXIT_PASSED ? EXIT_CANNOT_RUN
                                                                             : (exit_code)code;
}
