// The runtime's own GPU kernels, as the fake driver runs them.
#pragma once

#include "kernel/run.h"
#include "support/fake_cuda/fake.h"

typedef struct {
    rh_kernel_info info;
    // Whether the GPU may touch all that the packed parameters name.
    bool (*may_run)(const fake_device *device, const void *params);
    void (*run_block)(const void *params);
} fake_own_kernel;

// NULL for an unknown name.
const fake_own_kernel *fake_own_kernel_find(const char *name);
void fake_own_kernel_run(const fake_own_kernel *kernel, const rh_launch_shape *shape,
                         const void *params);
