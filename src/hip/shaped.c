// Checks the positions in a 2D or 3D copy, and reduces it to a box for the core.
#include "hip/shaped.h"

#include "base/util.h"
#include "core/memory.h"
#include "hip/observed.h"

#include <limits.h>

static rh_status place_in_array(const char *name, const rh_hip_side *side, const rh_box *box,
                                rh_side *out) {
    const rh_position at = side->at;
    rh_array *array;
    RH_TRY(rh_hip_copied_array(side->array, &array));
    const size_t rows = rh_max(array->shape.height, 1), slices = rh_max(array->shape.depth, 1);
    RH_TRY(rh_position_check_span(name, "bytes", at.x, box->width, array->memory.pitch));
    RH_TRY(rh_position_check_span(name, "rows", at.y, box->height, rows));
    RH_TRY(rh_position_check_span(name, "slices", at.z, box->depth, slices));
    *out = array->memory;
    out->base += rh_position_offset(at, out);
    return RH_OK;
}

static rh_status place(const char *name, const rh_hip_side *side, const rh_box *box, rh_side *out) {
    if (side->array != NULL)
        return place_in_array(name, side, box, out);
    // A lone row that has no pitch may start anywhere.
    const size_t packed = box->width + (rh_box_is_linear(box) ? side->at.x : 0);
    const size_t pitch = side->pitch != 0 ? side->pitch : packed;
    const size_t rows = side->rows != 0 ? side->rows : box->height;
    *out = (rh_side){(char *)side->ptr, pitch, rh_saturating_product(pitch, rows)};
    return rh_position_apply(name, side->at, box, out);
}

rh_status rh_hip_box_between(const rh_hip_side *dst, const rh_hip_side *src, hipExtent extent,
                             rh_box *out) {
    *out = (rh_box){.width = extent.width, .height = extent.height, .depth = extent.depth};
    if (extent.width == 0 || extent.height == 0 || extent.depth == 0)
        return RH_OK;
    RH_TRY(place("destination", dst, out, &out->dst));
    return place("source", src, out, &out->src);
}

rh_status rh_hip_copy_sides(rh_hip_side dst, rh_hip_side src, hipExtent extent, hipMemcpyKind kind,
                            rh_hip_order order) {
    rh_box box;
    RH_TRY(rh_hip_start());
    RH_TRY(rh_hip_box_between(&dst, &src, extent, &box));
    return rh_hip_copy_box(&box, kind, order);
}

rh_status rh_hip_check_pitch(size_t pitch, size_t width) {
    if (pitch > INT_MAX) // Every device's hipDeviceAttributeMaxPitch.
        return rh_fail(RH_BAD_ARGUMENT, "pitch = %zu is above the most, %d", pitch, INT_MAX);
    if (pitch >= width)
        return RH_OK;
    return rh_fail(RH_BAD_PITCH, "pitch = %zu is below the width of %zu", pitch, width);
}

// A plain copy between peers returns at once, but takes its turn in the null streams of both.
rh_status rh_hip_copy_peer(const rh_box *box, int dst_device, int src_device, rh_hip_order order) {
    rh_device *devices[2];
    rh_stream *stream, *nulls[RH_COUNT(devices)];
    RH_TRY(rh_device_get(dst_device, &devices[0]));
    RH_TRY(rh_device_get(src_device, &devices[1]));
    RH_TRY(rh_stream_find(order.stream, &stream));
    const size_t ordered = order.mode == RH_CALL_PLAIN ? RH_COUNT(devices) : 0;
    for (size_t i = 0; i < ordered; i++) {
        RH_TRY(rh_stream_null(devices[i], &nulls[i]));
        RH_TRY(rh_stream_follow(stream, nulls[i]));
    }
    RH_TRY(rh_observed_copy(stream, box, RH_DIRECTION_DEVICE_TO_DEVICE, RH_CALL_ASYNC));
    for (size_t i = 0; i < ordered; i++)
        RH_TRY(rh_stream_follow(nulls[i], stream));
    return RH_OK;
}

rh_status rh_hip_check_batch_entry(hipMemcpySrcAccessOrder access, unsigned flags) {
    if (access < hipMemcpySrcAccessOrderStream || access > hipMemcpySrcAccessOrderAny)
        return rh_hip_bad_choice("srcAccessOrder", (int)access);
    return rh_hip_check_flags(flags, hipMemcpyFlagPreferOverlapWithCompute);
}

rh_status rh_hip_copy_in_batch(const rh_box *box, hipMemcpySrcAccessOrder access,
                               hipStream_t stream) {
    rh_stream *found;
    RH_TRY(rh_stream_find(stream, &found));
    // A pageable source is read during the call, and any other in stream order.
    const bool pageable = rh_memory_find(box->src.base).kind == RH_MEM_PAGEABLE;
    if (pageable && access == hipMemcpySrcAccessOrderStream)
        RH_TRY(rh_observed_stream_synchronize(found));
    RH_TRY(rh_observed_copy(found, box, RH_DIRECTION_ANY, RH_CALL_ASYNC));
    if (!pageable && access == hipMemcpySrcAccessOrderDuringApiCall)
        RH_TRY(rh_observed_stream_synchronize(found));
    return RH_OK;
}
