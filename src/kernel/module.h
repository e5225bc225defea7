// The inside of a CPU module, for the runner.
#pragma once

#include "kernel/grid.h"

#include <stddef.h>

// Fixed at creation, but for the histories.
struct rh_cpu_module {
    uint64_t serial; // From 1, and never used twice, as its address may be.
    const rh_image *image;
    rh_kernel_heap *heap;
    const rh_vector_kernel
        *whole; // For the chosen instruction set. NULL rules out all vector code.
    char *variables;
    size_t variable_bytes;
    rh_history histories[]; // One for each kernel.
};
