// Shares a GPU's memory with other processes. The driver exports whole spans.
#include "backend/cuda/cuda.h"

#include <string.h>

_Static_assert(sizeof(CUipcMemHandle) == sizeof(rh_span_key), "the key is the driver's handle");

rh_status rh_cuda_share(int unit, const rh_shared_range *range) {
    CUipcMemHandle handle;
    if (memcmp(range->key, &(rh_span_key){0}, sizeof handle) != 0)
        return RH_OK; // Another block of the span is shared already.
    RH_TRY(RH_CUDA_ON(unit, cuIpcGetMemHandle, &handle, range->span));
    memcpy(range->key, &handle, sizeof handle);
    return RH_OK;
}

// An export lasts as long as its span, and changes nothing for the exporter.
void rh_cuda_unshare(const rh_shared_range *range, bool keep_bytes) {
    (void)range, (void)keep_bytes;
}

rh_status rh_cuda_attach(int unit, const rh_shared_range *whole, void **out) {
    CUipcMemHandle handle;
    memcpy(&handle, whole->key, sizeof handle);
    return RH_CUDA_ON(unit, cuIpcOpenMemHandle_v2, out, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
}

void rh_cuda_detach(int unit, void *base, size_t size) {
    (void)size;
    (void)RH_CUDA_ON(unit, cuIpcCloseMemHandle, base);
}
