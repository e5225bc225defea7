// Loads the HSA library and walks its agents' pools.
#include "common/hsa.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "common/runtime.h"

hsa_table hsa;

rh_status hsa_fail(hsa_status_t error, const char *call) {
    const char *text = "unknown status";
    (void)hsa.status_string(error, &text);
    return rh_fail(RH_DRIVER_ERROR, "%s: %s", call, text);
}

static rh_status open_library(void) {
    char path[PATH_MAX];
    const char *slash = strrchr(runtime.path, '/');
    snprintf(path, sizeof path, "%.*slibhsa-runtime64.so.1",
             slash != NULL ? (int)(slash + 1 - runtime.path) : 0, runtime.path);
    void *library = dlopen(path, RTLD_NOW);
    if (library == NULL)
        return rh_fail(RH_NOT_SUPPORTED, "cannot load %s", dlerror());
#define FIND(name) RH_TRY(runtime_find(library, "hsa_" #name, &hsa.name));
    HSA_CALLS(FIND)
    return CALL_HSA(init, ());
}

typedef struct {
    pool_list *pools;
    bool on_host;
    int device;
    rh_status status;
} walk;

static rh_status add_pool(walk *state, hsa_amd_memory_pool_t handle) {
    pool_facts pool = {.handle = handle, .device = state->device, .on_host = state->on_host};
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GLOBAL;
    bool allocatable = false;
    uint32_t flags = 0;
#define GET(name, value) \
    RH_TRY(CALL_HSA(amd_memory_pool_get_info, (handle, HSA_AMD_MEMORY_POOL_INFO_##name, &(value))))
    GET(SEGMENT, segment);
    GET(RUNTIME_ALLOC_ALLOWED, allocatable);
    if (segment != HSA_AMD_SEGMENT_GLOBAL || !allocatable)
        return RH_OK;
    GET(GLOBAL_FLAGS, flags);
    GET(SIZE, pool.size);
    GET(ACCESSIBLE_BY_ALL, pool.open_to_all);
    pool.for_kernel_arguments = (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) != 0;
    pool.coarse_grained = (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED) != 0;
    if (state->pools->count == RH_COUNT(state->pools->items))
        return rh_fail(RH_NOT_SUPPORTED, "more than %zu HSA pools", state->pools->count);
    state->pools->items[state->pools->count++] = pool;
    return RH_OK;
}

static hsa_status_t visit_pool(hsa_amd_memory_pool_t handle, void *context) {
    walk *state = context;
    state->status = add_pool(state, handle);
    return state->status == RH_OK ? HSA_STATUS_SUCCESS : HSA_STATUS_INFO_BREAK;
}

static hsa_status_t visit_agent(hsa_agent_t agent, void *context) {
    walk *state = context;
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    const hsa_status_t error = hsa.agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
    if (error != HSA_STATUS_SUCCESS)
        return error;
    state->on_host = type == HSA_DEVICE_TYPE_CPU;
    state->device += type == HSA_DEVICE_TYPE_GPU;
    return hsa.amd_agent_iterate_memory_pools(agent, visit_pool, state);
}

rh_status hsa_list_pools(pool_list *pools) {
    static bool opened;
    if (!opened)
        RH_TRY(open_library());
    opened = true;
    pools->count = 0;
    walk state = {.pools = pools, .device = -1};
    const hsa_status_t error = hsa.iterate_agents(visit_agent, &state);
    return state.status != RH_OK ? state.status : hsa_status(error, "hsa_iterate_agents");
}
