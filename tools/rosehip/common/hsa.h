// The HSA library that lies beside the open HIP runtime, and its memory pools.
#pragma once

#include <hsa/hsa_ext_amd.h>

#include "base/status.h"

#define HSA_CALLS(X)                  \
    X(init)                           \
    X(status_string)                  \
    X(iterate_agents)                 \
    X(agent_get_info)                 \
    X(amd_agent_iterate_memory_pools) \
    X(amd_memory_pool_get_info)       \
    X(amd_memory_pool_allocate)       \
    X(amd_memory_pool_free)

#define AS_FIELD(name) __typeof__(hsa_##name) *(name);
typedef struct {
    HSA_CALLS(AS_FIELD)
} hsa_table;
#undef AS_FIELD

// Filled by the first hsa_list_pools.
extern hsa_table hsa;

rh_status hsa_fail(hsa_status_t error, const char *call) __attribute__((cold));

static inline rh_status hsa_status(hsa_status_t error, const char *call) {
    return error == HSA_STATUS_SUCCESS ? RH_OK : hsa_fail(error, call);
}

#define CALL_HSA(name, arguments) hsa_status(hsa.name arguments, "hsa_" #name)

typedef struct {
    hsa_amd_memory_pool_t handle;
    size_t size;
    int device; // Counts the GPU-type agents; meaningless for a pool of the host.
    bool on_host;
    bool open_to_all;
    bool for_kernel_arguments;
    bool coarse_grained;
} pool_facts;

typedef struct {
    pool_facts items[256];
    size_t count;
} pool_list;

// Lists the global pools that a program can allocate from.
rh_status hsa_list_pools(pool_list *pools);
