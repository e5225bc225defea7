// Runs a block thread by thread. A thread that has to wait keeps its stack and becomes a coroutine;
// the others follow one another on the same stack, so a kernel that never waits never switches.
//
// Lanes that wait for their warp are let go by rising site. hipcc numbers the sites in program
// order, so a warp diverges and joins again just as one that runs in lockstep does.
#pragma once

#include "base/status.h"
#include "kernel/watcher.h"

// Belongs to one worker thread.
typedef struct rh_coroutines rh_coroutines;

// Readies *set, which may be NULL or come from an earlier call, for blocks of this size.
rh_status rh_coroutines_prepare(rh_coroutines **set, rh_block *block,
                                const rh_thread_kernel *kernel, const void *params);
void rh_coroutines_destroy(rh_coroutines *set);
rh_own_range rh_coroutines_stacks(const rh_coroutines *set);

// Runs the block as it now stands. False when a thread overran its stack.
bool rh_coroutines_run(rh_coroutines *set);

// For the running thread.
void rh_coroutines_barrier(rh_coroutines *set);
const rh_meeting *rh_coroutines_meet(rh_coroutines *set, uint64_t value);
void rh_coroutines_yield(rh_coroutines *set);

// Call after leaving rh_coroutines_run by a long jump. Does nothing if no thread was running.
void rh_coroutines_abandon(rh_coroutines *set);
