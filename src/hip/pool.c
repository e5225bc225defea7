// Memory pools and stream-ordered allocation.
#include "core/pool.h"
#include "base/util.h"
#include "hip/convert.h"
#include "hip/observed.h"

static rh_status find_stream(hipStream_t stream, rh_stream **out) {
    return rh_hip_recode(rh_stream_find(stream, out), RH_STREAM_DESTROYED, RH_BAD_HANDLE);
}

hipError_t hipMallocAsync(void **ptr, size_t size, hipStream_t stream) {
    rh_stream *queue;
    rh_pool *pool;
    RH_HIP_NEED(ptr);
    *ptr = NULL;
    RH_HIP_TRY(find_stream(stream, &queue));
    RH_HIP_TRY(rh_pool_current(queue->device, &pool));
    return RH_HIP(rh_observed_pool_alloc(pool, queue, size, ptr));
}

hipError_t hipMallocFromPoolAsync(void **ptr, size_t size, hipMemPool_t pool, hipStream_t stream) {
    rh_stream *queue;
    rh_pool *found;
    RH_HIP_NEED(ptr);
    *ptr = NULL;
    RH_HIP_TRY(find_stream(stream, &queue));
    RH_HIP_TRY(rh_pool_find(pool, &found));
    return RH_HIP(rh_observed_pool_alloc(found, queue, size, ptr));
}

hipError_t hipFreeAsync(void *ptr, hipStream_t stream) {
    rh_stream *queue;
    RH_HIP_TRY(find_stream(stream, &queue));
    return RH_HIP(rh_observed_pool_free(queue, ptr));
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
    rh_device *owner;
    rh_pool *found;
    RH_HIP_NEED(pool);
    RH_HIP_TRY(rh_device_get(device, &owner));
    RH_HIP_TRY(rh_pool_default(owner, &found));
    *pool = (hipMemPool_t)found->handle;
    return RH_HIP(RH_OK);
}

static rh_status find_owner(int device, rh_device **out) {
    return rh_hip_recode(rh_device_get(device, out), RH_BAD_DEVICE, RH_BAD_ARGUMENT);
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device) {
    rh_device *owner;
    rh_pool *found;
    RH_HIP_NEED(pool);
    RH_HIP_TRY(find_owner(device, &owner));
    RH_HIP_TRY(rh_pool_current(owner, &found));
    *pool = (hipMemPool_t)found->handle;
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
    rh_device *owner;
    rh_pool *found;
    RH_HIP_TRY(find_owner(device, &owner));
    RH_HIP_TRY(rh_pool_find(pool, &found));
    return RH_HIP(rh_pool_select(owner, found));
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
    rh_device *device;
    rh_pool *made;
    RH_HIP_NEED(pool);
    RH_HIP_NEED(properties);
    if (properties->allocType != hipMemAllocationTypePinned)
        return RH_HIP(rh_hip_bad_choice("allocType", (int)properties->allocType));
    RH_HIP_TRY(rh_hip_location_device(&properties->location, RH_BAD_ARGUMENT, &device));
    RH_HIP_TRY(rh_pool_create(device, properties->maxSize, properties->handleTypes, &made));
    *pool = (hipMemPool_t)made->handle;
    return RH_HIP(RH_OK);
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
    rh_pool *found;
    RH_HIP_TRY(rh_pool_find(pool, &found));
    return RH_HIP(rh_pool_destroy(found));
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytesToKeep) {
    rh_pool *found;
    RH_HIP_TRY(rh_pool_find(pool, &found));
    rh_pool_trim(found, bytesToKeep);
    return RH_HIP(RH_OK);
}

static const rh_pool_attribute attributes[] = {
    [hipMemPoolReuseFollowEventDependencies] = RH_POOL_FOLLOW_EVENTS,
    [hipMemPoolReuseAllowOpportunistic] = RH_POOL_OPPORTUNISTIC,
    [hipMemPoolReuseAllowInternalDependencies] = RH_POOL_INTERNAL_DEPENDENCIES,
    [hipMemPoolAttrReleaseThreshold] = RH_POOL_RELEASE_THRESHOLD,
    [hipMemPoolAttrReservedMemCurrent] = RH_POOL_RESERVED,
    [hipMemPoolAttrReservedMemHigh] = RH_POOL_RESERVED_HIGH,
    [hipMemPoolAttrUsedMemCurrent] = RH_POOL_USED,
    [hipMemPoolAttrUsedMemHigh] = RH_POOL_USED_HIGH,
};

static bool is_switch(hipMemPoolAttr attribute) {
    return attribute < hipMemPoolAttrReleaseThreshold;
}

static rh_status find_attribute(hipMemPool_t pool, hipMemPoolAttr attribute, const void *value,
                                rh_pool **out) {
    RH_TRY(rh_pool_find(pool, out));
    RH_NEED(value);
    if (attribute == 0 || attribute >= RH_COUNT(attributes))
        return rh_hip_bad_choice("attribute", (int)attribute);
    return RH_OK;
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
    rh_pool *found;
    RH_HIP_TRY(find_attribute(pool, attribute, value, &found));
    const uint64_t answer = rh_pool_get(found, attributes[attribute]);
    if (is_switch(attribute))
        *(unsigned *)value = (unsigned)answer;
    else
        *(uint64_t *)value = answer;
    return RH_HIP(RH_OK);
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
    rh_pool *found;
    RH_HIP_TRY(find_attribute(pool, attribute, value, &found));
    const uint64_t wanted = is_switch(attribute) ? *(unsigned *)value : *(uint64_t *)value;
    return RH_HIP(rh_pool_set(found, attributes[attribute], wanted));
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool,
                               hipMemLocation *location) {
    rh_pool *found;
    rh_device *device;
    RH_HIP_NEED(flags);
    RH_HIP_TRY(rh_pool_find(pool, &found));
    RH_HIP_TRY(rh_hip_location_device(location, RH_BAD_ARGUMENT, &device));
    *flags = rh_hip_access_flags(rh_pool_access(found, device));
    return RH_HIP(RH_OK);
}

static rh_status grant(void *pool, rh_device *device, rh_access access) {
    return rh_pool_set_access(pool, device, access);
}

hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *grants, size_t count) {
    rh_pool *found;
    int devices;
    RH_HIP_TRY(rh_device_count(&devices));
    RH_HIP_TRY(rh_pool_find(pool, &found));
    RH_HIP_NEED(grants);
    if (count > (size_t)devices)
        return RH_HIP(
            rh_fail(RH_BAD_DEVICE, "count = %zu, but there are %d devices", count, devices));
    return RH_HIP(rh_hip_grant_all(grants, count, RH_BAD_DEVICE, grant, found));
}
