// What each target has to define.
#pragma once

#include <hip/detail/primitives.h>

// What hipcc makes of `__builtin_trap`.
_Noreturn void __rh_trap(void);

// Defines the queries of a launch on several devices, from an rh_multi_grid.
// clang-format off
#define DEFINE_MULTI_GRID_QUERIES(grids) \
    uint32_t __rh_multi_grid_count(void) { return (grids).grid_count; } \
    uint32_t __rh_multi_grid_rank(void) { return (grids).grid_rank; } \
    uint32_t __rh_multi_grid_threads(void) { return (grids).thread_count; } \
    uint32_t __rh_multi_grid_threads_before(void) { return (grids).threads_before; }
// clang-format on
