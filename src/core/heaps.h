// The heaps behind allocations, and where their spans come from.
#pragma once

#include "alloc/heap.h"
#include "core/device.h"

// Makes the heaps of a device that the back end has just opened. `staging` is for its lanes.
rh_status rh_heaps_open(rh_device *device, rh_heap **staging);

// Pinned and managed memory have one heap each, for all devices; `device` is needed, and open, for
// its own memory alone.
rh_heap *rh_heaps_of(const rh_device *device, rh_mem_kind kind);
// Its spans come from the device's own heap, and go back to it.
rh_status rh_heaps_create_for_pool(rh_device *device, rh_heap **out);

// The most that the host's two heaps could hold.
size_t rh_heaps_host_bytes(void);
// What counts a device's blocks; NULL where its driver counts the spans.
rh_budget *rh_heaps_budget(const rh_device *device);
