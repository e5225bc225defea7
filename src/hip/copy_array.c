// The copies that name an array among their arguments.
#include "base/util.h"
#include "hip/shaped.h"

static rh_hip_side in_array(hipArray_const_t array, size_t x, size_t y) {
    return (rh_hip_side){.array = array, .at = {x, y, 0}};
}

static rh_hip_side in_memory(const void *ptr, size_t pitch) {
    return (rh_hip_side){.ptr = ptr, .pitch = pitch};
}

// Checks the sides even when the copy is empty, as ROCm does.
static rh_status check_2d(hipArray_const_t array, const void *ptr, size_t pitch, size_t width) {
    rh_array *found;
    RH_TRY(rh_hip_start());
    RH_NEED(ptr);
    RH_TRY(rh_hip_check_pitch(pitch, rh_max(width, 1)));
    return rh_array_find(array, &found);
}

static rh_status to_array_2d(rh_hip_side dst, const void *src, size_t pitch, size_t width,
                             size_t height, hipMemcpyKind kind, rh_hip_order order) {
    RH_TRY(check_2d(dst.array, src, pitch, width));
    return rh_hip_copy_sides(dst, in_memory(src, pitch), make_hipExtent(width, height, 1), kind,
                             order);
}

hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t pitch,
                              size_t width, size_t height, hipMemcpyKind kind) {
    return RH_HIP(to_array_2d(in_array(dst, x, y), src, pitch, width, height, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpy2DToArray_spt(hipArray_t dst, size_t x, size_t y, const void *src, size_t pitch,
                                  size_t width, size_t height, hipMemcpyKind kind) {
    return RH_HIP(
        to_array_2d(in_array(dst, x, y), src, pitch, width, height, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y, const void *src,
                                   size_t pitch, size_t width, size_t height, hipMemcpyKind kind,
                                   hipStream_t stream) {
    return RH_HIP(
        to_array_2d(in_array(dst, x, y), src, pitch, width, height, kind, RH_HIP_ASYNC(stream)));
}

static rh_status from_array_2d(void *dst, size_t pitch, rh_hip_side src, size_t width,
                               size_t height, hipMemcpyKind kind, rh_hip_order order) {
    RH_TRY(check_2d(src.array, dst, pitch, width));
    return rh_hip_copy_sides(in_memory(dst, pitch), src, make_hipExtent(width, height, 1), kind,
                             order);
}

hipError_t hipMemcpy2DFromArray(void *dst, size_t pitch, hipArray_const_t src, size_t x, size_t y,
                                size_t width, size_t height, hipMemcpyKind kind) {
    return RH_HIP(
        from_array_2d(dst, pitch, in_array(src, x, y), width, height, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpy2DFromArray_spt(void *dst, size_t pitch, hipArray_const_t src, size_t x,
                                    size_t y, size_t width, size_t height, hipMemcpyKind kind) {
    return RH_HIP(
        from_array_2d(dst, pitch, in_array(src, x, y), width, height, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t pitch, hipArray_const_t src, size_t x,
                                     size_t y, size_t width, size_t height, hipMemcpyKind kind,
                                     hipStream_t stream) {
    return RH_HIP(
        from_array_2d(dst, pitch, in_array(src, x, y), width, height, kind, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dstX, size_t dstY, hipArray_const_t src,
                                   size_t srcX, size_t srcY, size_t width, size_t height,
                                   hipMemcpyKind kind) {
    rh_array *found;
    RH_HIP_TRY(rh_array_find(dst, &found));
    RH_HIP_TRY(rh_array_find(src, &found));
    return RH_HIP(rh_hip_copy_sides(in_array(dst, dstX, dstY), in_array(src, srcX, srcY),
                                    make_hipExtent(width, height, 1), kind, RH_HIP_PLAIN));
}

// The address of a run of bytes in an array's first slice. The run may go on into later rows.
static rh_status locate_run(rh_hip_side side, size_t size, const void **out) {
    rh_array *array;
    *out = side.ptr;
    if (side.array == NULL)
        return side.ptr != NULL ? RH_OK : rh_fail(RH_BAD_ARGUMENT, "a side of the copy is NULL");
    RH_TRY(rh_hip_copied_array(side.array, &array));
    const rh_side *memory = &array->memory;
    const size_t offset = side.at.y * memory->pitch + side.at.x;
    if (side.at.x > memory->pitch || side.at.y >= rh_max(array->shape.height, 1) ||
        size > memory->slice - offset)
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes from byte %zu of row %zu run past the array",
                       size, side.at.x, side.at.y);
    *out = memory->base + offset;
    return RH_OK;
}

static rh_status copy_run(rh_hip_side dst, rh_hip_side src, size_t size, hipMemcpyKind kind,
                          rh_hip_order order) {
    const void *to, *from;
    RH_TRY(rh_hip_start());
    RH_TRY(locate_run(dst, size, &to));
    RH_TRY(locate_run(src, size, &from));
    return rh_hip_copy((void *)to, from, size, kind, order);
}

hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t size,
                            hipMemcpyKind kind) {
    return RH_HIP(copy_run(in_array(dst, x, y), in_memory(src, 0), size, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpyFromArray(void *dst, hipArray_const_t src, size_t x, size_t y, size_t size,
                              hipMemcpyKind kind) {
    return RH_HIP(copy_run(in_memory(dst, 0), in_array(src, x, y), size, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpyFromArray_spt(void *dst, hipArray_const_t src, size_t x, size_t y, size_t size,
                                  hipMemcpyKind kind) {
    return RH_HIP(copy_run(in_memory(dst, 0), in_array(src, x, y), size, kind, RH_HIP_PLAIN_SPT));
}

static rh_status copy_in_row(rh_hip_side dst, rh_hip_side src, size_t size, hipMemcpyKind kind,
                             rh_hip_order order) {
    return rh_hip_copy_sides(dst, src, make_hipExtent(size, 1, 1), kind, order);
}

hipError_t hipMemcpyHtoA(hipArray_t dst, size_t offset, const void *src, size_t size) {
    return RH_HIP(copy_in_row(in_array(dst, offset, 0), in_memory(src, 0), size,
                              hipMemcpyHostToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t offset, const void *src, size_t size,
                              hipStream_t stream) {
    return RH_HIP(copy_in_row(in_array(dst, offset, 0), in_memory(src, 0), size,
                              hipMemcpyHostToDevice, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t offset, size_t size) {
    return RH_HIP(copy_in_row(in_memory(dst, 0), in_array(src, offset, 0), size,
                              hipMemcpyDeviceToHost, RH_HIP_PLAIN));
}

hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t offset, size_t size,
                              hipStream_t stream) {
    return RH_HIP(copy_in_row(in_memory(dst, 0), in_array(src, offset, 0), size,
                              hipMemcpyDeviceToHost, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyDtoA(hipArray_t dst, size_t offset, hipDeviceptr_t src, size_t size) {
    return RH_HIP(copy_in_row(in_array(dst, offset, 0), in_memory(src, 0), size,
                              hipMemcpyDeviceToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t offset, size_t size) {
    return RH_HIP(copy_in_row(in_memory(dst, 0), in_array(src, offset, 0), size,
                              hipMemcpyDeviceToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dstOffset, hipArray_t src, size_t srcOffset,
                         size_t size) {
    return RH_HIP(copy_in_row(in_array(dst, dstOffset, 0), in_array(src, srcOffset, 0), size,
                              hipMemcpyDeviceToDevice, RH_HIP_PLAIN));
}
