// Checks the positions in a 2D or 3D copy, and reduces it to a box for the core.
#include "hip/shaped.h"

#include "base/util.h"

#include <limits.h>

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

rh_status rh_hip_count_in_bytes(rh_hip_side *dst, rh_hip_side *src, hipExtent *extent,
                                size_t *element) {
    *element = 0;
    RH_TRY(count_in_bytes(dst, element));
    RH_TRY(count_in_bytes(src, element));
    *element = rh_max(*element, 1);
    extent->width = rh_saturating_product(extent->width, *element);
    return RH_OK;
}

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
