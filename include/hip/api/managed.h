// Managed memory, which the host and every device reach through one pointer.
#pragma once

#include "handles.h"

#define hipMemAttachGlobal 0x1
#define hipMemAttachHost 0x2
#define hipMemAttachSingle 0x4

typedef enum hipMemoryAdvise {
    hipMemAdviseSetReadMostly = 1,
    hipMemAdviseUnsetReadMostly = 2,
    hipMemAdviseSetPreferredLocation = 3,
    hipMemAdviseUnsetPreferredLocation = 4,
    hipMemAdviseSetAccessedBy = 5,
    hipMemAdviseUnsetAccessedBy = 6,
    hipMemAdviseSetCoarseGrain = 100,
    hipMemAdviseUnsetCoarseGrain = 101
} hipMemoryAdvise;

typedef enum hipMemRangeAttribute {
    hipMemRangeAttributeReadMostly = 1,
    hipMemRangeAttributePreferredLocation = 2,
    hipMemRangeAttributeAccessedBy = 3,
    hipMemRangeAttributeLastPrefetchLocation = 4,
    hipMemRangeAttributeCoherencyMode = 100
} hipMemRangeAttribute;

typedef enum hipMemRangeCoherencyMode {
    hipMemRangeCoherencyModeFineGrain = 0,
    hipMemRangeCoherencyModeCoarseGrain = 1,
    hipMemRangeCoherencyModeIndeterminate = 2
} hipMemRangeCoherencyMode;

ROSEHIP_BEGIN_CALLS

hipError_t hipMallocManaged(void **ptr, size_t size,
                            unsigned flags ROSEHIP_DEFAULT(hipMemAttachGlobal));
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *ptr, size_t size ROSEHIP_DEFAULT(0),
                                   unsigned flags ROSEHIP_DEFAULT(hipMemAttachSingle));

// These cover whole pages. hipCpuDeviceId names the host.
hipError_t hipMemAdvise(const void *ptr, size_t size, hipMemoryAdvise advice, int device);
hipError_t hipMemAdvise_v2(const void *ptr, size_t size, hipMemoryAdvise advice,
                           hipMemLocation location);
hipError_t hipMemPrefetchAsync(const void *ptr, size_t size, int device,
                               hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemPrefetchAsync_v2(const void *ptr, size_t size, hipMemLocation location,
                                  unsigned flags, hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemRangeGetAttribute(void *value, size_t valueSize, hipMemRangeAttribute attribute,
                                   const void *ptr, size_t size);
hipError_t hipMemRangeGetAttributes(void **values, size_t *valueSizes,
                                    hipMemRangeAttribute *attributes, size_t count, const void *ptr,
                                    size_t size);

ROSEHIP_END_CALLS
