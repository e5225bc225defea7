// How a tool follows the accesses of a kernel that has RH_KERNEL_WATCHABLE.
#pragma once

#include "kernel/cpu_code.h"

typedef struct {
    const void *base;
    size_t size;
} rh_own_range;

// What a worker's threads may touch besides the program's allocations.
typedef struct {
    rh_own_range ranges[5];
} rh_own_memory;

// Belongs to one launch.
typedef struct rh_watcher {
    // On a worker's thread, around each run of blocks. `block` follows the running thread.
    rh_watch *(*enter)(struct rh_watcher *watcher, const rh_block *block, const rh_own_memory *own);
    void (*leave)(void);
    void (*allocated)(const void *base, size_t size); // By a kernel's malloc.
    // After the last block, and before the kernel counts as done.
    void (*finish)(struct rh_watcher *watcher);
} rh_watcher;
