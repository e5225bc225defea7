// The heaps behind allocations, and when their idle memory goes back to the system.
#pragma once

#include "alloc/heap.h"
#include "core/device.h"

// Makes the heaps of a device that the back end has just opened. `staging` is for its lanes.
rh_status rh_caches_open(rh_device *device, rh_heap **staging);

// The device is open. Pinned and managed memory have one heap each, for all devices.
rh_heap *rh_cache_heap(const rh_device *device, rh_mem_kind kind);
rh_provider rh_cache_device_provider(rh_device *device);

// After memory has become idle, or will: sees that it goes back within seconds.
void rh_caches_sweep_soon(void);

// After `size` bytes were refused: gives back what is cached, which may wait for the device.
// Returns whether another try is worth it.
bool rh_caches_make_room(rh_device *device, rh_mem_kind kind, size_t size);
