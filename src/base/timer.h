// Work that the runtime does later, on its own. No timer is running during fork, or after exit
// has begun, so its work never holds a lock that the child needs or calls a driver that is gone.
#pragma once

#include "base/tasks.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct rh_timer {
    void (*run)(struct rh_timer *timer);
    uint64_t delay; // Nanoseconds.
    bool slow;      // `run` may block, so it gets a thread to itself, and may overlap its next run.
    // The rest starts at zero, and is guarded by the timers' lock.
    atomic_bool armed;
    uint64_t deadline;
    rh_link link;
    rh_task task;
} rh_timer;

bool rh_timer_arm_slowly(rh_timer *timer);

// Makes sure that `run` starts after this call, within the delay. A timer is never freed.
// Returns false when that cannot be promised: there is no thread, or the process is ending.
static inline bool rh_timer_arm(rh_timer *timer) {
    return atomic_load(&timer->armed) || rh_timer_arm_slowly(timer);
}

// Waits for the running timers, and starts no more.
void rh_timers_stop(void);
