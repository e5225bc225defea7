// The entry points of virtual memory.
#include "core/virtual.h"

#include "core/ipc.h"
#include "core/memory.h"
#include "hsa/pools.h"
#include "hsa/virtual.h"

#include <inttypes.h>

#define NO_FLAGS(flags) \
    RH_HSA_CHECK((flags) == 0, INVALID_ARGUMENT, "flags = %#" PRIx64 " is not 0", flags)

hsa_status_t rh_hsa_backing_find(const char *call, hsa_amd_vmem_alloc_handle_t handle,
                                 rh_backing **out) {
    RH_HSA_TRY(rh_hsa_enter(call));
    return rh_hsa_allocation_result(call, rh_backing_find((void *)handle.handle, out));
}

static hsa_status_t find_mapping(const char *call, const void *address, rh_allocation *out) {
    RH_HSA_TRY(rh_hsa_enter(call));
    *out = rh_memory_find(address);
    if (out->origin == RH_ORIGIN_MAPPING)
        return HSA_STATUS_SUCCESS;
    return rh_hsa_refuse(call,
                         address == NULL ? HSA_STATUS_ERROR_INVALID_ARGUMENT
                                         : HSA_STATUS_ERROR_INVALID_ALLOCATION,
                         "nothing is mapped at %p", address);
}

hsa_status_t hsa_amd_vmem_address_reserve_align(void **address, size_t size, uint64_t hint,
                                                uint64_t alignment, uint64_t flags) {
    RH_HSA_ENTER();
    RH_HSA_NEED(address);
    NO_FLAGS(flags & ~(uint64_t)HSA_AMD_VMEM_ADDRESS_NO_REGISTER);
    return rh_hsa_result(__func__, rh_virtual_reserve(size, alignment, (void *)hint, address));
}

hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t size, uint64_t hint,
                                          uint64_t flags) {
    return hsa_amd_vmem_address_reserve_align(address, size, hint, 0, flags);
}

hsa_status_t hsa_amd_vmem_address_free(void *address, size_t size) {
    RH_HSA_ENTER();
    RH_HSA_NEED(address);
    const rh_origin origin = rh_memory_find(address).origin;
    RH_HSA_CHECK(origin != RH_ORIGIN_MAPPING, RESOURCE_FREE, "%p is still mapped", address);
    RH_HSA_CHECK(origin == RH_ORIGIN_RESERVATION, INVALID_ALLOCATION, "%p is not reserved",
                 address);
    return rh_hsa_result(__func__, rh_virtual_unreserve(address, size));
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size,
                                        hsa_amd_memory_type_t type, uint64_t flags,
                                        hsa_amd_vmem_alloc_handle_t *handle) {
    rh_hsa_pool found;
    RH_HSA_TRY(rh_hsa_pool_find(__func__, pool, &found));
    RH_HSA_NEED(handle);
    NO_FLAGS(flags);
    RH_HSA_CHECK(type <= MEMORY_TYPE_PINNED, INVALID_ARGUMENT, "type = %u is unknown", type);
    RH_HSA_CHECK(found.device != NULL, NOT_SUPPORTED, "only a GPU agent's memory can be mapped");
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_result(__func__, rh_backing_create(found.device, size, type,
                                                         RH_SHARE_BY_DESCRIPTOR, true, &backing)));
    return RH_HSA_PUT(handle, hsa_amd_vmem_alloc_handle_t, (uintptr_t)backing->handle);
}

hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *handle, void *address) {
    RH_HSA_TRY(find_mapping(__func__, address, &(rh_allocation){0}));
    RH_HSA_NEED(handle);
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_result(__func__, rh_backing_retain_at(address, &backing)));
    return RH_HSA_PUT(handle, hsa_amd_vmem_alloc_handle_t, (uintptr_t)backing->handle);
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t handle) {
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_backing_find(__func__, handle, &backing));
    return rh_hsa_result(__func__, rh_backing_release(backing));
}

hsa_status_t hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t handle,
                                                           hsa_amd_memory_pool_t *pool,
                                                           hsa_amd_memory_type_t *type) {
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_backing_find(__func__, handle, &backing));
    RH_HSA_NEED(pool);
    RH_HSA_NEED(type);
    *pool = rh_hsa_pool_of_device(backing->device).handle;
    *type = backing->type == MEMORY_TYPE_NONE ? MEMORY_TYPE_NONE : MEMORY_TYPE_PINNED;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_map(void *address, size_t size, size_t offset,
                              hsa_amd_vmem_alloc_handle_t handle, uint64_t flags) {
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_backing_find(__func__, handle, &backing));
    NO_FLAGS(flags);
    RH_HSA_CHECK(offset == 0, INVALID_ARGUMENT, "offset = %zu is not 0", offset);
    return rh_hsa_result(__func__, rh_virtual_map(address, size, backing));
}

hsa_status_t hsa_amd_vmem_unmap(void *address, size_t size) {
    RH_HSA_TRY(find_mapping(__func__, address, &(rh_allocation){0}));
    return rh_hsa_result(__func__, rh_virtual_unmap(address, size));
}

// The host reaches a CPU device's mappings as that device does, and never an NVIDIA device's.
static rh_status check_for_host(char *base, size_t size, rh_access access) {
    RH_TRY(rh_virtual_check_whole(base, size));
    for (size_t done = 0; access != RH_ACCESS_NONE && done < size;) {
        const rh_allocation mapping = rh_memory_find(base + done);
        if (mapping.origin != RH_ORIGIN_MAPPING || !rh_device_at(mapping.device)->backend->is_host)
            return rh_fail(RH_NOT_SUPPORTED, "the CPU agent cannot reach this device's memory");
        done += mapping.size;
    }
    return RH_OK;
}

static rh_status open_to_host(char *base, size_t size, rh_access access) {
    for (size_t done = 0; access != RH_ACCESS_NONE && done < size;) {
        const rh_allocation mapping = rh_memory_find(base + done);
        rh_device *owner = rh_device_at(mapping.device);
        rh_access present;
        RH_TRY(rh_virtual_get_access(mapping.base, owner, &present));
        if (access > present)
            RH_TRY(rh_virtual_set_access(mapping.base, mapping.size, owner, access));
        done += mapping.size;
    }
    return RH_OK;
}

hsa_status_t hsa_amd_vmem_set_access(void *address, size_t size,
                                     const hsa_amd_memory_access_desc_t *grants, size_t count) {
    static const rh_access accesses[] = {
        [HSA_ACCESS_PERMISSION_NONE] = RH_ACCESS_NONE,
        [HSA_ACCESS_PERMISSION_RO] = RH_ACCESS_READ,
        [HSA_ACCESS_PERMISSION_WO] = RH_ACCESS_READ_WRITE,
        [HSA_ACCESS_PERMISSION_RW] = RH_ACCESS_READ_WRITE,
    };
    rh_device *device;
    rh_access host_access = RH_ACCESS_NONE;
    RH_HSA_TRY(find_mapping(__func__, address, &(rh_allocation){0}));
    RH_HSA_NEED(grants);
    RH_HSA_CHECK(count > 0, INVALID_ARGUMENT, "count is 0");
    for (size_t i = 0; i < count; i++) {
        RH_HSA_TRY(rh_agent_find(__func__, grants[i].agent_handle, &device));
        RH_HSA_CHECK(grants[i].permissions < RH_COUNT(accesses), INVALID_ARGUMENT,
                     "permissions = %u is unknown", grants[i].permissions);
        if (device == NULL) {
            host_access = accesses[grants[i].permissions];
            RH_HSA_TRY(rh_hsa_result(__func__, check_for_host(address, size, host_access)));
        }
    }
    for (size_t i = 0; i < count; i++) {
        const rh_access access = accesses[grants[i].permissions];
        RH_HSA_TRY(rh_agent_find(__func__, grants[i].agent_handle, &device));
        if (device != NULL)
            RH_HSA_TRY(
                rh_hsa_result(__func__, rh_virtual_set_access(address, size, device, access)));
    }
    return rh_hsa_result(__func__, open_to_host(address, size, host_access));
}

hsa_status_t hsa_amd_vmem_get_access(void *address, hsa_access_permission_t *access,
                                     hsa_agent_t agent) {
    static const hsa_access_permission_t permissions[] = {
        [RH_ACCESS_NONE] = HSA_ACCESS_PERMISSION_NONE,
        [RH_ACCESS_READ] = HSA_ACCESS_PERMISSION_RO,
        [RH_ACCESS_READ_WRITE] = HSA_ACCESS_PERMISSION_RW,
    };
    rh_allocation mapping;
    rh_device *device;
    rh_access found = RH_ACCESS_NONE;
    RH_HSA_TRY(find_mapping(__func__, address, &mapping));
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_NEED(access);
    if (device == NULL && rh_device_at(mapping.device)->backend->is_host)
        device = rh_device_at(mapping.device);
    if (device != NULL)
        RH_HSA_TRY(rh_hsa_result(__func__, rh_virtual_get_access(address, device, &found)));
    return RH_HSA_PUT(access, hsa_access_permission_t, permissions[found]);
}
