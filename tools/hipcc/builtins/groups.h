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
    bool rest_idle; // A step clears it, unless it did nothing and later groups would do the same.
} rh_common;
// Copies just the slots that are used, one by one.
typedef void rh_copy_fn(rh_common *to, const rh_common *from);

// Takes one group from `state` to its next stop or its end, and returns the new state.
typedef uint32_t rh_step_fn(const rh_block *block, const void *params, char *frame, uint32_t x,
                            uint32_t y, uint32_t z, uint64_t mask, uint32_t state,
                            rh_common *common, uint32_t group);

// Runs a kernel that has no stops.
void __rh_run_straight(const rh_block *block, const void *params, rh_step_fn *step,
                       uint32_t may_skip);

// Likewise, but one thread at a time.
typedef void rh_flat_fn(const rh_block *block, const void *params, uint32_t x, uint32_t y,
                        uint32_t z, uint32_t lane);
void __rh_run_serially(const rh_block *block, const void *params, rh_flat_fn *flat);

// For one that has a form for blocks of so many threads, if they pass a test.
typedef bool rh_test_fn(const rh_block *block, const void *params);
typedef uint32_t rh_sized_fn(const rh_block *block, const void *params, char *restrict shared);
uint32_t __rh_run_sized_if(rh_block *block, const void *params, uint32_t threads, rh_test_fn *test,
                           rh_sized_fn *sized, rh_vector_fn *general);
// Copies a block so that all its shared memory is reached through `shared`.
void __rh_copy_block(rh_block *copy, const rh_block *block, char *shared);

// For one whose groups all pass the same stops, until they return. Gives their next state.
uint32_t __rh_sweep_together(const rh_block *block, const void *params, rh_common *kept,
                             uint32_t state, rh_step_fn *step, uint32_t frame_bytes,
                             rh_copy_fn *copy, uint32_t may_thin_out, uint32_t may_skip);

// For any other. A switch with a sweep for each state gives each piece a loop of its own.
typedef struct rh_schedule rh_schedule;
typedef void rh_dispatch_fn(const rh_block *block, const void *params, rh_schedule *schedule,
                            uint32_t state);
uint32_t __rh_run_apart(const rh_block *block, const void *params, uint32_t resumes,
                        rh_dispatch_fn *dispatch, uint32_t frame_bytes);
void __rh_sweep_apart(const rh_block *block, const void *params, rh_schedule *schedule,
                      uint32_t state, rh_step_fn *step, uint32_t frame_bytes);
