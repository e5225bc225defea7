#include "hsa/pools.h"

#include "base/host.h"

#include <inttypes.h>

#define KERNARG HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
#define FINE HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
#define COARSE HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED
#define HOST_POOLS RH_COUNT(host_flags)
// As the firmware's tables count: 10 within a node, and more for each link.
#define LINK_DISTANCE 20

// In ROCm's order. The devices' pools have the indices that follow.
static const uint32_t host_flags[] = {FINE, FINE | KERNARG, COARSE};

static rh_hsa_pool pool_at(size_t index) {
    const hsa_amd_memory_pool_t handle = {RH_POOL_HANDLES + index};
    if (index < HOST_POOLS)
        return (rh_hsa_pool){handle, NULL, host_flags[index], (void *)&host_flags[index]};
    return (rh_hsa_pool){handle, rh_device_at((int)(index - HOST_POOLS)), COARSE, NULL};
}

hsa_status_t rh_hsa_pool_find(const char *call, hsa_amd_memory_pool_t handle, rh_hsa_pool *out) {
    RH_HSA_TRY(rh_hsa_enter(call));
    const uint64_t index = handle.handle - RH_POOL_HANDLES;
    if (index >= HOST_POOLS + (size_t)rh_agents_device_count())
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_MEMORY_POOL,
                             "%#" PRIx64 " is no pool or region", handle.handle);
    *out = pool_at(index);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t rh_hsa_region_find(const char *call, hsa_region_t handle, rh_hsa_pool *out) {
    const hsa_status_t status = rh_hsa_pool_find(call, (hsa_amd_memory_pool_t){handle.handle}, out);
    return status == HSA_STATUS_ERROR_INVALID_MEMORY_POOL ? HSA_STATUS_ERROR_INVALID_REGION
                                                          : status;
}

rh_hsa_pool rh_hsa_pool_of_device(rh_device *device) {
    return pool_at(HOST_POOLS + (size_t)device->ordinal);
}

rh_hsa_pool rh_hsa_pool_holding(const rh_allocation *allocation) {
    if (allocation->kind == RH_MEM_DEVICE)
        return rh_hsa_pool_of_device(rh_device_at(allocation->device));
    for (size_t i = 1; i < HOST_POOLS; i++) {
        if (allocation->owner == &host_flags[i])
            return pool_at(i);
    }
    return pool_at(0);
}

size_t rh_hsa_pool_bytes(const rh_hsa_pool *pool) {
    static atomic_size_t host_bytes; // Asking takes microseconds, and each allocation needs it.
    if (pool->device != NULL)
        return rh_round_down(pool->device->info.memory_bytes, RH_POOL_GRANULE);
    if (host_bytes == 0)
        host_bytes = rh_round_down(rh_host_memory_total(), RH_POOL_GRANULE);
    return host_bytes;
}

static hsa_amd_memory_pool_access_t access_of(const rh_hsa_pool *pool, const rh_device *agent) {
    if (pool->device == NULL || pool->device == agent)
        return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
    const bool possible =
        agent == NULL ? pool->device->backend->is_host : rh_peer_possible(agent, pool->device);
    return possible ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                    : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t pool, void *data), void *data) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_NEED(visit);
    if (device != NULL)
        return visit(rh_hsa_pool_of_device(device).handle, data);
    for (size_t i = 0; i < HOST_POOLS; i++)
        RH_HSA_TRY(visit(pool_at(i).handle, data));
    return HSA_STATUS_SUCCESS;
}

// Unlike its pools, a GPU agent's regions include the host's.
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent,
                                       hsa_status_t (*visit)(hsa_region_t region, void *data),
                                       void *data) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_NEED(visit);
    if (device != NULL)
        RH_HSA_TRY(visit((hsa_region_t){rh_hsa_pool_of_device(device).handle.handle}, data));
    for (size_t i = 0; i < HOST_POOLS; i++)
        RH_HSA_TRY(visit((hsa_region_t){pool_at(i).handle.handle}, data));
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t put_attribute(const char *call, const rh_hsa_pool *pool,
                                  hsa_amd_memory_pool_info_t attribute, void *value) {
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return RH_HSA_PUT(value, hsa_amd_segment_t, HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
        return RH_HSA_PUT(value, uint32_t, pool->flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
        return RH_HSA_PUT(value, size_t, rh_hsa_pool_bytes(pool));
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
        return RH_HSA_PUT(value, bool, true);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
        return RH_HSA_PUT(value, size_t, RH_POOL_GRANULE);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
        return RH_HSA_PUT(value, size_t,
                          pool->device != NULL ? pool->device->info.granule_bytes
                                               : RH_POOL_GRANULE);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
        return RH_HSA_PUT(value, bool, pool->device == NULL);
    case HSA_AMD_MEMORY_POOL_INFO_LOCATION:
        return RH_HSA_PUT(value, hsa_amd_memory_pool_location_t,
                          pool->device != NULL ? HSA_AMD_MEMORY_POOL_LOCATION_GPU
                                               : HSA_AMD_MEMORY_POOL_LOCATION_CPU);
    }
    return RH_HSA_NO_ATTRIBUTE(call, attribute);
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
    rh_hsa_pool found;
    RH_HSA_TRY(rh_hsa_pool_find(__func__, pool, &found));
    RH_HSA_NEED(value);
    return put_attribute(__func__, &found, attribute, value);
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value) {
    rh_hsa_pool pool;
    RH_HSA_TRY(rh_hsa_region_find(__func__, region, &pool));
    RH_HSA_NEED(value);
    const hsa_agent_t owner = rh_agent_handle(pool.device);
    switch ((uint32_t)attribute) {
    case HSA_REGION_INFO_ALLOC_MAX_SIZE:
        return put_attribute(__func__, &pool, HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE, value);
    case HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE:
        return RH_HSA_PUT(value, uint32_t, 0);
    case HSA_AMD_REGION_INFO_HOST_ACCESSIBLE:
        return RH_HSA_PUT(value, bool, pool.device == NULL);
    case HSA_AMD_REGION_INFO_BASE:
        return RH_HSA_PUT(value, void *, NULL);
    case HSA_AMD_REGION_INFO_BUS_WIDTH:
        return hsa_agent_get_info(owner, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_WIDTH, value);
    case HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY:
        return hsa_agent_get_info(owner, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY,
                                  value);
    default: // The rest have the same numbers as a pool's.
        return put_attribute(__func__, &pool, (hsa_amd_memory_pool_info_t)attribute, value);
    }
}

static hsa_amd_memory_pool_link_info_t link_to(const rh_hsa_pool *pool, const rh_device *agent) {
    const bool on_host = (agent != NULL ? agent : pool->device)->backend->is_host;
    return (hsa_amd_memory_pool_link_info_t){
        .atomic_support_32bit = on_host,
        .atomic_support_64bit = on_host,
        .coherent_support = on_host || pool->device == NULL,
        .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
        .numa_distance = LINK_DISTANCE,
    };
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value) {
    rh_device *device;
    rh_hsa_pool found;
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_TRY(rh_hsa_pool_find(__func__, pool, &found));
    RH_HSA_NEED(value);
    const hsa_amd_memory_pool_access_t access = access_of(&found, device);
    const bool linked =
        found.device != device && access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        return RH_HSA_PUT(value, hsa_amd_memory_pool_access_t, access);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
        return RH_HSA_PUT(value, uint32_t, linked);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        if (linked)
            *(hsa_amd_memory_pool_link_info_t *)value = link_to(&found, device);
        return HSA_STATUS_SUCCESS;
    }
    return RH_HSA_NO_ATTRIBUTE(__func__, attribute);
}

hsa_status_t hsa_amd_memory_pool_can_migrate(hsa_amd_memory_pool_t from, hsa_amd_memory_pool_t to,
                                             bool *can) {
    rh_hsa_pool pool;
    RH_HSA_TRY(rh_hsa_pool_find(__func__, from, &pool));
    RH_HSA_TRY(rh_hsa_pool_find(__func__, to, &pool));
    RH_HSA_NEED(can);
    return RH_HSA_PUT(can, bool, false);
}
