// Says what a pointer points into.
#include "core/array.h"
#include "core/memory.h"
#include "core/notes.h"
#include "core/registration.h"
#include "hip/convert.h"

#include <string.h>

static rh_status find_live(const void *ptr, rh_status missing, rh_allocation *out) {
    RH_TRY(rh_hip_start());
    *out = rh_memory_find(ptr);
    return rh_allocation_live(out) ? RH_OK : rh_fail(missing, "%p is in no allocation", ptr);
}

static bool is_on_host(const rh_allocation *allocation) {
    return allocation->kind != RH_MEM_DEVICE;
}

hipError_t hipHostGetDevicePointer(void **devicePtr, void *hostPtr, unsigned flags) {
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(devicePtr);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    return RH_HIP(rh_host_device_pointer(hostPtr, devicePtr));
}

hipError_t hipHostGetFlags(unsigned *flags, void *ptr) {
    rh_allocation allocation;
    RH_HIP_TRY(find_live(ptr, RH_BAD_ARGUMENT, &allocation));
    RH_HIP_NEED(flags);
    if (allocation.kind != RH_MEM_PINNED)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "%p is not from hipHostMalloc", ptr));
    *flags = allocation.flags;
    return RH_HIP(RH_OK);
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t ptr) {
    rh_allocation allocation;
    RH_HIP_TRY(find_live(ptr, RH_NOT_FOUND, &allocation));
    if (base != NULL)
        *base = allocation.base;
    if (size != NULL)
        *size = allocation.size;
    return RH_HIP(RH_OK);
}

hipError_t hipMemPtrGetInfo(void *ptr, size_t *size) {
    rh_allocation allocation = {0};
    RH_HIP_NEED(size);
    if (ptr != NULL) // An allocation of 0 bytes.
        RH_HIP_TRY(find_live(ptr, RH_BAD_ARGUMENT, &allocation));
    *size = allocation.size;
    return RH_HIP(RH_OK);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr) {
    static const hipMemoryType types[] = {
        [RH_MEM_PINNED] = hipMemoryTypeHost,
        [RH_MEM_REGISTERED] = hipMemoryTypeHost,
        [RH_MEM_MANAGED] = hipMemoryTypeManaged,
        [RH_MEM_DEVICE] = hipMemoryTypeDevice,
    };
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(attributes);
    const rh_allocation allocation = rh_memory_find(ptr);
    *attributes = (hipPointerAttribute_t){.device = hipInvalidDeviceId};
    if (rh_allocation_live(&allocation))
        *attributes = (hipPointerAttribute_t){
            .type = types[allocation.kind],
            .device = allocation.device,
            .devicePointer = (void *)ptr,
            .hostPointer = is_on_host(&allocation) ? (void *)ptr : NULL,
            .isManaged = allocation.kind == RH_MEM_MANAGED,
            .allocationFlags = allocation.flags,
        };
    return RH_HIP(RH_OK);
}

// The bytes that ROCm writes for each attribute. Those at 0 it does not support.
static const uint8_t attribute_bytes[HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE + 1] = {
    [HIP_POINTER_ATTRIBUTE_MEMORY_TYPE] = sizeof(hipMemoryType),
    [HIP_POINTER_ATTRIBUTE_DEVICE_POINTER] = sizeof(void *),
    [HIP_POINTER_ATTRIBUTE_HOST_POINTER] = sizeof(void *),
    [HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS] = sizeof(bool),
    [HIP_POINTER_ATTRIBUTE_BUFFER_ID] = sizeof(uint32_t),
    [HIP_POINTER_ATTRIBUTE_IS_MANAGED] = sizeof(bool),
    [HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL] = sizeof(int),
    [HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR] = sizeof(void *),
    [HIP_POINTER_ATTRIBUTE_RANGE_SIZE] = sizeof(uint32_t),
    [HIP_POINTER_ATTRIBUTE_MAPPED] = sizeof(bool),
    [HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS] = sizeof(uint32_t),
};

#define GOLDEN_RATIO_32 0x9E3779B9U

// An id's high half tells its series apart, and its low half counts within the series. Spreading
// the series over the 32 bits keeps them far apart.
static uint32_t narrow_id(uint64_t id) {
    return (uint32_t)id + (uint32_t)(id >> 32) * GOLDEN_RATIO_32;
}

static uint64_t attribute_value(const rh_allocation *allocation, hipPointer_attribute attribute,
                                const void *ptr) {
    switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return is_on_host(allocation) ? hipMemoryTypeHost : hipMemoryTypeDevice;
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return (uintptr_t)ptr;
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
        return is_on_host(allocation) ? (uintptr_t)ptr : 0;
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return rh_notes_always_block(allocation);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
        return narrow_id(allocation->id);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
        return allocation->kind == RH_MEM_MANAGED;
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return (uint64_t)allocation->device;
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return (uintptr_t)allocation->base;
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
        return allocation->size;
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return allocation->flags;
    default:
        return true; // It is mapped.
    }
}

static rh_status check_attribute(hipPointer_attribute attribute) {
    if (attribute < HIP_POINTER_ATTRIBUTE_CONTEXT || attribute >= sizeof attribute_bytes)
        return rh_hip_bad_choice("attribute", (int)attribute);
    if (attribute_bytes[attribute] == 0)
        return rh_fail(RH_NOT_SUPPORTED, "attribute %d is not supported", (int)attribute);
    return RH_OK;
}

// Writes a value even when it fails: what ROCm gives for memory that it does not know.
static rh_status get_attribute(void *value, hipPointer_attribute attribute, const void *ptr) {
    RH_TRY(check_attribute(attribute));
    rh_allocation allocation;
    rh_array *array;
    int64_t answer = attribute == HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL ? hipInvalidDeviceId : 0;
    rh_status status = find_live(ptr, RH_BAD_ARGUMENT, &allocation);
    if (status == RH_OK) {
        answer = (int64_t)attribute_value(&allocation, attribute, ptr);
        if (attribute == HIP_POINTER_ATTRIBUTE_HOST_POINTER && answer == 0)
            status = rh_fail(RH_BAD_ARGUMENT, "%p is device memory", ptr);
    } else if (attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE &&
               rh_array_find(ptr, &array) == RH_OK) {
        answer = hipMemoryTypeArray;
        status = RH_OK;
    }
    memcpy(value, &answer, attribute_bytes[attribute]);
    return status;
}

hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute, hipDeviceptr_t ptr) {
    RH_HIP_NEED(value);
    RH_HIP_NEED(ptr);
    return RH_HIP(get_attribute(value, attribute, ptr));
}

// As on ROCm, no attribute fails this call: unknown memory gets default values, and the value of an
// attribute that is not supported stays as it was.
hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes,
                                      void **values, hipDeviceptr_t ptr) {
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(attributes);
    RH_HIP_NEED(values);
    RH_HIP_NEED(ptr);
    if (count == 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "count is 0"));
    for (unsigned i = 0; i < count; i++) {
        RH_HIP_NEED(values[i]);
        get_attribute(values[i], attributes[i], ptr);
    }
    return RH_HIP(RH_OK);
}

hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t ptr) {
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(value);
    RH_HIP_NEED(ptr);
    if (attribute != HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS)
        return RH_HIP(rh_hip_bad_choice("attribute", (int)attribute));
    const unsigned blocks = *(const unsigned *)value;
    RH_HIP_TRY(rh_hip_check_choice("*value", blocks, 1));
    const rh_allocation allocation = rh_memory_find(ptr);
    if (!rh_allocation_live(&allocation))
        return RH_HIP_FAIL(hipErrorInvalidDevicePointer, "%p is in no allocation", ptr);
    return RH_HIP(rh_notes_write(&allocation, allocation.base, allocation.size,
                                 RH_NOTE_ALWAYS_BLOCK, 1, blocks));
}
