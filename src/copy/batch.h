// Gathers linear copies for one kernel, and keeps the order of those that depend on each other.
// Two addresses never reach the same byte.
#pragma once

#include "backend/command.h"

typedef struct {
    uintptr_t low, high;
} rh_bounds;

typedef struct {
    rh_copy_chains chains; // Its copies stand in the order in which they were added.
    uint32_t count;
    rh_bounds written, read; // By all the copies.
    uint8_t chain_of[RH_BATCH_COPIES];
    uint8_t last_of[RH_BATCH_COPIES]; // By chain.
} rh_batch;

void rh_batch_clear(rh_batch *batch);

// Returns false when the copy must go in a later batch. An empty batch takes any copy whose two
// ranges are apart.
bool rh_batch_add(rh_batch *batch, char *dst, const char *src, uint32_t size);
// Makes the chain of the copy that was added last a late one.
void rh_batch_delay_latest(rh_batch *batch);
