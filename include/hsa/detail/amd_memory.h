// Memory pools, and what can be done with a pointer: locking, querying and sharing it.
#pragma once

#include "regions.h"
#include "signals.h"

RH_HSA_BEGIN

// Cast these to hsa_region_info_t.
typedef enum hsa_amd_region_info_s {
    HSA_AMD_REGION_INFO_HOST_ACCESSIBLE = 0xA000, // bool
    HSA_AMD_REGION_INFO_BASE,                     // void *
    HSA_AMD_REGION_INFO_BUS_WIDTH,                // uint32_t, bits
    HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY,      // uint32_t, MHz
} hsa_amd_region_info_t;

RH_HSA_HANDLE(hsa_amd_memory_pool);

typedef enum {
    HSA_AMD_SEGMENT_GLOBAL,
    HSA_AMD_SEGMENT_READONLY,
    HSA_AMD_SEGMENT_PRIVATE,
    HSA_AMD_SEGMENT_GROUP,
} hsa_amd_segment_t;
typedef enum hsa_amd_memory_pool_global_flag_s {
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT = 1,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED = 8,
} hsa_amd_memory_pool_global_flag_t;
typedef enum hsa_amd_memory_pool_location_s {
    HSA_AMD_MEMORY_POOL_LOCATION_CPU,
    HSA_AMD_MEMORY_POOL_LOCATION_GPU,
} hsa_amd_memory_pool_location_t;

typedef enum {
    HSA_AMD_MEMORY_POOL_INFO_SEGMENT,                   // hsa_amd_segment_t
    HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,              // uint32_t
    HSA_AMD_MEMORY_POOL_INFO_SIZE,                      // size_t
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED = 5, // bool
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE,     // size_t
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT,   // size_t
    HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL = 15,    // bool
    HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE,            // size_t
    HSA_AMD_MEMORY_POOL_INFO_LOCATION,                  // hsa_amd_memory_pool_location_t
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE, // size_t
} hsa_amd_memory_pool_info_t;

typedef enum hsa_amd_memory_pool_flag_s {
    HSA_AMD_MEMORY_POOL_STANDARD_FLAG = 0,
    HSA_AMD_MEMORY_POOL_PCIE_FLAG = 1,
    HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG = 2,
    HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG = 4,
} hsa_amd_memory_pool_flag_t;

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t pool, void *data), void *data);
hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value);

// The memory is the same that HIP hands out, so either API takes the other's pointers.
hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void **ptr);
hsa_status_t hsa_amd_memory_pool_free(void *ptr);

// Memory never moves between pools: the first answers false, and the second is not supported.
hsa_status_t hsa_amd_memory_pool_can_migrate(hsa_amd_memory_pool_t from, hsa_amd_memory_pool_t to,
                                             bool *can);
hsa_status_t hsa_amd_memory_migrate(const void *ptr, hsa_amd_memory_pool_t pool, uint32_t flags);

typedef enum {
    HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
    HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT,
    HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT,
} hsa_amd_memory_pool_access_t;
typedef enum {
    HSA_AMD_LINK_INFO_TYPE_HYPERTRANSPORT,
    HSA_AMD_LINK_INFO_TYPE_QPI,
    HSA_AMD_LINK_INFO_TYPE_PCIE,
    HSA_AMD_LINK_INFO_TYPE_INFINBAND,
    HSA_AMD_LINK_INFO_TYPE_XGMI,
} hsa_amd_link_info_type_t;

typedef struct hsa_amd_memory_pool_link_info_s {
    uint32_t min_latency, max_latency;     // Nanoseconds; 0 where unknown.
    uint32_t min_bandwidth, max_bandwidth; // MB/s; 0 where unknown.
    bool atomic_support_32bit, atomic_support_64bit, coherent_support;
    hsa_amd_link_info_type_t link_type;
    uint32_t numa_distance;
} hsa_amd_memory_pool_link_info_t;

typedef enum {
    HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,        // hsa_amd_memory_pool_access_t
    HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, // uint32_t
    HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO,     // hsa_amd_memory_pool_link_info_t[NUM_LINK_HOPS]
} hsa_amd_agent_memory_pool_info_t;

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value);

// `flags` must be null.
hsa_status_t hsa_amd_agents_allow_access(uint32_t agent_count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *ptr);

// Opens a range of the program's own memory to every GPU agent.
hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int agent_count,
                                 void **agent_ptr);
hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents,
                                         int agent_count, hsa_amd_memory_pool_t pool,
                                         uint32_t flags, void **agent_ptr);
hsa_status_t hsa_amd_memory_unlock(void *host_ptr);

typedef enum {
    HSA_EXT_POINTER_TYPE_UNKNOWN,
    HSA_EXT_POINTER_TYPE_HSA,
    HSA_EXT_POINTER_TYPE_LOCKED,
    HSA_EXT_POINTER_TYPE_GRAPHICS,
    HSA_EXT_POINTER_TYPE_IPC,
    HSA_EXT_POINTER_TYPE_RESERVED_ADDR,
} hsa_amd_pointer_type_t;

typedef struct hsa_amd_pointer_info_s {
    uint32_t size; // The caller sets it to the size of this struct. No more is written.
    hsa_amd_pointer_type_t type;
    void *agentBaseAddress, *hostBaseAddress;
    size_t sizeInBytes;
    void *userData;
    hsa_agent_t agentOwner;
    uint32_t global_flags;
} hsa_amd_pointer_info_t;

// Lists the agents that can reach the memory, in a block from `allocate`, unless one of the last
// three arguments is null.
hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *agent_count,
                                  hsa_agent_t **agents);
hsa_status_t hsa_amd_pointer_info_set_userdata(const void *ptr, void *data);

// The callback runs once, inside the call that frees the block that holds `ptr`.
typedef void (*hsa_amd_deallocation_callback_t)(void *ptr, void *data);
hsa_status_t hsa_amd_register_deallocation_callback(void *ptr,
                                                    hsa_amd_deallocation_callback_t callback,
                                                    void *data);
hsa_status_t hsa_amd_deregister_deallocation_callback(void *ptr,
                                                      hsa_amd_deallocation_callback_t callback);

// A token that another process of the same user can attach, while its creator lives.
typedef struct hsa_amd_ipc_memory_s {
    uint32_t handle[8];
} hsa_amd_ipc_memory_t, hsa_amd_ipc_signal_t;

hsa_status_t hsa_amd_ipc_memory_create(void *ptr, size_t size, hsa_amd_ipc_memory_t *token);
hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *token, size_t size,
                                       uint32_t agent_count, const hsa_agent_t *agents, void **ptr);
hsa_status_t hsa_amd_ipc_memory_detach(void *ptr);

// For a signal created with HSA_AMD_SIGNAL_IPC. hsa_signal_destroy ends an attachment.
hsa_status_t hsa_amd_ipc_signal_create(hsa_signal_t signal, hsa_amd_ipc_signal_t *token);
hsa_status_t hsa_amd_ipc_signal_attach(const hsa_amd_ipc_signal_t *token, hsa_signal_t *signal);

RH_HSA_END
