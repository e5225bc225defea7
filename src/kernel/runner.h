// Runs kernels on the CPU, one after another. It keeps the set-up of the latest launch, which a
// series of like ones then shares.
#pragma once

#include "kernel/grid.h"

// Some 22 KiB, for the stack of the one thread that uses it.
typedef struct {
    _Alignas(RH_CPU_ALIGNMENT) char params[RH_MAX_PARAM_BYTES];
    rh_launch launch;
    // What that is set up for.
    uint64_t module_serial;
    uint32_t kernel, param_bytes;
    rh_launch_shape shape;
    rh_history *history;
    char message[RH_MESSAGE_BYTES];
    rh_group groups[RH_MAX_BLOCK_THREADS];
} rh_runner;

void rh_runner_init(rh_runner *runner);

// Runs the whole grid on the worker threads and the caller's, and returns when it is done.
// The shape arrives validated. A kernel's fault or failed assertion becomes the status, and
// is the runner's last launch.
rh_status rh_runner_run(rh_runner *runner, rh_cpu_module *module, uint32_t kernel,
                        const rh_launch_shape *shape, const void *params);
