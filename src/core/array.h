// Arrays: device memory that has a shape, and that programs hold by a handle.
#pragma once

#include "alloc/handles.h"
#include "base/box.h"
#include "base/list.h"
#include "core/device.h"

// As on AMD's devices. Programs read this limit and allocate up to it.
#define RH_ARRAY_MAX_SIDE 16384

typedef struct {
    size_t width, height, depth; // In elements; 0 leaves the height or the depth out.
    size_t element_bytes;
    uint32_t format, channels, flags; // The API's own.
} rh_array_shape;

// All but `link` are fixed at creation.
typedef struct {
    rh_device *device;
    rh_handle handle;
    rh_array_shape shape;
    rh_side memory; // Rows and slices lie back to back.
    rh_link link;   // Guarded by the arrays' lock.
} rh_array;

rh_status rh_array_create(rh_device *device, const rh_array_shape *shape, rh_array **out);
// For both, a stale or made-up handle is RH_BAD_HANDLE. Destroying waits as a free does.
rh_status rh_array_find(const void *handle, rh_array **out);
rh_status rh_array_destroy(const void *handle);

// For a reset, which frees their memory itself.
void rh_arrays_reset(const rh_device *device);
