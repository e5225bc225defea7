// Device, pinned and managed allocations, and what any pointer points into.
#pragma once

#include "core/device.h"

// The set of kinds that a free accepts.
#define RH_KIND_BIT(kind) (1U << (kind))

// Size 0 gives NULL. Blocks start on 256 bytes, and on a page when their size is a multiple of one.
// `flags` and `owner` are the caller's, and come back in queries.
rh_status rh_memory_alloc(rh_device *device, rh_mem_kind kind, size_t size, uint32_t flags,
                          void *owner, void **out);

// Waits for every stream of the allocation's device, and of any other that was given work on it,
// unless the block is a pool's. NULL is fine; what is not the start of a live allocation of one of
// `kinds` is RH_BAD_ARGUMENT.
rh_status rh_memory_free(void *base, unsigned kinds);
// The same without the wait, for a caller that knows that no work uses the block.
rh_status rh_memory_free_unused(void *base, unsigned kinds);

// Any address has an answer, and starts nothing. For virtual memory it describes one mapping.
rh_allocation rh_memory_find(const void *address);

// Whether the answer is memory that the program may use.
static inline bool rh_allocation_live(const rh_allocation *allocation) {
    return allocation->origin != RH_ORIGIN_NONE && allocation->origin != RH_ORIGIN_FREED &&
           allocation->origin != RH_ORIGIN_RESERVATION;
}

// Pools and virtual memory count as used, and cached memory as free.
rh_status rh_memory_info(rh_device *device, size_t *free_bytes, size_t *total_bytes);
