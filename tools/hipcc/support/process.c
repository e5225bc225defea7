// Child processes.
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_verbose;

pid_t process_fork(void) {
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    return child;
}

void process_redirect_errors(const char *path) {
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || dup2(file, STDERR_FILENO) < 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}

pid_t process_start(const list *command, const char *errors) {
    if (process_verbose) {
        EACH (const char *, word, command)
            fprintf(stderr, " \"%s\"", word);
        fputc('\n', stderr);
    }
    const pid_t child = process_fork();
    if (child != 0)
        return child;
    if (errors != NULL)
        process_redirect_errors(errors);
    execv(command->items[0], (char *const *)command->items);
    fail("cannot run '%s': %s", (const char *)command->items[0], strerror(errno));
}

static int status_of(pid_t child) {
    int status;
    if (waitpid(child, &status, 0) < 0)
        fail("lost a child process: %s", strerror(errno));
    return status;
}

bool process_survived(pid_t child) {
    return status_of(child) == 0;
}

bool process_wait(pid_t child) {
    const int status = status_of(child);
    if (WIFSIGNALED(status))
        fail("a step of the build died: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == EXIT_SUCCESS;
}

void process_require(pid_t child) {
    if (!process_wait(child))
        _exit(EXIT_FAILURE);
}

void process_run(const list *command) {
    process_require(process_start(command, NULL));
}

void process_cancel(pid_t child) {
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}
