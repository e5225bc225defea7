// Launching the kernels that were compiled into the program, and asking about them.
#pragma once

#include "devices.h"
#include "launch_attributes.h"

#define hipOccupancyDefault 0x0
#define hipOccupancyDisableCachingOverride 0x1
#define hipCooperativeLaunchMultiDeviceNoPreSync 0x1
#define hipCooperativeLaunchMultiDeviceNoPostSync 0x2
#define hipExtAnyOrderLaunch 0x1

typedef struct hipFuncAttributes {
    int binaryVersion, cacheModeCA;
    size_t constSizeBytes, localSizeBytes;
    int maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs, preferredShmemCarveout, ptxVersion;
    size_t sharedSizeBytes;
} hipFuncAttributes;

typedef enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize = 8,
    hipFuncAttributePreferredSharedMemoryCarveout = 9,
    hipFuncAttributeMax = 10
} hipFuncAttribute;

typedef struct hipLaunchParams_t {
    void *func;
    dim3 gridDim, blockDim;
    void **args;
    size_t sharedMem;
    hipStream_t stream;
} hipLaunchParams;

typedef struct hipLaunchConfig_st {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    hipStream_t stream;
    hipLaunchAttribute *attrs;
    unsigned numAttrs;
} hipLaunchConfig_t;

ROSEHIP_BEGIN_CALLS

// `kernel` is the host's address of a __global__ function; `args` points at each argument.
ROSEHIP_STREAM_CALL(hipLaunchKernel, const void *kernel, dim3 grid, dim3 block, void **args,
                    size_t sharedBytes ROSEHIP_DEFAULT(0),
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *kernel, void **args);
hipError_t hipExtLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                              size_t sharedBytes, hipStream_t stream, hipEvent_t start,
                              hipEvent_t stop, int flags);
// All blocks run at once, so they can wait for each other.
ROSEHIP_STREAM_CALL(hipLaunchCooperativeKernel, const void *kernel, dim3 grid, dim3 block,
                    void **args, unsigned sharedBytes, hipStream_t stream);
hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *launches, int count,
                                                 unsigned flags);
hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *launches, int count, unsigned flags);

// What the compiler makes of <<<...>>>.
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes ROSEHIP_DEFAULT(0),
                                      hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                     hipStream_t *stream);
// What older compilers made of it.
hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t sharedBytes ROSEHIP_DEFAULT(0),
                            hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipSetupArgument(const void *argument, size_t size, size_t offset);
hipError_t hipLaunchByPtr(const void *kernel);

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value);
hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t config);
hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig config);
const char *hipKernelNameRefByPtr(const void *kernel, hipStream_t stream);

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                        int blockSize, size_t sharedBytes);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *kernel, int blockSize, size_t sharedBytes,
    unsigned flags ROSEHIP_DEFAULT(hipOccupancyDefault));
// A `blockSizeLimit` of 0 sets no limit.
hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, const void *kernel,
                                             size_t sharedBytes, int blockSizeLimit);

ROSEHIP_END_CALLS
