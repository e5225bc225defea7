// Every form of memset.
#include "base/util.h"
#include "hip/convert.h"
#include "hip/observed.h"

// The extent's width counts the pattern's elements.
static inline rh_status fill(rh_side dst, rh_pattern pattern, hipExtent extent,
                             rh_hip_order order) {
    const rh_box box = {.dst = dst,
                        .width = rh_saturating_product(extent.width, pattern.bytes),
                        .height = extent.height,
                        .depth = extent.depth};
    rh_stream *stream;
    RH_TRY(rh_stream_find(order.stream, &stream));
    return rh_hip_recode(rh_observed_fill(stream, &box, pattern, order.mode), RH_BAD_PITCH,
                         RH_BAD_ARGUMENT);
}

static rh_status fill_1d(void *dst, rh_pattern pattern, size_t count, rh_hip_order order) {
    const size_t size = rh_saturating_product(count, pattern.bytes);
    return fill((rh_side){dst, size, size}, pattern, make_hipExtent(count, 1, 1), order);
}

static rh_status fill_2d(void *dst, size_t pitch, rh_pattern pattern, size_t width, size_t height,
                         rh_hip_order order) {
    const rh_side side = {dst, pitch, rh_saturating_product(pitch, height)};
    return fill(side, pattern, make_hipExtent(width, height, 1), order);
}

static rh_status fill_3d(hipPitchedPtr dst, rh_pattern pattern, hipExtent extent,
                         rh_hip_order order) {
    const size_t rows = extent.depth > 1 ? dst.ysize : extent.height;
    const rh_side side = {dst.ptr, dst.pitch, rh_saturating_product(dst.pitch, rows)};
    return fill(side, pattern, extent, order);
}

static rh_pattern of8(int value) {
    return (rh_pattern){(uint8_t)value, 1};
}

static rh_pattern of16(unsigned short value) {
    return (rh_pattern){value, 2};
}

static rh_pattern of32(long value) {
    return (rh_pattern){(uint32_t)value, 4};
}

hipError_t hipMemset(void *dst, int value, size_t size) {
    return RH_HIP(fill_1d(dst, of8(value), size, RH_HIP_PLAIN));
}

hipError_t hipMemset_spt(void *dst, int value, size_t size) {
    return RH_HIP(fill_1d(dst, of8(value), size, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemsetAsync(void *dst, int value, size_t size, hipStream_t stream) {
    return RH_HIP(fill_1d(dst, of8(value), size, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height) {
    return RH_HIP(fill_2d(dst, pitch, of8(value), width, height, RH_HIP_PLAIN));
}

hipError_t hipMemset2D_spt(void *dst, size_t pitch, int value, size_t width, size_t height) {
    return RH_HIP(fill_2d(dst, pitch, of8(value), width, height, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream) {
    return RH_HIP(fill_2d(dst, pitch, of8(value), width, height, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemset3D(hipPitchedPtr dst, int value, hipExtent extent) {
    return RH_HIP(fill_3d(dst, of8(value), extent, RH_HIP_PLAIN));
}

hipError_t hipMemset3D_spt(hipPitchedPtr dst, int value, hipExtent extent) {
    return RH_HIP(fill_3d(dst, of8(value), extent, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemset3DAsync(hipPitchedPtr dst, int value, hipExtent extent, hipStream_t stream) {
    return RH_HIP(fill_3d(dst, of8(value), extent, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count) {
    return RH_HIP(fill_1d(dst, of8(value), count, RH_HIP_PLAIN));
}

hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
                            hipStream_t stream) {
    return RH_HIP(fill_1d(dst, of8(value), count, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width,
                         size_t height) {
    return RH_HIP(fill_2d(dst, pitch, of8(value), width, height, RH_HIP_PLAIN));
}

hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width,
                              size_t height, hipStream_t stream) {
    return RH_HIP(fill_2d(dst, pitch, of8(value), width, height, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count) {
    return RH_HIP(fill_1d(dst, of16(value), count, RH_HIP_PLAIN));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
                             hipStream_t stream) {
    return RH_HIP(fill_1d(dst, of16(value), count, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width,
                          size_t height) {
    return RH_HIP(fill_2d(dst, pitch, of16(value), width, height, RH_HIP_PLAIN));
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width,
                               size_t height, hipStream_t stream) {
    return RH_HIP(fill_2d(dst, pitch, of16(value), width, height, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count) {
    return RH_HIP(fill_1d(dst, of32(value), count, RH_HIP_PLAIN));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream) {
    return RH_HIP(fill_1d(dst, of32(value), count, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned value, size_t width,
                          size_t height) {
    return RH_HIP(fill_2d(dst, pitch, of32(value), width, height, RH_HIP_PLAIN));
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned value, size_t width,
                               size_t height, hipStream_t stream) {
    return RH_HIP(fill_2d(dst, pitch, of32(value), width, height, RH_HIP_ASYNC(stream)));
}
