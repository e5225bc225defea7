#include "base/thread.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/util.h"
#include "base/wait.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xmmintrin.h>

typedef struct {
    const char *name;
    void *(*main)(void *);
    void *argument;
} thread_start;

// Shared by those who are making a thread, which the kernel counts before `own_threads` does.
static pthread_rwlock_t starting = PTHREAD_RWLOCK_INITIALIZER;
static atomic_uint own_threads;
// The latest threads to leave that count. The kernel goes on counting each for a little longer.
static _Atomic pid_t ending[1024];
static atomic_uint endings;
#define LONGEST_ENDING RH_SECOND

static void *enter(void *argument) {
    const thread_start start = *(thread_start *)argument;
    free(argument);
    prctl(PR_SET_NAME, start.name);
    // Kernels run here, and a GPU takes no notice of the host's rounding, flushing or traps.
    _mm_setcsr(_MM_MASK_MASK);
    void *result = start.main(start.argument);
    ending[endings++ % RH_COUNT(ending)] = gettid();
    own_threads--;
    return result;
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

static void forget_threads(void) {
    pthread_rwlock_init(&starting, NULL);
    own_threads = 0;
}

static void set_up(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

static bool any_is_ending(void) {
    for (size_t i = 0; i < RH_COUNT(ending); i++) {
        pid_t thread = ending[i];
        if (thread == 0)
            continue;
        if (tgkill(getpid(), thread, 0) == 0)
            return true;
        atomic_compare_exchange_strong(&ending[i], &thread, 0);
    }
    return false;
}

static bool is_programs_only_locked(void) {
    const uint64_t deadline = rh_now() + LONGEST_ENDING;
    for (rh_spin spin = {0};; rh_spin_or_nap(&spin)) {
        const unsigned own = own_threads;
        const bool unsettled = any_is_ending();
        struct stat folder; // It has a link for each thread, and two of its own.
        if (stat("/proc/self/task", &folder) == 0 && folder.st_nlink == 2 + 1 + own_threads)
            return true;
        if ((!unsettled && own == own_threads) || rh_now() > deadline)
            return false;
    }
}

bool rh_thread_is_programs_only(void) {
    pthread_rwlock_wrlock(&starting);
    const bool only = is_programs_only_locked();
    pthread_rwlock_unlock(&starting);
    return only;
}

rh_status rh_thread_start(const char *name, void *(*main)(void *), void *argument) {
    thread_start *start = malloc(sizeof *start);
    if (start == NULL)
        return rh_out_of_records();
    *start = (thread_start){name, main, argument};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_rwlock_rdlock(&starting);
    const int error = create(start);
    own_threads += error == 0;
    pthread_rwlock_unlock(&starting);
    if (error == 0)
        return RH_OK;
    free(start);
    return rh_fail(RH_NO_MEMORY, "cannot start a thread: %s", strerror(error));
}
