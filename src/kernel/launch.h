// What the workers of one launch share.
#pragma once

#include "kernel/cpu_code.h"
#include "kernel/run.h"
#include "kernel/watcher.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#define RH_MOST_RESIDENT_BLOCKS 32

typedef struct rh_launch rh_launch;

// Where the blocks of a launch that can all run at once wait for each other.
typedef struct {
    void (*on_stall)(rh_launch *launch); // For a block that may be waiting for one yet to start.
    atomic_bool has_stalled;
    atomic_uint_fast64_t next_block;
    pthread_mutex_t lock; // Guards the rest.
    pthread_cond_t opened;
    pthread_cond_t left;
    uint64_t taken; // Blocks that have a thread.
    uint64_t arrived;
    uint64_t departed;
    uint64_t round;
} rh_grid_barrier;

struct rh_launch {
    // Fixed before any block starts. Launches with the same serial differ only in their parameters.
    uint64_t serial;
    const char *name;
    const rh_thread_kernel *threads;
    const rh_vector_kernel *vector; // NULL to run thread by thread.
    const void *params;
    rh_watcher *watcher; // Or NULL.
    size_t variable_bytes;
    rh_kernel_heap *heap;
    rh_block block;                                        // What every block has in common.
    size_t static_shared_bytes, shared_bytes, frame_bytes; // For each block, with padding.
    uint64_t block_count;
    uint32_t resident_count;  // How many blocks a thread runs by turns.
    rh_grid_barrier *barrier; // NULL unless there are several blocks, and all can run at once.

    atomic_bool printed;
    _Atomic rh_status status; // The first failure.
    char *message; // RH_MESSAGE_BYTES. Written by whoever set the status; read once all are done.
};

// Keeps the status and this thread's failure text if they are the first, and wakes waiting blocks.
void rh_launch_fail(rh_launch *launch, rh_status status);

// Waits for every block that is still running. False when the launch has failed.
bool rh_launch_meet(rh_launch *launch);
// Likewise, for the blocks of all the grids of a launch on several devices.
bool rh_launch_meet_grids(rh_launch *launch);
// A block has ended, so nobody waits for it any longer.
void rh_launch_depart(rh_launch *launch);
void rh_launch_await_departures(rh_launch *launch, uint64_t count);
