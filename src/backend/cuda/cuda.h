// The back end for NVIDIA GPUs, over the driver API. backend.h documents the functions.
#pragma once

#include "backend/builtin.h"
#include "backend/cuda/driver.h"

#include <stdatomic.h>

typedef struct {
    CUdevice device; // Fixed at the start; the rest, once the GPU is open.
    CUcontext context;
    CUmodule module;
    CUfunction copy_chains, copy_linear, copy_box, await_word;
    int shared_bytes_per_block;
    atomic_bool prints; // Set for good when code that calls printf is loaded.
} rh_gpu;

extern rh_gpu rh_gpus[RH_MAX_DEVICES];

// Comes before each use of the driver: it takes 20 ns, and other libraries change the context too.
static inline rh_status rh_cuda_enter(int unit) {
    return RH_CUDA(cuCtxSetCurrent, rh_gpus[unit].context);
}

// Calls the driver in the unit's context.
#define RH_CUDA_ON(unit, ...) \
    (rh_cuda_enter(unit) == RH_OK ? RH_CUDA(__VA_ARGS__) : RH_DRIVER_ERROR)

CUmemAllocationProp rh_cuda_properties(int unit, bool exportable);
rh_status rh_cuda_acquire(int unit, rh_mem_kind kind, size_t size, void **out);
void rh_cuda_release(int unit, void *base, size_t size);
rh_status rh_cuda_free_bytes(int unit, size_t *out);
rh_status rh_cuda_pin(int unit, void *base, size_t size, bool writable);
void rh_cuda_unpin(int unit, void *base);
rh_status rh_cuda_advise(int unit, const rh_pages_place *pages, rh_advice advice, bool set);
rh_status rh_cuda_reserve(int unit, size_t size, size_t alignment, void *hint, void **out);
void rh_cuda_unreserve(int unit, void *base, size_t size);
rh_status rh_cuda_physical_create(int unit, size_t size, bool exportable, rh_physical **out);
void rh_cuda_physical_destroy(int unit, rh_physical *physical);
rh_status rh_cuda_map(int unit, void *base, size_t size, rh_physical *physical);
rh_status rh_cuda_unmap(int unit, void *base, size_t size, rh_physical *physical);
rh_status rh_cuda_protect(int unit, void *base, size_t size, rh_access access, rh_access widest);

rh_status rh_cuda_share(int unit, const rh_shared_range *range);
void rh_cuda_unshare(const rh_shared_range *range, bool keep_bytes);
rh_status rh_cuda_attach(int unit, const rh_shared_range *whole, void **out);
void rh_cuda_detach(int unit, void *base, size_t size);
rh_status rh_cuda_physical_export(int unit, rh_physical *physical, int *out);
rh_status rh_cuda_physical_import(int unit, int descriptor, rh_physical **out, size_t *size);

struct rh_queue {
    int unit;
    CUstream stream;
    struct rh_cuda_gate *gate; // Made for the first host call.
};

rh_status rh_cuda_queue_create(int unit, int priority, rh_queue **out);
void rh_cuda_queue_destroy(rh_queue *queue);
rh_status rh_cuda_submit(rh_queue *queue, const rh_command *command);
void rh_cuda_gate_release(struct rh_cuda_gate *gate);

// These run in the queue's context.
rh_status rh_cuda_load_kernels(rh_gpu *gpu);
rh_status rh_cuda_copy(const rh_queue *queue, const rh_box *box);
rh_status rh_cuda_kernel_copy(const rh_queue *queue, const rh_box *box);
rh_status rh_cuda_kernel_chains(const rh_queue *queue, const rh_copy_chains *chains);
rh_status rh_cuda_fill(const rh_queue *queue, const rh_box *box, rh_pattern pattern);
rh_status rh_cuda_prefetch(const rh_queue *queue, const rh_pages_place *pages);
rh_status rh_cuda_call(rh_queue *queue, rh_call call);
rh_status rh_cuda_launch(const rh_queue *queue, const rh_kernel_call *launch);

struct rh_marker {
    int unit;
    CUevent event;
};

rh_status rh_cuda_marker_create(int unit, rh_marker_flags flags, rh_marker **out);
void rh_cuda_marker_destroy(rh_marker *marker);
rh_status rh_cuda_marker_query(rh_marker *marker);
rh_status rh_cuda_marker_wait(rh_marker *marker);
rh_status rh_cuda_marker_elapsed(rh_marker *start, rh_marker *end, float *milliseconds);

rh_status rh_cuda_module_load(const char *ptx, CUmodule *out);
rh_status rh_cuda_code_load(int unit, const rh_image *image, rh_code **out);
void rh_cuda_code_unload(rh_code *code);
rh_status rh_cuda_code_variable(rh_code *code, uint32_t variable, void **out);
rh_status rh_cuda_kernel_usage(rh_code *code, uint32_t kernel, rh_kernel_usage *out);
rh_status rh_cuda_kernel_occupancy(rh_code *code, uint32_t kernel, int threads,
                                   size_t dynamic_shared_bytes, int *out);
