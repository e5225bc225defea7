// Regions, the standard's name for an agent's memory. A region's handle is also its pool's.
#pragma once

#include "agents.h"

RH_HSA_BEGIN

RH_HSA_HANDLE(hsa_region);

typedef enum {
    HSA_ACCESS_PERMISSION_NONE,
    HSA_ACCESS_PERMISSION_RO,
    HSA_ACCESS_PERMISSION_WO,
    HSA_ACCESS_PERMISSION_RW,
} hsa_access_permission_t;
typedef enum {
    HSA_REGION_SEGMENT_GLOBAL,
    HSA_REGION_SEGMENT_READONLY,
    HSA_REGION_SEGMENT_PRIVATE,
    HSA_REGION_SEGMENT_GROUP,
    HSA_REGION_SEGMENT_KERNARG,
} hsa_region_segment_t;
typedef enum {
    HSA_REGION_GLOBAL_FLAG_KERNARG = 1,
    HSA_REGION_GLOBAL_FLAG_FINE_GRAINED = 2,
    HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED = 4,
    HSA_REGION_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED = 8,
} hsa_region_global_flag_t;

typedef enum {
    HSA_REGION_INFO_SEGMENT,                          // hsa_region_segment_t
    HSA_REGION_INFO_GLOBAL_FLAGS,                     // uint32_t
    HSA_REGION_INFO_SIZE,                             // size_t
    HSA_REGION_INFO_ALLOC_MAX_SIZE = 4,               // size_t
    HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED,            // bool
    HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE,            // size_t
    HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT,          // size_t
    HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE, // uint32_t
    RH_HSA_REGION_INFO_LAST = INT32_MAX,              // Makes room for hsa_amd_region_info_t.
} hsa_region_info_t;

hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent,
                                       hsa_status_t (*visit)(hsa_region_t region, void *data),
                                       void *data);
hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value);

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void **ptr);
hsa_status_t hsa_memory_free(void *ptr);

// Blocks until the bytes have arrived.
hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size);

// Hints: they check their arguments and change nothing. hsa_amd_memory_lock pins memory.
hsa_status_t hsa_memory_assign_agent(void *ptr, hsa_agent_t agent, hsa_access_permission_t access);
hsa_status_t hsa_memory_register(void *ptr, size_t size);
hsa_status_t hsa_memory_deregister(void *ptr, size_t size);

RH_HSA_END
