// The handler of faults in CPU kernels.
#include "kernel/fault.h"

#include "base/wait.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

// Present in a program built with AddressSanitizer.
extern void __asan_init(void) __attribute__((weak));

// The program's own handler may run here too.
#define SIGNAL_STACK_BYTES ((size_t)256 << 10)

// Initial-exec, since a handler must not allocate.
static _Thread_local rh_fault_catcher *current __attribute__((tls_model("initial-exec")));
static struct sigaction earlier_segv, earlier_bus; // Fixed once installed.

static atomic_uint hold_count; // Of beginnings and ends, so it is odd during a hold.
static _Thread_local unsigned holds_seen __attribute__((tls_model("initial-exec")));
static struct sigaction displaced_segv; // Another's handler, during a hold.

// A signal may arrive after the hold that caused its fault has ended. So each thread tries again
// once after every hold, and a real fault comes straight back.
static bool wait_out_hold(void) {
    const int saved_errno = errno;
    unsigned count;
    for (rh_spin spin = {0}; (count = hold_count) % 2 != 0;)
        rh_spin_or_nap(&spin);
    errno = saved_errno;
    const bool is_new = count != holds_seen;
    holds_seen = count;
    return is_new;
}

static void pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *earlier = number == SIGSEGV ? &earlier_segv : &earlier_bus;
    const bool sent = info->si_code <= 0;
    if (earlier->sa_handler == SIG_IGN && sent)
        return;
    if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
        signal(number, SIG_DFL); // A real fault happens again on return.
        if (sent)
            raise(number);
        return;
    }
    sigset_t blocked = earlier->sa_mask;
    if (!(earlier->sa_flags & SA_NODEFER))
        sigaddset(&blocked, number);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    if ((unsigned)earlier->sa_flags & SA_RESETHAND)
        signal(number, SIG_DFL);
    if (earlier->sa_flags & SA_SIGINFO)
        earlier->sa_sigaction(number, info, context);
    else
        earlier->sa_handler(number);
}

static void handle(int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV && info->si_code > 0 && wait_out_hold())
        return;
    if (current != NULL && info->si_code > 0) {
        current->address = info->si_addr;
        siglongjmp(current->target, 1);
    }
    pass_on(number, info, context);
}

static void install(void) {
    if (__asan_init != NULL)
        return;
    const struct sigaction action = {.sa_sigaction = handle,
                                     .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
}

static void install_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}

void rh_fault_catch(rh_fault_catcher *catcher) {
    install_once();
    current = catcher;
}

static void handle_during_hold(int number) {
    (void)number;
    wait_out_hold();
}

// A sanitizer's handler, or one that the program put over ours, knows nothing of holds. It steps
// aside for their length only, since it may chain to ours.
void rh_fault_hold_writers(void) {
    install_once();
    hold_count++;
    sigaction(SIGSEGV, NULL, &displaced_segv);
    if (displaced_segv.sa_sigaction != handle)
        sigaction(SIGSEGV,
                  &(struct sigaction){.sa_handler = handle_during_hold, .sa_flags = SA_ONSTACK},
                  NULL);
}

void rh_fault_release_writers(void) {
    if (displaced_segv.sa_sigaction != handle)
        sigaction(SIGSEGV, &displaced_segv, NULL);
    hold_count++;
}

void *rh_fault_stack_acquire(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return NULL;
    stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    if (stack.ss_sp != NULL && sigaltstack(&stack, NULL) == 0)
        return stack.ss_sp;
    free(stack.ss_sp);
    return NULL;
}

void rh_fault_stack_release(void *stack) {
    stack_t now;
    if (stack != NULL && sigaltstack(NULL, &now) == 0 && now.ss_sp == stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(stack);
}
