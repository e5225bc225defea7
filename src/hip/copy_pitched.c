// Copies of rows and slices, in the runtime's, the driver's and the batched forms.
#include "base/util.h"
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

// Turns the side's x from elements into bytes, and notes in `element` the size of an array's.
static rh_status count_in_bytes(rh_hip_side *side, size_t *element) {
    rh_array *array;
    if ((side->array == NULL) == (side->ptr == NULL))
        return rh_fail(RH_BAD_ARGUMENT, "each side needs either an array or a pointer");
    if (side->array == NULL)
        return RH_OK;
    RH_TRY(rh_hip_copied_array(side->array, &array));
    if (*element != 0 && *element != array->shape.element_bytes)
        return rh_fail(RH_BAD_ARGUMENT, "the arrays have elements of %zu and %zu bytes", *element,
                       array->shape.element_bytes);
    *element = array->shape.element_bytes;
    side->at.x = rh_saturating_product(side->at.x, *element);
    return RH_OK;
}

// The size of the elements that the copy's extent counts.
static rh_status count_both_in_bytes(rh_hip_side *dst, rh_hip_side *src, size_t *element) {
    *element = 0;
    RH_TRY(count_in_bytes(dst, element));
    RH_TRY(count_in_bytes(src, element));
    *element = rh_max(*element, 1);
    return RH_OK;
}

static rh_hip_side runtime_side(hipArray_t array, const hipPitchedPtr *pitched, hipPos at) {
    return (rh_hip_side){array, pitched->ptr, pitched->pitch, pitched->ysize, {at.x, at.y, at.z}};
}

static rh_status runtime_box(rh_hip_side dst, rh_hip_side src, hipExtent extent, rh_box *out) {
    size_t element;
    RH_TRY(rh_hip_start());
    RH_TRY(count_both_in_bytes(&dst, &src, &element));
    extent.width = rh_saturating_product(extent.width, element);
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

// Its pitch still counts elements. A side of no known type has no address.
static rh_hip_side batched_side(const hipMemcpy3DOperand *operand) {
    const hipOffset3D *at = &operand->op.array.offset;
    if (operand->type == hipMemcpyOperandTypeArray)
        return (rh_hip_side){.array = operand->op.array.array, .at = {at->x, at->y, at->z}};
    if (operand->type == hipMemcpyOperandTypePointer)
        return (rh_hip_side){.ptr = operand->op.ptr.ptr,
                             .pitch = operand->op.ptr.rowLength,
                             .rows = operand->op.ptr.layerHeight};
    return (rh_hip_side){0};
}

static rh_status copy_batched(const hipMemcpy3DBatchOp *copy, hipStream_t stream) {
    rh_hip_side dst = batched_side(&copy->dst), src = batched_side(&copy->src);
    hipExtent extent = copy->extent;
    size_t element;
    rh_box box;
    RH_TRY(rh_hip_check_batch_entry(copy->srcAccessOrder, copy->flags));
    RH_TRY(count_both_in_bytes(&dst, &src, &element));
    extent.width = rh_saturating_product(extent.width, element);
    dst.pitch = rh_saturating_product(dst.pitch, element);
    src.pitch = rh_saturating_product(src.pitch, element);
    RH_TRY(rh_hip_box_between(&dst, &src, extent, &box));
    return rh_hip_copy_in_batch(&box, copy->srcAccessOrder, stream);
}

hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp *copies, size_t *failed,
                                 unsigned long long flags, hipStream_t stream) {
    rh_hip_blame(failed, SIZE_MAX);
    RH_HIP_NEED(copies);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    rh_status status = count > 0 ? RH_OK : rh_fail(RH_BAD_ARGUMENT, "count is 0");
    for (size_t i = 0; i < count && status == RH_OK; i++)
        if ((status = copy_batched(&copies[i], stream)) != RH_OK)
            rh_hip_blame(failed, i);
    return RH_HIP(status);
}
