// The handler of faults in CPU kernels.
#include "kernel/fault.h"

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

void rh_fault_catch(rh_fault_catcher *catcher) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    current = catcher;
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
