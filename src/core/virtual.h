// Virtual memory: reserved addresses, physical memory, and the mappings between them.
// Sizes are multiples of 4 KiB. Where a device's granule is larger they are rounded up to it, and
// two mappings cannot share a granule.
#pragma once

#include "alloc/handles.h"
#include "core/device.h"

// The `owner` of a mapping's allocation points here.
typedef struct rh_backing {
    rh_device *device; // All but `references` are fixed.
    rh_handle handle;
    rh_physical *physical;
    size_t size;
    uint32_t type;          // The API's own: the allocation type,
    uint32_t handle_types;  // and how the memory may be exported.
    atomic_uint references; // One for each mapping, and for each handle given out.
} rh_backing;

// `alignment` is 0 or a power of two.
rh_status rh_virtual_reserve(size_t size, size_t alignment, void *hint, void **out);
// Takes exactly one reservation, with nothing mapped.
rh_status rh_virtual_unreserve(void *base, size_t size);

rh_status rh_backing_create(rh_device *device, size_t size, uint32_t type, uint32_t handle_types,
                            bool exportable, rh_backing **out);
// Wraps memory that the back end already has, as `model` describes it. A failure destroys it.
rh_status rh_backing_adopt(const rh_backing *model, rh_backing **out);
// A stale or made-up handle is RH_BAD_ARGUMENT.
rh_status rh_backing_find(const void *handle, rh_backing **out);
// Another reference to the memory that is mapped at `address`.
rh_status rh_backing_retain_at(const void *address, rh_backing **out);
// The memory goes once its last mapping does too. One release too many is RH_BAD_ARGUMENT.
rh_status rh_backing_release(rh_backing *backing);

// Both wait for the current device's null stream. Unmapping takes whole mappings, one or more.
rh_status rh_virtual_map(void *base, size_t size, rh_backing *backing);
rh_status rh_virtual_unmap(void *base, size_t size);

// Both take whole mappings, one or more.
rh_status rh_virtual_check_whole(void *base, size_t size);
rh_status rh_virtual_set_access(void *base, size_t size, rh_device *device, rh_access access);
rh_status rh_virtual_get_access(const void *address, const rh_device *device, rh_access *out);

// For the rest of the core.

// Narrows the description of a reservation to the mapping at `address`, if there is one.
void rh_virtual_describe(const void *address, rh_allocation *allocation);
// Checks that mappings cover the range, and that `device` or each one's own has this access.
// `local` says whether all of it is the memory of `device`.
rh_status rh_virtual_check(const void *base, size_t size, const rh_device *device, rh_access needed,
                           bool *local);
