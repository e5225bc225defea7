// When the heaps' idle memory goes back to the system.
#pragma once

#include "alloc/heap.h"
#include "core/device.h"

// Before a heap of at most `memory_bytes` grows: gives back what it has too much of. `only` is the
// one device that may use the heap, or NULL.
void rh_caches_shed_excess(rh_device *only, rh_heap *heap, size_t memory_bytes);

// Cached memory counts as free.
rh_status rh_caches_free_bytes(rh_device *device, size_t *out);

// After memory has become idle, or will: sees that it goes back within seconds.
void rh_caches_sweep_soon(void);

// After `size` bytes were refused: gives back what is cached, which may wait for the device.
// Returns whether another try is worth it.
bool rh_caches_make_room(rh_device *device, rh_mem_kind kind, size_t size);

// rh_heap_alloc, with that second try.
static inline rh_status rh_caches_alloc(rh_device *device, rh_heap *heap,
                                        rh_allocation *allocation) {
    const rh_status status = rh_heap_alloc(heap, allocation);
    if (status == RH_NO_MEMORY && rh_caches_make_room(device, allocation->kind, allocation->size))
        return rh_heap_alloc(heap, allocation);
    return status;
}
