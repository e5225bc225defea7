// How tests steer the fake libcuda.so.1, which a program takes when LD_LIBRARY_PATH names
// tests/fake-cuda in the build tree. These variables are read at cuInit:
//
//   FAKE_CUDA_DEVICES     How many GPUs there are. 1 by default; with 0, cuInit finds none.
//   FAKE_CUDA_MEMORY_MIB  The size of each. 8192 by default.
//   FAKE_CUDA_INIT_ERROR  The error that cuInit returns, such as 803.
//   FAKE_CUDA_CORRUPT     With N, flips a bit in every Nth copy that the copy engines make.
//   FAKE_CUDA_QUEUE_DEPTH With N, a call waits while its stream holds N pieces of work.
//
// A call that the real driver forbids is refused, and makes the process fail when it exits.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t device_bytes; // On all GPUs together.
    size_t pinned_bytes; // Allocated or registered.
    size_t streams;
    size_t events;
    size_t modules;
    size_t reservations;
    size_t calls;
    size_t launches;
    size_t copies; // By the copy engines.
} fake_cuda_usage;

typedef struct {
    fake_cuda_usage (*usage)(void);
    bool (*is_pinned)(const void *address);
    // Fails the Nth call from now that takes memory or work, and returns whether the last one asked
    // for has failed. 0 asks for none.
    bool (*fail_call)(size_t nth);
    // While set, no memory can be registered.
    void (*refuse_pins)(bool refuse);
} fake_cuda_controls;

// NULL unless this process has loaded the fake.
static inline const fake_cuda_controls *fake_cuda_find(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver != NULL ? (const fake_cuda_controls *)dlsym(driver, "fake_cuda") : NULL;
}
