// The atomic additions that a worker's blocks have left for later.
#pragma once

#include "kernel/cpu_code.h"

typedef struct {
    rh_pending_sums table;
    uint32_t used_count;
    uint16_t used[RH_PENDING_SUMS]; // The slots that hold an addition.
} rh_sums;

// Takes zeroed memory.
void rh_sums_init(rh_sums *sums);
// Forgets those that have not been made, after a failure.
void rh_sums_drop(rh_sums *sums);
