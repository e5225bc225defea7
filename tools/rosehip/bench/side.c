// The parent's end of a side: starts the process, talks to it, and keeps it stopped meanwhile.
#include "bench/side.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/interrupts.h"
#include "common/pattern.h"

static rh_status start(side *self) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return rh_fail(RH_SYSTEM_ERROR, "socketpair: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], SIDE_SOCKET);
    char *arguments[] = {"rosehip", "side", self->pin_at_once ? "pin-at-once" : NULL, NULL};
    const int error = posix_spawn(&self->pid, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        self->pid = 0;
        return rh_fail(RH_SYSTEM_ERROR, "cannot start a process: %s", strerror(error));
    }
    self->socket = ends[0];
    return RH_OK;
}

// Gives the status that waitpid does.
static int end(side *self, int signal) {
    close(self->socket);
    kill(self->pid, signal);
    int status = 0;
    while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR)
        kill(self->pid, SIGKILL);
    self->pid = 0;
    return status;
}

static rh_status explain_end(const side *self, int status) {
    if (interrupt_came())
        return rh_fail(RH_SYSTEM_ERROR, "interrupted");
    if (!WIFSIGNALED(status))
        return rh_fail(RH_SYSTEM_ERROR, "the process exited with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return rh_fail(RH_SYSTEM_ERROR, "no result within --timeout, %u s",
                       self->setup.timeout_seconds);
    return rh_fail(RH_SYSTEM_ERROR, "the process died: %s", strsignal(WTERMSIG(status)));
}

rh_status side_finish(side *self) {
    if (self->pid == 0)
        return RH_OK;
    const int status = end(self, interrupt_came() ? SIGKILL : SIGCONT);
    return status == 0 || interrupt_came() ? RH_OK : explain_end(self, status);
}

static void stop(const side *self) {
    kill(self->pid, SIGSTOP);
    siginfo_t ignored;
    waitid(P_PID, (id_t)self->pid, &ignored, WSTOPPED | WEXITED | WNOWAIT);
}

rh_status side_ask(side *self, side_request request, side_reply *reply) {
    if (self->pid == 0)
        RH_TRY(start(self));
    kill(self->pid, SIGCONT);
    request.setup = self->setup;
    if (interrupt_came() ||
        send(self->socket, &request, sizeof request, MSG_NOSIGNAL) != sizeof request ||
        recv(self->socket, reply, sizeof *reply, 0) != sizeof *reply)
        return explain_end(self, end(self, SIGKILL));
    const rh_status status = reply->status;
    if (status == RH_OK || status == RH_WRONG_BYTES || status == RH_NOT_SUPPORTED)
        stop(self);
    else
        end(self, SIGKILL);
    return status == RH_OK ? RH_OK : rh_fail(status, "%s", reply->failure);
}
