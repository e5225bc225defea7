// What the vectoriser makes of a kernel, and the loops that run it.
#pragma once

#include "kernel/cpu_code.h"

// Where a group stands: done, at the start, or at a stop. Stops with odd numbers are barriers.
// The others only let the next group have its turn, so that memory is visited in order.
enum { RH_STEP_DONE, RH_STEP_START, RH_STEP_FIRST_STOP };

// Values that are the same in every group. Inlining turns those that are used into registers.
#define RH_COMMON_SLOTS 64
typedef struct {
    uint64_t slots[RH_COMMON_SLOTS];
} rh_common;
// Copies just those, one by one.
typedef void rh_copy_fn(rh_common *to, const rh_common *from);

// Takes one group from `state` to its next stop or its end, and returns the new state.
typedef uint32_t rh_step_fn(const rh_block *block, const void *params, char *frame, uint32_t x,
                            uint32_t y, uint32_t z, uint64_t mask, uint32_t state,
                            rh_common *common);

typedef struct rh_schedule rh_schedule;
// Calls a sweep. A switch with a call for each state gives each piece a loop of its own.
typedef void rh_dispatch_fn(const rh_block *block, const void *params, rh_schedule *schedule,
                            uint32_t *states, uint32_t state);

// Runs a kernel that has no stops.
void __rh_run_straight(const rh_block *block, const void *params, rh_step_fn *step);

// Runs one whose groups all pass the same stops, until they return.
void __rh_run_together(const rh_block *block, const void *params, rh_dispatch_fn *dispatch);
void __rh_sweep_together(const rh_block *block, const void *params, rh_schedule *schedule,
                         uint32_t *states, uint32_t state, rh_step_fn *step, uint32_t frame_bytes,
                         rh_copy_fn *copy, uint32_t may_thin_out);

// Runs any other.
void __rh_run_apart(const rh_block *block, const void *params, rh_dispatch_fn *dispatch);
void __rh_sweep_apart(const rh_block *block, const void *params, rh_schedule *schedule,
                      uint32_t *states, uint32_t state, rh_step_fn *step, uint32_t frame_bytes);
