// Virtual memory: address ranges and physical memory, obtained apart and then mapped together.
#pragma once

#include "handles.h"

typedef struct hipMemAllocationProp {
    hipMemAllocationType type;
    __extension__ union { // HIP 6 and HIP 7 spell it differently.
        hipMemAllocationHandleType requestedHandleType, requestedHandleTypes;
    };
    hipMemLocation location;
    void *win32HandleMetaData;
    struct {
        unsigned char compressionType, gpuDirectRDMACapable;
        unsigned short usage;
    } allocFlags;
} hipMemAllocationProp;

typedef enum hipMemAllocationGranularity_flags {
    hipMemAllocationGranularityMinimum = 0,
    hipMemAllocationGranularityRecommended = 1
} hipMemAllocationGranularity_flags;

ROSEHIP_BEGIN_CALLS

hipError_t hipMemGetAllocationGranularity(size_t *granularity,
                                          const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags which);
hipError_t hipMemAddressReserve(void **ptr, size_t size, size_t alignment, void *hint,
                                unsigned long long flags);
hipError_t hipMemAddressFree(void *ptr, size_t size);

// The memory lives until its last handle is released and its last mapping is gone.
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
                        const hipMemAllocationProp *properties, unsigned long long flags);
hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle, void *ptr);
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle);
hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
                                                   hipMemGenericAllocationHandle_t handle);

// A new mapping gives no device access until hipMemSetAccess grants it.
hipError_t hipMemMap(void *ptr, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle,
                     unsigned long long flags);
hipError_t hipMemUnmap(void *ptr, size_t size);
hipError_t hipMemSetAccess(void *ptr, size_t size, const hipMemAccessDesc *grants, size_t count);
hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *ptr);

ROSEHIP_END_CALLS
