// HSA's memory pools, which are its regions too: three kinds of pinned memory for the CPU agent,
// and its device's memory for each GPU agent.
#pragma once

#include "alloc/allocation.h"
#include "hsa/agents.h"

// Blocks start on this, and their sizes are rounded up to it.
#define RH_POOL_GRANULE RH_PAGE_BYTES

typedef struct {
    hsa_amd_memory_pool_t handle;
    rh_device *device; // NULL for the CPU agent's.
    uint32_t flags;    // Of hsa_amd_memory_pool_global_flag_t.
    void *mark;        // The `owner` of its blocks.
} rh_hsa_pool;

// These refuse while the runtime is closed, too.
hsa_status_t rh_hsa_pool_find(const char *call, hsa_amd_memory_pool_t handle, rh_hsa_pool *out);
hsa_status_t rh_hsa_region_find(const char *call, hsa_region_t handle, rh_hsa_pool *out);

rh_hsa_pool rh_hsa_pool_of_device(rh_device *device);
// The pool that a live allocation came from, or would have if HIP made it.
rh_hsa_pool rh_hsa_pool_holding(const rh_allocation *allocation);

size_t rh_hsa_pool_bytes(const rh_hsa_pool *pool);
