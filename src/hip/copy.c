// Copies of one run of bytes.
#include "hip/convert.h"

hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                               hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, (rh_hip_order){stream, RH_CALL_PLAIN}));
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyHostToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size,
                              hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyHostToDevice, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToHost, RH_HIP_PLAIN));
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToHost, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size,
                              hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToDevice, RH_HIP_ASYNC(stream)));
}
