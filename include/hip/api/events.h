// Events: points in a stream that the host or another stream can wait for, and time.
#pragma once

#include "handles.h"

#define hipEventDefault 0x0
#define hipEventBlockingSync 0x1
#define hipEventDisableTiming 0x2
#define hipEventInterprocess 0x4 // Needs hipEventDisableTiming.
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000

#define hipEventRecordDefault 0x0
#define hipEventRecordExternal 0x1
#define hipEventWaitDefault 0x0
#define hipEventWaitExternal 0x1

ROSEHIP_BEGIN_CALLS

hipError_t hipEventCreate(hipEvent_t *event);
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
ROSEHIP_STREAM_CALL(hipEventRecord, hipEvent_t event, hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream ROSEHIP_DEFAULT(NULL),
                                   unsigned flags ROSEHIP_DEFAULT(0));
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop);

ROSEHIP_END_CALLS
