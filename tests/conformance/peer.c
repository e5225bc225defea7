#include "conformance/peer.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int ends[2];
static int line;
static pid_t peer;

static void run_peer(void *body) {
    close(ends[0]);
    line = ends[1];
    (*(void (**)(void))body)();
}

void test_peer_start(void (*body)(void)) {
    RH_REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0, "socketpair failed");
    peer = test_spawn(run_peer, &body);
    close(ends[1]);
    line = ends[0];
}

void test_peer_finish(void) {
    int status = -1;
    waitpid(peer, &status, 0);
    RH_EXPECT(status == 0, "the peer ended with status %#x", status);
}

void test_peer_kill(void) {
    siginfo_t end;
    RH_REQUIRE(kill(peer, SIGKILL) == 0 && waitid(P_PID, (id_t)peer, &end, WEXITED | WNOWAIT) == 0,
               "the peer could not be killed");
}

typedef struct {
    struct iovec bytes;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} envelope;

static struct msghdr message_in(envelope *parts) {
    return (struct msghdr){.msg_iov = &parts->bytes,
                           .msg_iovlen = 1,
                           .msg_control = parts->control,
                           .msg_controllen = sizeof parts->control};
}

void test_send(const void *bytes, size_t size, int descriptor) {
    envelope parts = {.bytes = {(void *)bytes, size}};
    struct msghdr message = message_in(&parts);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    if (descriptor < 0)
        message.msg_controllen = 0;
    RH_REQUIRE(sendmsg(line, &message, MSG_NOSIGNAL) == (ssize_t)size, "the other side has gone");
}

int test_receive(void *bytes, size_t size) {
    envelope parts = {.bytes = {bytes, size}};
    struct msghdr message = message_in(&parts);
    RH_REQUIRE(recvmsg(line, &message, 0) == (ssize_t)size, "the other side has gone");
    int descriptor = -1;
    if (CMSG_FIRSTHDR(&message) != NULL)
        memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof descriptor);
    return descriptor;
}

void test_meet(void) {
    char token = 0;
    SEND(token);
    RECEIVE(token);
}
