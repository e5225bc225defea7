// What the vectoriser makes of a kernel, and the loop that runs it.
#pragma once

#include "kernel/cpu_code.h"

// Any other state stands for a barrier.
enum { RH_STEP_DONE, RH_STEP_START, RH_STEP_FIRST_BARRIER };

// Takes one group from `state` to its next barrier or its end, and returns the new state.
// x, y and z are the index of its first thread; `mask` has a bit for each thread that exists.
typedef uint32_t rh_step_fn(const rh_block *block, const void *params, char *frame, uint32_t x,
                            uint32_t y, uint32_t z, uint64_t mask, uint32_t state);

void __rh_run_groups(const rh_block *block, const void *params, rh_step_fn *step, uint32_t lanes,
                     uint32_t frame_bytes, uint32_t barriers);
