// Code that is loaded at run time. Declared so that programs build; loading it is not supported.
#pragma once

#include "launch.h"
#include <hip/linker_types.h>

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

typedef struct ihipLinkState_t *hipLinkState_t;
typedef struct ihipLibrary_t *hipLibrary_t;
typedef struct ihipKernel_t *hipKernel_t;

typedef enum hipFunction_attribute {
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    HIP_FUNC_ATTRIBUTE_NUM_REGS = 4,
    HIP_FUNC_ATTRIBUTE_PTX_VERSION = 5,
    HIP_FUNC_ATTRIBUTE_BINARY_VERSION = 6,
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7,
    HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    HIP_FUNC_ATTRIBUTE_MAX = 10
} hipFunction_attribute;

typedef struct hipFunctionLaunchParams_t {
    hipFunction_t function;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    hipStream_t hStream;
    void **kernelParams;
} hipFunctionLaunchParams;

typedef struct HIP_LAUNCH_CONFIG_st {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    hipStream_t hStream;
    hipLaunchAttribute *attrs;
    unsigned numAttrs;
} HIP_LAUNCH_CONFIG;

ROSEHIP_BEGIN_CALLS

hipError_t hipModuleLoad(hipModule_t *module, const char *path);
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned count,
                               hipJitOption *options, void **values);
hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
hipError_t hipModuleGetFunctionCount(unsigned *count, hipModule_t module);
hipError_t hipModuleGetGlobal(hipDeviceptr_t *ptr, size_t *size, hipModule_t module,
                              const char *name);

hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *kernel);
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);
const char *hipKernelNameRef(hipFunction_t function);

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                 unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                                 unsigned sharedBytes, hipStream_t stream, void **args,
                                 void **extra);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                            unsigned gridZ, unsigned blockX, unsigned blockY,
                                            unsigned blockZ, unsigned sharedBytes,
                                            hipStream_t stream, void **args);
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *launches,
                                                       unsigned count, unsigned flags);
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config, hipFunction_t function,
                                void **args, void **extra);
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threadsX, uint32_t threadsY,
                                    uint32_t threadsZ, uint32_t blockX, uint32_t blockY,
                                    uint32_t blockZ, size_t sharedBytes, hipStream_t stream,
                                    void **args, void **extra,
                                    hipEvent_t start ROSEHIP_DEFAULT(NULL),
                                    hipEvent_t stop ROSEHIP_DEFAULT(NULL),
                                    uint32_t flags ROSEHIP_DEFAULT(0));
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threadsX, uint32_t threadsY,
                                    uint32_t threadsZ, uint32_t blockX, uint32_t blockY,
                                    uint32_t blockZ, size_t sharedBytes, hipStream_t stream,
                                    void **args, void **extra,
                                    hipEvent_t start ROSEHIP_DEFAULT(NULL),
                                    hipEvent_t stop ROSEHIP_DEFAULT(NULL));

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int blockSize, size_t sharedBytes);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, hipFunction_t function, int blockSize, size_t sharedBytes, unsigned flags);
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize,
                                                   hipFunction_t function, size_t sharedBytes,
                                                   int blockSizeLimit);
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *blockSize,
                                                            hipFunction_t function,
                                                            size_t sharedBytes, int blockSizeLimit,
                                                            unsigned flags);

hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *image, hipJitOption **jitOptions,
                              void **jitValues, unsigned jitCount, hipLibraryOption **options,
                              void **values, unsigned count);
hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path,
                                  hipJitOption **jitOptions, void **jitValues, unsigned jitCount,
                                  hipLibraryOption **options, void **values, unsigned count);
hipError_t hipLibraryUnload(hipLibrary_t library);
hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t library, const char *name);
hipError_t hipLibraryGetKernelCount(unsigned *count, hipLibrary_t library);

hipError_t hipLinkCreate(unsigned count, hipJitOption *options, void **values,
                         hipLinkState_t *link);
hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType type, void *data, size_t size,
                          const char *name, unsigned count, hipJitOption *options, void **values);
hipError_t hipLinkAddFile(hipLinkState_t link, hipJitInputType type, const char *path,
                          unsigned count, hipJitOption *options, void **values);
hipError_t hipLinkComplete(hipLinkState_t link, void **image, size_t *size);
hipError_t hipLinkDestroy(hipLinkState_t link);

ROSEHIP_END_CALLS
