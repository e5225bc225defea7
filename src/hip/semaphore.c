// The calls that queue work on external semaphores. They are not supported, but a caller's own
// mistake is named first, as it is on ROCm.
#include "hip/convert.h"

static rh_status refuse(const hipExternalSemaphore_t *semaphores, const void *params,
                        hipStream_t handle) {
    rh_stream *stream;
    RH_TRY(rh_stream_find(handle, &stream));
    RH_NEED(semaphores);
    RH_NEED(params);
    return rh_fail(RH_NOT_SUPPORTED, "rosehip does not support external semaphores");
}

hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t *semaphores,
                                            const hipExternalSemaphoreSignalParams *params,
                                            unsigned count, hipStream_t stream) {
    (void)count;
    return RH_HIP(refuse(semaphores, params, stream));
}

hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t *semaphores,
                                          const hipExternalSemaphoreWaitParams *params,
                                          unsigned count, hipStream_t stream) {
    (void)count;
    return RH_HIP(refuse(semaphores, params, stream));
}
