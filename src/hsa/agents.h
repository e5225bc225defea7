// Agents. A GPU agent is a device of the core's; the CPU agent, which is the host, is NULL.
#pragma once

#include "core/device.h"
#include "hsa/runtime.h"

// Objects that live as long as the process have an index for a handle, above a base that tells
// their kind.
enum {
    RH_AGENT_HANDLES = 0xA6E000,
    RH_CACHE_HANDLES = 0xCAC000,
    RH_POOL_HANDLES = 0xB00000,
    RH_ISA_HANDLE = 0x15A000,
    RH_WAVEFRONT_HANDLE = 0x3AE000,
};

typedef struct {
    bool host;
    uint64_t devices; // A bit for each ordinal.
} rh_agent_set;

// Finds the devices. Having none is no failure.
rh_status rh_agents_start(void);
int rh_agents_device_count(void);

// The CPU agent is node 0.
static inline uint32_t rh_agent_node(const rh_device *device) {
    return device != NULL ? (uint32_t)device->ordinal + 1 : 0;
}

static inline hsa_agent_t rh_agent_handle(const rh_device *device) {
    return (hsa_agent_t){RH_AGENT_HANDLES + rh_agent_node(device)};
}

// These refuse while the runtime is closed, too.
hsa_status_t rh_agent_find(const char *call, hsa_agent_t agent, rh_device **out);
hsa_status_t rh_agent_find_gpu(const char *call, hsa_agent_t agent, rh_device **out);
hsa_status_t rh_agents_find(const char *call, uint32_t count, const hsa_agent_t *agents,
                            rh_agent_set *out);
