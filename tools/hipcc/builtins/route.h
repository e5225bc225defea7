// What each route to CPU code supplies: threads.c as functions, and the vectoriser as instructions.
// Both also supply __rh_lane, __rh_barrier and __rh_warp_sync.
#pragma once

#include "builtins/primitives.h"
#include "kernel/cpu_code.h"

rh_block *__rh_block(void);
const uint32_t *__rh_thread_index(void);
uint32_t __rh_warp_size(void) __attribute__((const)); // Becomes a constant.

// The value of another lane, or 0 if that one is not active.
uint32_t __rh_permute(uint32_t value, uint32_t lane);
// The active lanes whose predicate holds.
uint64_t __rh_vote(bool predicate);
// The active lanes that have this lane's value.
uint64_t __rh_peers(uint64_t value);
