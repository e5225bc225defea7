// The inside of a CPU module, for the runner.
#pragma once

#include "kernel/cpu_code.h"
#include "kernel/run.h"

#include <stddef.h>

// Fixed at creation.
struct rh_cpu_module {
    const rh_image *image;
    rh_kernel_heap *heap;
    const rh_vector_kernel *vectors; // For the chosen instruction set, or NULL.
    char *variables;
    size_t variable_bytes;
};
