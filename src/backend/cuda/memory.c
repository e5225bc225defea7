// A GPU's memory, pinned host memory, and the addresses of virtual memory.
#include "backend/cuda/cuda.h"

rh_status rh_cuda_acquire(int unit, rh_mem_kind kind, size_t size, void **out) {
    if (kind == RH_MEM_MANAGED)
        return RH_CUDA_ON(unit, cuMemAllocManaged, out, size, CU_MEM_ATTACH_GLOBAL);
    return RH_CUDA_ON(unit, cuMemAlloc_v2, out, size);
}

void rh_cuda_release(int unit, void *base, size_t size) {
    (void)size;
    (void)RH_CUDA_ON(unit, cuMemFree_v2, base);
}

static CUdevice device_of(const rh_pages_place *pages) {
    return pages->unit == RH_HOST_UNIT ? CU_DEVICE_CPU : rh_gpus[pages->unit].device;
}

// The driver numbers its advice in the same order, from 1, with each "unset" after its "set".
rh_status rh_cuda_advise(int unit, const rh_pages_place *pages, rh_advice advice, bool set) {
    const int number = 2 * (int)advice + (set ? 1 : 2);
    return RH_CUDA_ON(unit, cuMemAdvise, pages->base, pages->size, number, device_of(pages));
}

rh_status rh_cuda_prefetch(const rh_queue *queue, const rh_pages_place *pages) {
    return RH_CUDA(cuMemPrefetchAsync, pages->base, pages->size, device_of(pages), queue->stream);
}

rh_status rh_cuda_free_bytes(int unit, size_t *out) {
    size_t total;
    return RH_CUDA_ON(unit, cuMemGetInfo_v2, out, &total);
}

rh_status rh_cuda_pin(int unit, void *base, size_t size, bool writable) {
    const unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                           (writable ? 0U : CU_MEMHOSTREGISTER_READ_ONLY);
    RH_TRY(RH_CUDA_ON(unit, cuMemHostRegister_v2, base, size, flags));
    void *seen_at = NULL;
    rh_status status = RH_CUDA(cuMemHostGetDevicePointer_v2, &seen_at, base, 0);
    if (status == RH_OK && seen_at != base)
        status = rh_fail(RH_NOT_SUPPORTED, "this GPU cannot reach host memory at its own address");
    if (status != RH_OK)
        (void)rh_cuda.cuMemHostUnregister(base);
    return status;
}

void rh_cuda_unpin(int unit, void *base) {
    (void)RH_CUDA_ON(unit, cuMemHostUnregister, base);
}

rh_status rh_cuda_reserve(int unit, size_t size, size_t alignment, void *hint, void **out) {
    return RH_CUDA_ON(unit, cuMemAddressReserve, out, size, alignment, hint, 0);
}

void rh_cuda_unreserve(int unit, void *base, size_t size) {
    (void)RH_CUDA_ON(unit, cuMemAddressFree, base, size);
}

rh_status rh_cuda_protect(int unit, void *base, size_t size, rh_access access, rh_access widest) {
    static const int flags[] = {[RH_ACCESS_READ] = CU_MEM_ACCESS_FLAGS_PROT_READ,
                                [RH_ACCESS_READ_WRITE] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    (void)widest;
    const CUmemAccessDesc entry = {{CU_MEM_LOCATION_TYPE_DEVICE, rh_gpus[unit].device},
                                   flags[access]};
    return RH_CUDA_ON(unit, cuMemSetAccess, base, size, &entry, 1);
}
