// Virtual memory.
#include "core/virtual.h"
#include "hip/convert.h"

static rh_status find_device(const hipMemAllocationProp *properties, rh_status bad_device,
                             rh_device **out) {
    RH_NEED(properties);
    if (properties->type != hipMemAllocationTypePinned &&
        properties->type != hipMemAllocationTypeUncached)
        return rh_hip_bad_choice("type", (int)properties->type);
    return rh_hip_location_device(&properties->location, bad_device, out);
}

hipError_t hipMemGetAllocationGranularity(size_t *granularity,
                                          const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags which) {
    rh_device *device;
    RH_HIP_NEED(granularity);
    RH_HIP_TRY(find_device(properties, RH_BAD_ARGUMENT, &device));
    RH_HIP_TRY(rh_hip_check_choice("option", which, hipMemAllocationGranularityRecommended));
    *granularity = device->info.granule_bytes;
    return RH_HIP(RH_OK);
}

hipError_t hipMemAddressReserve(void **ptr, size_t size, size_t alignment, void *hint,
                                unsigned long long flags) {
    RH_HIP_NEED(ptr);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    return RH_HIP(rh_virtual_reserve(size, alignment, hint, ptr));
}

hipError_t hipMemAddressFree(void *ptr, size_t size) {
    return RH_HIP(rh_virtual_unreserve(ptr, size));
}

// Programs leave the handle type uninitialised, so a stray one is only refused at export.
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
                        const hipMemAllocationProp *properties, unsigned long long flags) {
    rh_device *device;
    rh_backing *made;
    RH_HIP_NEED(handle);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    RH_HIP_TRY(find_device(properties, RH_BAD_DEVICE, &device));
    const hipMemAllocationHandleType types = properties->requestedHandleTypes;
    RH_HIP_TRY(rh_backing_create(device, size, properties->type, types,
                                 types == hipMemHandleTypePosixFileDescriptor, &made));
    *handle = (hipMemGenericAllocationHandle_t)made->handle;
    return RH_HIP(RH_OK);
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle, void *ptr) {
    rh_backing *backing;
    RH_HIP_NEED(handle);
    RH_HIP_TRY(rh_backing_retain_at(ptr, &backing));
    *handle = (hipMemGenericAllocationHandle_t)backing->handle;
    return RH_HIP(RH_OK);
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
    rh_backing *backing;
    RH_HIP_TRY(rh_backing_find(handle, &backing));
    return RH_HIP(rh_backing_release(backing));
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
                                                   hipMemGenericAllocationHandle_t handle) {
    rh_backing *backing;
    RH_HIP_NEED(properties);
    RH_HIP_TRY(rh_backing_find(handle, &backing));
    *properties = (hipMemAllocationProp){
        .type = (hipMemAllocationType)backing->type,
        .requestedHandleTypes = (hipMemAllocationHandleType)backing->handle_types,
        .location = {hipMemLocationTypeDevice, backing->device->ordinal},
    };
    return RH_HIP(RH_OK);
}

hipError_t hipMemMap(void *ptr, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle,
                     unsigned long long flags) {
    rh_backing *backing;
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    if (offset != 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "offset = %zu is not 0", offset));
    RH_HIP_TRY(rh_backing_find(handle, &backing));
    return RH_HIP(rh_virtual_map(ptr, size, backing));
}

hipError_t hipMemUnmap(void *ptr, size_t size) {
    return RH_HIP(rh_virtual_unmap(ptr, size));
}

static rh_status grant(void *range, rh_device *device, rh_access access) {
    const rh_allocation *mapped = range;
    return rh_virtual_set_access(mapped->base, mapped->size, device, access);
}

hipError_t hipMemSetAccess(void *ptr, size_t size, const hipMemAccessDesc *grants, size_t count) {
    if (count == 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "count is 0"));
    return RH_HIP(rh_hip_grant_all(grants, count, RH_BAD_ARGUMENT, grant,
                                   &(rh_allocation){.base = ptr, .size = size}));
}

hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *ptr) {
    rh_device *device;
    rh_access access;
    RH_HIP_NEED(flags);
    RH_HIP_TRY(rh_hip_location_device(location, RH_BAD_ARGUMENT, &device));
    RH_HIP_TRY(rh_virtual_get_access(ptr, device, &access));
    *flags = rh_hip_access_flags(access);
    return RH_HIP(RH_OK);
}
