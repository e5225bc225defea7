#include "hsa/agents.h"

#include <inttypes.h>

static atomic_int device_count;
static _Atomic hsa_amd_coherency_type_t coherency[RH_MAX_DEVICES];

rh_status rh_agents_start(void) {
    int count = 0;
    const rh_status status = rh_device_count(&count);
    if (status == RH_OK)
        atomic_store(&device_count, count);
    return status == RH_NO_DEVICE ? RH_OK : status;
}

int rh_agents_device_count(void) {
    return atomic_load_explicit(&device_count, memory_order_relaxed);
}

hsa_status_t rh_agent_find(const char *call, hsa_agent_t agent, rh_device **out) {
    *out = NULL;
    RH_HSA_TRY(rh_hsa_enter(call));
    const uint64_t node = agent.handle - RH_AGENT_HANDLES;
    if (node > (uint64_t)rh_agents_device_count())
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_AGENT, "%#" PRIx64 " is no agent",
                             agent.handle);
    if (node > 0)
        *out = rh_device_at((int)node - 1);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t rh_agent_find_gpu(const char *call, hsa_agent_t agent, rh_device **out) {
    RH_HSA_TRY(rh_agent_find(call, agent, out));
    if (*out != NULL)
        return HSA_STATUS_SUCCESS;
    return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_AGENT, "the call needs a GPU agent");
}

hsa_status_t rh_agents_find(const char *call, uint32_t count, const hsa_agent_t *agents,
                            rh_agent_set *out) {
    *out = (rh_agent_set){0};
    if (count > 0 && agents == NULL)
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ARGUMENT,
                             "the list of %u agents is NULL", count);
    for (uint32_t i = 0; i < count; i++) {
        rh_device *device;
        RH_HSA_TRY(rh_agent_find(call, agents[i], &device));
        if (device == NULL)
            out->host = true;
        else
            out->devices |= UINT64_C(1) << device->ordinal;
    }
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t agent, void *data), void *data) {
    RH_HSA_ENTER();
    RH_HSA_NEED(visit);
    RH_HSA_TRY(visit(rh_agent_handle(NULL), data));
    for (int i = 0; i < rh_agents_device_count(); i++)
        RH_HSA_TRY(visit(rh_agent_handle(rh_device_at(i)), data));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t agent, hsa_amd_coherency_type_t *type) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find_gpu(__func__, agent, &device));
    RH_HSA_NEED(type);
    *type = coherency[device->ordinal];
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t type) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find_gpu(__func__, agent, &device));
    RH_HSA_CHECK(type <= HSA_AMD_COHERENCY_TYPE_NONCOHERENT, INVALID_ARGUMENT,
                 "type = %u is unknown", type);
    coherency[device->ordinal] = type;
    return HSA_STATUS_SUCCESS;
}
