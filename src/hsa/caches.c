#include "hsa/caches.h"

#include "hsa/agents.h"

#include <unistd.h>

static const struct {
    const char *name;
    int host_query;
} levels[RH_CACHE_LEVELS] = {
    {"L1", _SC_LEVEL1_DCACHE_SIZE},
    {"L2", _SC_LEVEL2_CACHE_SIZE},
    {"L3", _SC_LEVEL3_CACHE_SIZE},
    {"L4", _SC_LEVEL4_CACHE_SIZE},
};

uint32_t rh_cache_bytes(const rh_device *device, uint32_t level) {
    if (device != NULL)
        return level == 2 ? (uint32_t)device->info.cache_bytes : 0;
    const long bytes = sysconf(levels[level - 1].host_query);
    return bytes > 0 ? (uint32_t)bytes : 0;
}

hsa_status_t hsa_agent_iterate_caches(hsa_agent_t agent,
                                      hsa_status_t (*visit)(hsa_cache_t cache, void *data),
                                      void *data) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_NEED(visit);
    const uint64_t first = RH_CACHE_HANDLES + rh_agent_node(device) * RH_CACHE_LEVELS;
    for (uint32_t i = 0; i < RH_CACHE_LEVELS; i++) {
        if (rh_cache_bytes(device, i + 1) > 0)
            RH_HSA_TRY(visit((hsa_cache_t){first + i}, data));
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_cache_get_info(hsa_cache_t cache, hsa_cache_info_t attribute, void *value) {
    RH_HSA_ENTER();
    RH_HSA_NEED(value);
    const uint64_t node = (cache.handle - RH_CACHE_HANDLES) / RH_CACHE_LEVELS;
    const uint32_t index = cache.handle % RH_CACHE_LEVELS;
    RH_HSA_CHECK(node <= (uint64_t)rh_agents_device_count(), INVALID_CACHE,
                 "the handle is no cache's");
    switch (attribute) {
    case HSA_CACHE_INFO_NAME_LENGTH:
        return RH_HSA_PUT(value, uint32_t, (uint32_t)strlen(levels[index].name));
    case HSA_CACHE_INFO_NAME:
        return RH_HSA_PUT(value, const char *, levels[index].name);
    case HSA_CACHE_INFO_LEVEL:
        return RH_HSA_PUT(value, uint8_t, (uint8_t)(index + 1));
    case HSA_CACHE_INFO_SIZE:
        return RH_HSA_PUT(value, uint32_t,
                          rh_cache_bytes(node > 0 ? rh_device_at((int)node - 1) : NULL, index + 1));
    }
    return RH_HSA_NO_ATTRIBUTE(__func__, attribute);
}
