#include "base/thread.h"

#include "base/host.h"
#include "base/util.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

typedef struct {
    const char *name;
    void *(*main)(void *);
    void *argument;
} thread_start;

static void *enter(void *argument) {
    const thread_start start = *(thread_start *)argument;
    free(argument);
    prctl(PR_SET_NAME, start.name);
    return start.main(start.argument);
}

static int create(thread_start *start) {
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < RH_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    cpu_set_t cpus;
    rh_host_cpu_set(&cpus);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (CPU_COUNT(&cpus) > 0)
        pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const int error = pthread_create(&thread, &attributes, enter, start);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

rh_status rh_thread_start(const char *name, void *(*main)(void *), void *argument) {
    thread_start *start = malloc(sizeof *start);
    if (start == NULL)
        return rh_out_of_records();
    *start = (thread_start){name, main, argument};
    const int error = create(start);
    if (error == 0)
        return RH_OK;
    free(start);
    return rh_fail(RH_NO_MEMORY, "cannot start a thread: %s", strerror(error));
}
