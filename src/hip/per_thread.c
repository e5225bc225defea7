// The _spt twins of the calls that take a stream. The others stand beside their originals.
#include "hip/convert.h"

hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t dst, size_t x, size_t y, const void *src,
                                       size_t pitch, size_t width, size_t height,
                                       hipMemcpyKind kind, hipStream_t stream) {
    return hipMemcpy2DToArrayAsync(dst, x, y, src, pitch, width, height, kind,
                                   rh_hip_per_thread(stream));
}

hipError_t hipMemcpy2DFromArrayAsync_spt(void *dst, size_t pitch, hipArray_const_t src, size_t x,
                                         size_t y, size_t width, size_t height, hipMemcpyKind kind,
                                         hipStream_t stream) {
    return hipMemcpy2DFromArrayAsync(dst, pitch, src, x, y, width, height, kind,
                                     rh_hip_per_thread(stream));
}

hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                              hipStream_t stream) {
    return hipMemcpyAsync(dst, src, size, kind, rh_hip_per_thread(stream));
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *src, size_t size,
                                      size_t offset, hipMemcpyKind kind, hipStream_t stream) {
    return hipMemcpyToSymbolAsync(symbol, src, size, offset, kind, rh_hip_per_thread(stream));
}

hipError_t hipMemcpyFromSymbolAsync_spt(void *dst, const void *symbol, size_t size, size_t offset,
                                        hipMemcpyKind kind, hipStream_t stream) {
    return hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind, rh_hip_per_thread(stream));
}

hipError_t hipMemcpy2DAsync_spt(void *dst, size_t dstPitch, const void *src, size_t srcPitch,
                                size_t width, size_t height, hipMemcpyKind kind,
                                hipStream_t stream) {
    return hipMemcpy2DAsync(dst, dstPitch, src, srcPitch, width, height, kind,
                            rh_hip_per_thread(stream));
}

hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms *copy, hipStream_t stream) {
    return hipMemcpy3DAsync(copy, rh_hip_per_thread(stream));
}

hipError_t hipMemsetAsync_spt(void *dst, int value, size_t size, hipStream_t stream) {
    return hipMemsetAsync(dst, value, size, rh_hip_per_thread(stream));
}

hipError_t hipMemset2DAsync_spt(void *dst, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t stream) {
    return hipMemset2DAsync(dst, pitch, value, width, height, rh_hip_per_thread(stream));
}

hipError_t hipMemset3DAsync_spt(hipPitchedPtr dst, int value, hipExtent extent,
                                hipStream_t stream) {
    return hipMemset3DAsync(dst, value, extent, rh_hip_per_thread(stream));
}

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
    return hipEventRecord(event, rh_hip_per_thread(stream));
}

hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus *status) {
    return hipStreamIsCapturing(rh_hip_per_thread(stream), status);
}

hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus *status,
                                       unsigned long long *id) {
    return hipStreamGetCaptureInfo(rh_hip_per_thread(stream), status, id);
}

hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus *status,
                                          unsigned long long *id, hipGraph_t *graph,
                                          const hipGraphNode_t **after, size_t *afterCount) {
    return hipStreamGetCaptureInfo_v2(rh_hip_per_thread(stream), status, id, graph, after,
                                      afterCount);
}

hipError_t hipLaunchKernel_spt(const void *kernel, dim3 grid, dim3 block, void **args,
                               size_t sharedBytes, hipStream_t stream) {
    return hipLaunchKernel(kernel, grid, block, args, sharedBytes, rh_hip_per_thread(stream));
}

hipError_t hipLaunchCooperativeKernel_spt(const void *kernel, dim3 grid, dim3 block, void **args,
                                          unsigned sharedBytes, hipStream_t stream) {
    return hipLaunchCooperativeKernel(kernel, grid, block, args, sharedBytes,
                                      rh_hip_per_thread(stream));
}

hipError_t hipStreamQuery_spt(hipStream_t stream) {
    return hipStreamQuery(rh_hip_per_thread(stream));
}

hipError_t hipStreamSynchronize_spt(hipStream_t stream) {
    return hipStreamSynchronize(rh_hip_per_thread(stream));
}

hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned flags) {
    return hipStreamWaitEvent(rh_hip_per_thread(stream), event, flags);
}

hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned *flags) {
    return hipStreamGetFlags(rh_hip_per_thread(stream), flags);
}

hipError_t hipStreamGetPriority_spt(hipStream_t stream, int *priority) {
    return hipStreamGetPriority(rh_hip_per_thread(stream), priority);
}

hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void *userData) {
    return hipLaunchHostFunc(rh_hip_per_thread(stream), function, userData);
}

hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback,
                                    void *userData, unsigned flags) {
    return hipStreamAddCallback(rh_hip_per_thread(stream), callback, userData, flags);
}
