// What the many forms of a 2D or 3D copy have in common.
#pragma once

#include "core/array.h"
#include "core/position.h"
#include "hip/convert.h"

// One side of a copy: a position in an array, or else in pitched memory.
typedef struct {
    hipArray_const_t array;
    const void *ptr;
    size_t pitch; // 0 when the rows lie back to back.
    size_t rows;  // From one slice to the next; 0 when the slices lie back to back.
    rh_position at;
} rh_hip_side;

// For the copies that give RH_BAD_ARGUMENT for a stale or made-up handle.
static inline rh_status rh_hip_copied_array(hipArray_const_t array, rh_array **out) {
    return rh_hip_recode(rh_array_find(array, out), RH_BAD_HANDLE, RH_BAD_ARGUMENT);
}

// For the calls whose width, and whose arrays' x, count elements. Gives the size of those.
rh_status rh_hip_count_in_bytes(rh_hip_side *dst, rh_hip_side *src, hipExtent *extent,
                                size_t *element);

// The extent's width counts bytes.
rh_status rh_hip_box_between(const rh_hip_side *dst, const rh_hip_side *src, hipExtent extent,
                             rh_box *out);
rh_status rh_hip_copy_sides(rh_hip_side dst, rh_hip_side src, hipExtent extent, hipMemcpyKind kind,
                            rh_hip_order order);

// For the calls that must be given a pitch.
rh_status rh_hip_check_pitch(size_t pitch, size_t width);
