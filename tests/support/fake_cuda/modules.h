// The fake driver's loaded code. In place of PTX it runs the CPU twin that lies beside it.
#pragma once

#include "support/fake_cuda/own_kernels.h"

typedef struct CUfunc_st {
    fake_device *device;
    const rh_kernel_info *info;
    const fake_own_kernel *own; // NULL for a program's kernel, which the next two name.
    rh_cpu_module *twin;
    uint32_t index;
    int max_dynamic_shared_bytes;
    struct CUfunc_st *next; // In its module.
} fake_function;

static inline uint32_t fake_max_threads(const fake_function *function) {
    return function->info->max_threads != 0 ? function->info->max_threads : 1024;
}
