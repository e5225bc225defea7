// Streams: queues of work that run in order, apart from the host.
#pragma once

#include "handles.h"
#include "launch_attributes.h"

// The null stream and a default stream wait for each other's earlier work; a non-blocking stream
// takes no part in that.
#define hipStreamDefault 0x0
#define hipStreamNonBlocking 0x1

#define hipStreamLegacy ((hipStream_t)1)    // The null stream.
#define hipStreamPerThread ((hipStream_t)2) // A default stream of the calling thread's own.

// How a wait compares the word in memory, once masked, with its value.
#define hipStreamWaitValueGte 0x0
#define hipStreamWaitValueEq 0x1
#define hipStreamWaitValueAnd 0x2
#define hipStreamWaitValueNor 0x3

typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *userData);

typedef enum hipStreamBatchMemOpType {
    hipStreamMemOpWaitValue32 = 1,
    hipStreamMemOpWriteValue32 = 2,
    hipStreamMemOpFlushRemoteWrites = 3,
    hipStreamMemOpWaitValue64 = 4,
    hipStreamMemOpWriteValue64 = 5,
    hipStreamMemOpBarrier = 6
} hipStreamBatchMemOpType;

typedef union hipStreamBatchMemOpParams_union {
    hipStreamBatchMemOpType operation;
    struct hipStreamMemOpValueParams_t {
        hipStreamBatchMemOpType operation;
        hipDeviceptr_t address;
        __extension__ union {
            uint32_t value;
            uint64_t value64;
        };
        unsigned flags;
        hipDeviceptr_t alias;
    } waitValue, writeValue;
    struct hipStreamMemOpFenceParams_t {
        hipStreamBatchMemOpType operation;
        unsigned flags;
    } flushRemoteWrites, memoryBarrier;
    uint64_t pad[6];
} hipStreamBatchMemOpParams;

ROSEHIP_BEGIN_CALLS

hipError_t hipStreamCreate(hipStream_t *stream);
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
// A lower number is more urgent. One outside the device's range is clamped to it.
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority);
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask);
hipError_t hipStreamDestroy(hipStream_t stream);

ROSEHIP_STREAM_CALL(hipStreamQuery, hipStream_t stream);
ROSEHIP_STREAM_CALL(hipStreamSynchronize, hipStream_t stream);
ROSEHIP_STREAM_CALL(hipStreamWaitEvent, hipStream_t stream, hipEvent_t event,
                    unsigned flags ROSEHIP_DEFAULT(0));

ROSEHIP_STREAM_CALL(hipStreamGetFlags, hipStream_t stream, unsigned *flags);
ROSEHIP_STREAM_CALL(hipStreamGetPriority, hipStream_t stream, int *priority);
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long *id);
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device);
int hipGetStreamDeviceId(hipStream_t stream);
hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask);
hipError_t hipStreamGetAttribute(hipStream_t stream, hipStreamAttrID id, hipStreamAttrValue *value);
hipError_t hipStreamSetAttribute(hipStream_t stream, hipStreamAttrID id,
                                 const hipStreamAttrValue *value);
hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src);

// The function runs on another thread, and holds up the stream's later work until it returns.
ROSEHIP_STREAM_CALL(hipLaunchHostFunc, hipStream_t stream, hipHostFn_t function, void *userData);
ROSEHIP_STREAM_CALL(hipStreamAddCallback, hipStream_t stream, hipStreamCallback_t callback,
                    void *userData, unsigned flags);

hipError_t hipStreamWaitValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned flags,
                                uint32_t mask ROSEHIP_DEFAULT(UINT32_MAX));
hipError_t hipStreamWaitValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned flags,
                                uint64_t mask ROSEHIP_DEFAULT(UINT64_MAX));
hipError_t hipStreamWriteValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned flags);
hipError_t hipStreamWriteValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned flags);
hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count,
                               hipStreamBatchMemOpParams *operations, unsigned flags);

ROSEHIP_END_CALLS
