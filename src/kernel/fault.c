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

_Thread_local rh_fault_catcher *volatile rh_fault_current;

// A program's handler may pass a fault on to the one that it replaced. So each of ours that goes on
// top of one has an address of its own, and knows what lies beneath it.
#define LAYERS 8
typedef struct {
    int number;
    unsigned count;                   // Of layers in use. Guarded by `changing`.
    struct sigaction beneath[LAYERS]; // Fixed once in use.
} handler_stack;
static handler_stack segv = {.number = SIGSEGV}, bus = {.number = SIGBUS};
static atomic_bool changing; // Taken to change a handler, and for the length of a hold.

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

static void pass_on(const struct sigaction *earlier, int number, siginfo_t *info, void *context) {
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

static void handle(unsigned layer, int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV && info->si_code > 0 && wait_out_hold())
        return;
    rh_fault_catcher *current = rh_fault_current;
    if (current != NULL && info->si_code > 0) {
        current->address = info->si_addr;
        siglongjmp(current->target, 1);
    }
    pass_on(&(number == SIGSEGV ? &segv : &bus)->beneath[layer], number, info, context);
}

#define EACH_LAYER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define AS_HANDLER(layer)                                                    \
    static void handle_##layer(int number, siginfo_t *info, void *context) { \
        handle(layer, number, info, context);                                \
    }
EACH_LAYER(AS_HANDLER)
#define AS_ITEM(layer) handle_##layer,
static void (*const handlers[LAYERS])(int, siginfo_t *, void *) = {EACH_LAYER(AS_ITEM)};

static bool is_ours(const struct sigaction *action) {
    for (unsigned layer = 0; layer < LAYERS; layer++)
        if (action->sa_sigaction == handlers[layer])
            return true;
    return false;
}

// Test frameworks install the same handler around each test, and that takes only one layer.
// False if there was nothing to do.
static bool cover(handler_stack *stack) {
    struct sigaction found;
    if (sigaction(stack->number, NULL, &found) != 0 || is_ours(&found))
        return false;
    unsigned layer = 0;
    while (layer < stack->count && (stack->beneath[layer].sa_handler != found.sa_handler ||
                                    stack->beneath[layer].sa_flags != found.sa_flags))
        layer++;
    if (layer == LAYERS)
        return false;
    if (layer == stack->count)
        stack->beneath[stack->count++] = found;
    const struct sigaction ours = {.sa_sigaction = handlers[layer],
                                   .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    struct sigaction replaced;
    sigaction(stack->number, &ours, &replaced);
    if (replaced.sa_handler != found.sa_handler) // Another thread has changed it meanwhile.
        sigaction(stack->number, &replaced, NULL);
    return true;
}

// A program that wants SIGBUS wants SIGSEGV too, so the usual launch makes one system call.
static void cover_both(void) {
    if (__asan_init == NULL && cover(&segv))
        cover(&bus);
}

static void end_change(void) {
    changing = false;
}

static void set_up(void) {
    pthread_atfork(NULL, NULL, end_change);
    cover_both();
}

static void install_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

void rh_fault_take_first(void) {
    install_once();
    if (!atomic_exchange(&changing, true)) {
        cover_both();
        end_change();
    }
}

static void handle_during_hold(int number) {
    (void)number;
    wait_out_hold();
}

// A sanitizer's handler, or one that the program put over ours, knows nothing of holds. It steps
// aside for their length only, since it may chain to ours.
void rh_fault_hold_writers(void) {
    install_once();
    for (rh_spin spin = {0}; atomic_exchange(&changing, true);)
        rh_spin_or_nap(&spin);
    hold_count++;
    sigaction(SIGSEGV, NULL, &displaced_segv);
    if (!is_ours(&displaced_segv))
        sigaction(SIGSEGV,
                  &(struct sigaction){.sa_handler = handle_during_hold, .sa_flags = SA_ONSTACK},
                  NULL);
}

void rh_fault_release_writers(void) {
    if (!is_ours(&displaced_segv))
        sigaction(SIGSEGV, &displaced_segv, NULL);
    hold_count++;
    end_change();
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
