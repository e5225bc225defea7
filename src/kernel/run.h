// What it takes to run an image's kernels on the CPU: a shape, and the device's instance of the
// image. Callable from any thread.
#pragma once

#include "base/status.h"
#include "kernel/image.h"
#include "kernel/multi_grid.h"

#include <stdbool.h>
#include <stddef.h>

// What one processor can hold at once, as a GPU's unit does.
#define RH_CPU_THREADS_PER_UNIT 2048
#define RH_CPU_BLOCKS_PER_UNIT 16

typedef struct {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_shared_bytes;
    bool cooperative;           // Every block runs at once, so that the grid can meet at a barrier.
    struct rh_watcher *watcher; // Or NULL.
    const rh_multi_grid *multi_grid; // Or NULL. It lasts until the kernel is done.
} rh_launch_shape;

static inline uint64_t rh_volume(const uint32_t sizes[3]) {
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

// What stands behind a device's `malloc` and `free`.
typedef struct rh_kernel_heap {
    void *(*allocate)(struct rh_kernel_heap *heap, size_t size); // NULL when there is no room.
    bool (*release)(struct rh_kernel_heap *heap, void *bytes);   // False for what it does not own.
} rh_kernel_heap;

// One device's instance of an image, with variables of its own.
typedef struct rh_cpu_module rh_cpu_module;

rh_status rh_cpu_module_create(const rh_image *image, rh_kernel_heap *heap, rh_cpu_module **out);
void rh_cpu_module_destroy(rh_cpu_module *module);
void *rh_cpu_module_variable(const rh_cpu_module *module, uint32_t variable);
