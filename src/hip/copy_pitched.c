// Copies of rows and slices, in the runtime's and the driver's forms.
#include "base/util.h"
#include "hip/peer.h"
#include "hip/shaped.h"

static rh_status copy_2d(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                         size_t width, size_t height, hipMemcpyKind kind, rh_hip_order order) {
    const rh_box box = {
        .dst = {dst, dst_pitch, rh_saturating_product(dst_pitch, height)},
        .src = {(char *)src, src_pitch, rh_saturating_product(src_pitch, height)},
        .width = width,
        .height = height,
        .depth = 1,
    };
    if (height > 0) {
        RH_TRY(rh_hip_check_pitch(dst_pitch, width));
        RH_TRY(rh_hip_check_pitch(src_pitch, width));
    }
    return rh_hip_copy_box(&box, kind, order);
}

hipError_t hipMemcpy2D(void *dst, size_t dstPitch, const void *src, size_t srcPitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
    return RH_HIP(copy_2d(dst, dstPitch, src, srcPitch, width, height, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpy2D_spt(void *dst, size_t dstPitch, const void *src, size_t srcPitch,
                           size_t width, size_t height, hipMemcpyKind kind) {
    return RH_HIP(copy_2d(dst, dstPitch, src, srcPitch, width, height, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dstPitch, const void *src, size_t srcPitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
    return RH_HIP(copy_2d(dst, dstPitch, src, srcPitch, width, height, kind, RH_HIP_ASYNC(stream)));
}

static rh_hip_side runtime_side(hipArray_t array, const hipPitchedPtr *pitched, hipPos at) {
    return (rh_hip_side){array, pitched->ptr, pitched->pitch, pitched->ysize, {at.x, at.y, at.z}};
}

static rh_status runtime_box(rh_hip_side dst, rh_hip_side src, hipExtent extent, rh_box *out) {
    size_t element;
    RH_TRY(rh_hip_start());
    RH_TRY(rh_hip_count_in_bytes(&dst, &src, &extent, &element));
    return rh_hip_box_between(&dst, &src, extent, out);
}

// hipMemcpy3DParms and hipMemcpy3DPeerParms name these fields alike.
#define RUNTIME_BOX(copy, out)                                                                   \
    runtime_box(runtime_side((copy)->dstArray, &(copy)->dstPtr, (copy)->dstPos),                 \
                runtime_side((copy)->srcArray, &(copy)->srcPtr, (copy)->srcPos), (copy)->extent, \
                out)

static rh_status copy_3d(const hipMemcpy3DParms *copy, rh_hip_order order) {
    rh_box box;
    RH_NEED(copy);
    RH_TRY(rh_hip_check_pitch(copy->dstPtr.pitch, copy->dstPtr.xsize));
    RH_TRY(rh_hip_check_pitch(copy->srcPtr.pitch, copy->srcPtr.xsize));
    RH_TRY(RUNTIME_BOX(copy, &box));
    return rh_hip_copy_box(&box, copy->kind, order);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy) {
    return RH_HIP(copy_3d(copy, RH_HIP_PLAIN));
}

hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms *copy) {
    return RH_HIP(copy_3d(copy, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream) {
    return RH_HIP(copy_3d(copy, RH_HIP_ASYNC(stream)));
}

static rh_status copy_3d_peer(const hipMemcpy3DPeerParms *copy, rh_hip_order order) {
    rh_box box;
    RH_NEED(copy);
    RH_TRY(RUNTIME_BOX(copy, &box));
    return rh_hip_copy_peer(&box, copy->dstDevice, copy->srcDevice, order);
}

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy) {
    return RH_HIP(copy_3d_peer(copy, RH_HIP_PLAIN));
}

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy, hipStream_t stream) {
    return RH_HIP(copy_3d_peer(copy, RH_HIP_ASYNC(stream)));
}

// Keeps the one address that the side's memory type selects.
static rh_status select_address(rh_hip_side *side, hipMemoryType type, const void *host) {
    if (type != hipMemoryTypeArray)
        side->array = NULL;
    if (type == hipMemoryTypeArray)
        side->ptr = NULL;
    else if (type == hipMemoryTypeHost)
        side->ptr = host;
    else if (type != hipMemoryTypeDevice && type != hipMemoryTypeUnified)
        return rh_hip_bad_choice("the memory type", (int)type);
    return RH_OK;
}

static hipMemcpyKind kind_between(hipMemoryType dst, hipMemoryType src) {
    if (dst == hipMemoryTypeUnified || src == hipMemoryTypeUnified)
        return hipMemcpyDefault;
    if (src == hipMemoryTypeHost)
        return dst == hipMemoryTypeHost ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
    return dst == hipMemoryTypeHost ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
}

static rh_status driver_3d(const HIP_MEMCPY3D *copy, rh_hip_order order) {
    RH_NEED(copy);
    const hipExtent extent = {copy->WidthInBytes, copy->Height, copy->Depth};
    rh_hip_side dst = {copy->dstArray,
                       copy->dstDevice,
                       copy->dstPitch,
                       copy->dstHeight,
                       {copy->dstXInBytes, copy->dstY, copy->dstZ}};
    rh_hip_side src = {copy->srcArray,
                       copy->srcDevice,
                       copy->srcPitch,
                       copy->srcHeight,
                       {copy->srcXInBytes, copy->srcY, copy->srcZ}};
    RH_TRY(select_address(&dst, copy->dstMemoryType, copy->dstHost));
    RH_TRY(select_address(&src, copy->srcMemoryType, copy->srcHost));
    return rh_hip_copy_sides(dst, src, extent,
                             kind_between(copy->dstMemoryType, copy->srcMemoryType), order);
}

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy) {
    return RH_HIP(driver_3d(copy, RH_HIP_PLAIN));
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream) {
    return RH_HIP(driver_3d(copy, RH_HIP_ASYNC(stream)));
}

#define SAME_SIDE(side)                                                         \
    .side##XInBytes = copy->side##XInBytes, .side##Y = copy->side##Y,           \
    .side##MemoryType = copy->side##MemoryType, .side##Host = copy->side##Host, \
    .side##Device = copy->side##Device, .side##Array = copy->side##Array,       \
    .side##Pitch = copy->side##Pitch

static rh_status driver_2d(const hip_Memcpy2D *copy, rh_hip_order order) {
    RH_NEED(copy);
    const HIP_MEMCPY3D slice = {SAME_SIDE(src), SAME_SIDE(dst), .WidthInBytes = copy->WidthInBytes,
                                .Height = copy->Height, .Depth = 1};
    return driver_3d(&slice, order);
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D *copy) {
    return RH_HIP(driver_2d(copy, RH_HIP_PLAIN));
}

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *copy, hipStream_t stream) {
    return RH_HIP(driver_2d(copy, RH_HIP_ASYNC(stream)));
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *copy) {
    return RH_HIP(driver_2d(copy, RH_HIP_PLAIN));
}
