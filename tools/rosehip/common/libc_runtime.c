// Fills the table of functions from the C library.
#include "common/libc_runtime.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

static const char *error_text(hipError_t error) {
    return error == hipErrorOutOfMemory ? "out of memory" : "the C library has no such call";
}

// It stands in for whichever device rosehip uses.
static hipError_t set_device(int device) {
    (void)device;
    return hipSuccess;
}

static hipError_t allocate(void **block, size_t size) {
    return posix_memalign(block, RH_PAGE_BYTES, size) == 0 ? hipSuccess : hipErrorOutOfMemory;
}

static hipError_t allocate_host(void **block, size_t size, unsigned flags) {
    (void)flags;
    return allocate(block, size);
}

static hipError_t release(void *block) {
    free(block);
    return hipSuccess;
}

static hipError_t register_range(void *base, size_t size, unsigned flags) {
    (void)base, (void)size, (void)flags;
    return hipSuccess;
}

static hipError_t unregister_range(void *base) {
    (void)base;
    return hipSuccess;
}

static hipError_t copy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
    (void)kind;
    memcpy(to, from, size);
    return hipSuccess;
}

static hipError_t copy_in_stream(void *to, const void *from, size_t size, hipMemcpyKind kind,
                                 hipStream_t stream) {
    (void)stream;
    return copy(to, from, size, kind);
}

// A copy has ended when its call returns, so there is nothing to queue it in, or to wait for.
static hipError_t create_stream(hipStream_t *stream) {
    *stream = NULL;
    return hipSuccess;
}

static hipError_t wait_for_stream(hipStream_t stream) {
    (void)stream;
    return hipSuccess;
}

static hipError_t wait_for_device(void) {
    return hipSuccess;
}

runtime_table libc_runtime(void) {
    return (runtime_table){.path = RUNTIME_LIBC,
                           .is_libc = true,
                           .GetErrorString = error_text,
                           .SetDevice = set_device,
                           .Malloc = allocate,
                           .HostMalloc = allocate_host,
                           .Free = release,
                           .HostFree = release,
                           .HostRegister = register_range,
                           .HostUnregister = unregister_range,
                           .Memcpy = copy,
                           .MemcpyAsync = copy_in_stream,
                           .StreamCreate = create_stream,
                           .StreamSynchronize = wait_for_stream,
                           .DeviceSynchronize = wait_for_device};
}
