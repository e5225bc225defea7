// Virtual memory: addresses and the memory behind them, obtained apart and joined by mapping.
#pragma once

#include "amd_memory.h"

RH_HSA_BEGIN

RH_HSA_HANDLE(hsa_amd_vmem_alloc_handle);

typedef enum { MEMORY_TYPE_NONE, MEMORY_TYPE_PINNED } hsa_amd_memory_type_t;
typedef enum hsa_amd_vmem_address_reserve_flag_s {
    HSA_AMD_VMEM_ADDRESS_NO_REGISTER = 1,
} hsa_amd_vmem_address_reserve_flag_t;

typedef struct hsa_amd_memory_access_desc_s {
    hsa_access_permission_t permissions;
    hsa_agent_t agent_handle;
} hsa_amd_memory_access_desc_t;

// `hint` is the address that the caller would like, or 0.
hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t size, uint64_t hint,
                                          uint64_t flags);
hsa_status_t hsa_amd_vmem_address_reserve_align(void **address, size_t size, uint64_t hint,
                                                uint64_t alignment, uint64_t flags);
hsa_status_t hsa_amd_vmem_address_free(void *address, size_t size);

// The memory lives until its handle is released and its last mapping is gone.
hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size,
                                        hsa_amd_memory_type_t type, uint64_t flags,
                                        hsa_amd_vmem_alloc_handle_t *handle);
hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *handle, void *address);
hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t handle);
hsa_status_t hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t handle,
                                                           hsa_amd_memory_pool_t *pool,
                                                           hsa_amd_memory_type_t *type);

// A new mapping is closed to every agent.
hsa_status_t hsa_amd_vmem_map(void *address, size_t size, size_t offset,
                              hsa_amd_vmem_alloc_handle_t handle, uint64_t flags);
hsa_status_t hsa_amd_vmem_unmap(void *address, size_t size);
hsa_status_t hsa_amd_vmem_set_access(void *address, size_t size,
                                     const hsa_amd_memory_access_desc_t *grants, size_t count);
hsa_status_t hsa_amd_vmem_get_access(void *address, hsa_access_permission_t *access,
                                     hsa_agent_t agent);

// The descriptor is the caller's to close. It is no dma-buf: only rosehip can import it.
hsa_status_t hsa_amd_vmem_export_shareable_handle(int *fd, hsa_amd_vmem_alloc_handle_t handle,
                                                  uint64_t flags);
hsa_status_t hsa_amd_vmem_import_shareable_handle(int fd, hsa_amd_vmem_alloc_handle_t *handle);

RH_HSA_END
