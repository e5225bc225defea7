// Turns a kernel's bad memory access into a jump, and leaves every other fault to the program.
#pragma once

#include <setjmp.h>

typedef struct {
    sigjmp_buf target; // Set without the signal mask, which the handler leaves alone.
    void *volatile address;
} rh_fault_catcher;

// Installs the handler, over any that the program has installed since the last call, unless a
// sanitizer is present: its report says more than a status can. It costs a system call.
void rh_fault_take_first(void);

// This thread's faults jump to it, unless it is NULL. Initial-exec, since a handler must not
// allocate.
extern _Thread_local rh_fault_catcher *volatile rh_fault_current
    __attribute__((tls_model("initial-exec")));

// Lets the handler run on this thread after a stack overflow. Returns what to release before the
// thread ends, which is NULL if the thread had a signal stack already or none could be made.
void *rh_fault_stack_acquire(void);
void rh_fault_stack_release(void *stack);

// Between these two, a thread that faults waits, and then tries again. So pages can be replaced
// under other threads. One thread holds at a time, and does not fault meanwhile.
void rh_fault_hold_writers(void);
void rh_fault_release_writers(void);
