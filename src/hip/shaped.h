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

// The extent's width counts bytes.
rh_status rh_hip_box_between(const rh_hip_side *dst, const rh_hip_side *src, hipExtent extent,
                             rh_box *out);
rh_status rh_hip_copy_sides(rh_hip_side dst, rh_hip_side src, hipExtent extent, hipMemcpyKind kind,
                            rh_hip_order order);

// For the calls that must be given a pitch.
rh_status rh_hip_check_pitch(size_t pitch, size_t width);

rh_status rh_hip_copy_peer(const rh_box *box, int dst_device, int src_device, rh_hip_order order);

rh_status rh_hip_check_batch_entry(hipMemcpySrcAccessOrder access, unsigned flags);
rh_status rh_hip_copy_in_batch(const rh_box *box, hipMemcpySrcAccessOrder access,
                               hipStream_t stream);

static inline void rh_hip_blame(size_t *failed, size_t index) {
    if (failed != NULL)
        *failed = index;
}
