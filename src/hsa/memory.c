// Allocating from pools, and freeing.
#include "core/memory.h"

#include "core/observer.h"
#include "hsa/pools.h"

#define ALL_FLAGS                                                                     \
    ((uint32_t)(HSA_AMD_MEMORY_POOL_PCIE_FLAG | HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG | \
                HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG))
#define POOL_KINDS (RH_KIND_BIT(RH_MEM_DEVICE) | RH_KIND_BIT(RH_MEM_PINNED))

static rh_status allocate_block(const rh_hsa_pool *pool, size_t size, void **out) {
    rh_device *device = pool->device;
    if (device != NULL)
        RH_TRY(rh_fault());
    else
        RH_TRY(rh_device_current(&device));
    return rh_memory_alloc(device, pool->device != NULL ? RH_MEM_DEVICE : RH_MEM_PINNED,
                           rh_round_up(size, RH_POOL_GRANULE), 0, pool->mark, out);
}

static hsa_status_t allocate(const char *call, const rh_hsa_pool *pool, size_t size, void **ptr) {
    if (ptr == NULL || size == 0)
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ARGUMENT, "%s",
                             ptr == NULL ? "ptr is NULL" : "size is 0");
    const size_t most = rh_hsa_pool_bytes(pool);
    if (size > most)
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ALLOCATION,
                             "size = %zu exceeds the pool's %zu bytes", size, most);
    return rh_hsa_result(call, allocate_block(pool, size, ptr));
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **ptr) {
    rh_hsa_pool found;
    RH_HSA_TRY(rh_hsa_pool_find(__func__, pool, &found));
    RH_HSA_CHECK((flags & ~ALL_FLAGS) == 0, INVALID_ARGUMENT, "flags = %#x has unknown bits",
                 flags);
    return allocate(__func__, &found, size, ptr);
}

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void **ptr) {
    rh_hsa_pool pool;
    RH_HSA_TRY(rh_hsa_region_find(__func__, region, &pool));
    return allocate(__func__, &pool, size, ptr);
}

// Unlike HIP's free, it waits for no work.
static hsa_status_t free_block(const char *call, void *ptr) {
    RH_HSA_TRY(rh_hsa_enter(call));
    RH_NOTIFY(RH_NOTICE_UNSEEN_FREE, .address = ptr);
    return rh_hsa_allocation_result(call, rh_memory_free_unused(ptr, POOL_KINDS));
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr) {
    return free_block(__func__, ptr);
}

hsa_status_t hsa_memory_free(void *ptr) {
    return free_block(__func__, ptr);
}
