// Lets threads sleep until something in memory has changed. It works between processes too, and
// holds no lock that a killed one could keep. A bell starts at zero.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define RH_FOREVER UINT64_MAX

typedef struct {
    _Atomic uint32_t word; // Odd while somebody listens.
} rh_bell;

// Listen, test the condition once more, and only then sleep with the ticket.
static inline uint32_t rh_bell_listen(rh_bell *bell) {
    return atomic_fetch_or(&bell->word, 1) | 1;
}

// May return early.
void rh_bell_sleep(rh_bell *bell, uint32_t ticket, uint64_t nanoseconds);

void rh_bell_ring_slowly(rh_bell *bell, uint32_t word);

// Call it after the change, which must be sequentially consistent.
static inline void rh_bell_ring(rh_bell *bell) {
    const uint32_t word = atomic_load(&bell->word);
    if (word & 1)
        rh_bell_ring_slowly(bell, word);
}
