// Waits that spin first, since waking a sleeping thread takes some 20 us.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t nanoseconds; // How long to spin. The rest starts at zero.
    uint64_t deadline;
    uint32_t turns;
} rh_spin;

// Pauses briefly. Returns false once the time is up.
bool rh_spin_again(rh_spin *spin);

// It may end early, and usually ends some 50 us late.
void rh_nap(uint64_t nanoseconds);

// For a condition that nobody signals: spins, and then sleeps for a little on each call.
void rh_spin_or_nap(rh_spin *spin);

// Counts down to zero, and lets any number of threads wait for that. A waiter may free it at once.
typedef struct {
    _Atomic uint32_t word;
} rh_latch;

// `count` is below 2^31.
void rh_latch_set(rh_latch *latch, uint32_t count);
void rh_latch_count_down(rh_latch *latch, uint32_t count);
bool rh_latch_open(const rh_latch *latch);
void rh_latch_wait(rh_latch *latch, uint64_t spin_nanoseconds);
