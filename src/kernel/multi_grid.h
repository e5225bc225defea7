// What a kernel knows of a cooperative launch that has a grid on each of several devices.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A grid's count of barriers once it has ended, so that no other waits for it.
#define RH_GRID_ENDED UINT64_MAX

// All zeros in any other launch.
typedef struct {
    // How many barriers each grid has reached, in pinned memory. A word has only one writer, since
    // PCIe gives GPUs no atomics there.
    uint64_t *barriers;
    uint32_t grid_count, grid_rank;
    uint32_t thread_count, threads_before; // In all the grids, and in those of lower rank.
} rh_multi_grid;

// On NVIDIA, a kernel that has RH_KERNEL_USES_GRID takes this after its own parameters.
typedef struct {
    rh_multi_grid grids;
    uint64_t cooperative;
} rh_grid_param;

static inline bool rh_multi_grid_reached(const rh_multi_grid *grids, uint64_t barrier) {
    for (uint32_t rank = 0; rank < grids->grid_count; rank++)
        if (__atomic_load_n((volatile uint64_t *)&grids->barriers[rank], __ATOMIC_RELAXED) <
            barrier)
            return false;
    return true;
}
