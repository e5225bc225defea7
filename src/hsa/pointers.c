// What a pointer points into, and which agents can reach it.
#include "core/memory.h"
#include "core/virtual.h"
#include "hsa/notes.h"
#include "hsa/pools.h"

// For each device, the peers that were let in. Access is granted to all its memory at once.
static _Atomic uint64_t guests[RH_MAX_DEVICES];

static rh_status admit(const rh_allocation *allocation, rh_device *guest) {
    if (allocation->origin == RH_ORIGIN_MAPPING)
        return rh_virtual_set_access(allocation->base, allocation->size, guest,
                                     RH_ACCESS_READ_WRITE);
    if (allocation->kind != RH_MEM_DEVICE || allocation->device == guest->ordinal)
        return RH_OK;
    RH_TRY(rh_peer_reach(guest, rh_device_at(allocation->device)));
    guests[allocation->device] |= UINT64_C(1) << guest->ordinal;
    return RH_OK;
}

// Programs list the CPU agent whether or not it can reach the memory, and ROCm lets them.
hsa_status_t hsa_amd_agents_allow_access(uint32_t agent_count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *ptr) {
    RH_HSA_ENTER();
    RH_HSA_NEED(ptr);
    RH_HSA_CHECK(agent_count > 0, INVALID_ARGUMENT, "agent_count is 0");
    RH_HSA_CHECK(flags == NULL, INVALID_ARGUMENT, "flags is not NULL");
    rh_agent_set set;
    RH_HSA_TRY(rh_agents_find(__func__, agent_count, agents, &set));
    const rh_allocation allocation = rh_memory_find(ptr);
    RH_HSA_CHECK(rh_allocation_live(&allocation), INVALID_ALLOCATION, "%p is in no allocation",
                 ptr);
    for (uint64_t left = set.devices; left != 0; left &= left - 1)
        RH_HSA_TRY(
            rh_hsa_result(__func__, admit(&allocation, rh_device_at((int)rh_lowest_bit(left)))));
    return HSA_STATUS_SUCCESS;
}

static bool can_reach(const rh_allocation *allocation, const rh_device *agent) {
    rh_access access;
    if (!rh_allocation_live(allocation) || allocation->kind != RH_MEM_DEVICE)
        return rh_allocation_live(allocation);
    if (agent == NULL)
        return false;
    if (allocation->origin == RH_ORIGIN_MAPPING)
        return rh_virtual_get_access(allocation->base, agent, &access) == RH_OK &&
               access != RH_ACCESS_NONE;
    return allocation->device == agent->ordinal ||
           (guests[allocation->device] >> agent->ordinal & 1);
}

static rh_status list_agents(const rh_allocation *allocation, void *(*allocate)(size_t),
                             uint32_t *count, hsa_agent_t **agents) {
    hsa_agent_t found[RH_MAX_DEVICES + 1];
    *count = 0;
    *agents = NULL;
    for (int i = -1; i < rh_agents_device_count(); i++) {
        const rh_device *agent = i >= 0 ? rh_device_at(i) : NULL;
        if (can_reach(allocation, agent))
            found[(*count)++] = rh_agent_handle(agent);
    }
    if (*count == 0)
        return RH_OK;
    if ((*agents = allocate(*count * sizeof *found)) == NULL)
        return rh_fail(RH_NO_MEMORY, "the program's allocator returned NULL");
    memcpy(*agents, found, *count * sizeof *found);
    return RH_OK;
}

static hsa_amd_pointer_type_t type_of(rh_origin origin) {
    switch (origin) {
    case RH_ORIGIN_NONE:
    case RH_ORIGIN_FREED:
        return HSA_EXT_POINTER_TYPE_UNKNOWN;
    case RH_ORIGIN_REGISTRATION:
        return HSA_EXT_POINTER_TYPE_LOCKED;
    case RH_ORIGIN_RESERVATION:
        return HSA_EXT_POINTER_TYPE_RESERVED_ADDR;
    case RH_ORIGIN_IMPORT:
        return HSA_EXT_POINTER_TYPE_IPC;
    default:
        return HSA_EXT_POINTER_TYPE_HSA;
    }
}

static hsa_amd_pointer_info_t describe(const rh_allocation *allocation) {
    hsa_amd_pointer_info_t info = {.type = type_of(allocation->origin)};
    if (info.type != HSA_EXT_POINTER_TYPE_UNKNOWN) {
        info.agentBaseAddress = allocation->base;
        info.sizeInBytes = allocation->size;
    }
    if (rh_allocation_live(allocation)) {
        const rh_hsa_pool pool = rh_hsa_pool_holding(allocation);
        info.hostBaseAddress = pool.device == NULL ? allocation->base : NULL;
        info.userData = rh_hsa_user_data(allocation);
        info.agentOwner = rh_agent_handle(pool.device);
        info.global_flags = pool.flags;
    }
    return info;
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *agent_count,
                                  hsa_agent_t **agents) {
    RH_HSA_ENTER();
    RH_HSA_NEED(ptr);
    RH_HSA_NEED(info);
    RH_HSA_CHECK(info->size >= sizeof info->size, INVALID_ARGUMENT, "info->size = %u is too small",
                 info->size);
    const rh_allocation allocation = rh_memory_find(ptr);
    hsa_amd_pointer_info_t answer = describe(&allocation);
    answer.size = (uint32_t)rh_min(info->size, sizeof answer);
    memcpy(info, &answer, answer.size);
    if (allocate == NULL || agent_count == NULL || agents == NULL)
        return HSA_STATUS_SUCCESS;
    return rh_hsa_result(__func__, list_agents(&allocation, allocate, agent_count, agents));
}
