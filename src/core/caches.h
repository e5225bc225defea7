// The heaps behind allocations, and when their idle memory goes back to the system.
#pragma once

#include "alloc/heap.h"
#include "core/device.h"

// Makes the heaps of a device that the back end has just opened. `staging` is for its lanes.
rh_status rh_caches_open(rh_device *device, rh_heap **staging);

// The device is open. Pinned and managed memory have one heap each, for all devices.
rh_heap *rh_cache_heap(const rh_device *device, rh_mem_kind kind);
// Its spans come from the device's own heap, and go back to it.
rh_status rh_cache_create_pool_heap(rh_device *device, rh_heap **out);

// Cached memory counts as free.
rh_status rh_caches_free_bytes(rh_device *device, size_t *out);

// After memory has become idle, or will: sees that it goes back within seconds.
void rh_caches_sweep_soon(void);

// After `size` bytes were refused: gives back what is cached, which may wait for the device.
// Returns whether another try is worth it.
bool rh_caches_make_room(rh_device *device, rh_mem_kind kind, size_t size);
