// The part of NVIDIA's driver API that the back end uses, loaded from libcuda.so.1 at run time.
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

typedef int CUresult;
typedef int CUdevice;
// An unsigned 64-bit integer in the driver's own header, which is passed the same way.
typedef void *CUaddress;
typedef uint64_t CUmemHandle;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
};

enum {
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_BLOCKING_SYNC = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_DEVICE_CPU = -1,
    CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1,
    CU_MEM_ATTACH_GLOBAL = 1,
    CU_MEMHOSTREGISTER_PORTABLE = 1,
    CU_MEMHOSTREGISTER_DEVICEMAP = 2,
    CU_MEMHOSTREGISTER_READ_ONLY = 8,
    CU_MEMORYTYPE_UNIFIED = 4,
    CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
    CU_MEM_ACCESS_FLAGS_PROT_READ = 1,
    CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
    CU_STREAM_WAIT_VALUE_GEQ = 0,
    CU_STREAM_WAIT_VALUE_EQ = 1,
    CU_STREAM_WAIT_VALUE_AND = 2,
    CU_STREAM_WAIT_VALUE_NOR = 3,
    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
};

typedef struct {
    char bytes[64];
} CUipcMemHandle;

typedef struct {
    int type, id;
} CUmemLocation;

typedef struct {
    int type, handle_types;
    CUmemLocation location;
    void *windows_metadata;
    uint8_t flags[8];
} CUmemAllocationProp;

typedef struct {
    CUmemLocation location;
    int flags;
} CUmemAccessDesc;

typedef struct {
    size_t x, y, z, level;
    int memory_type;
    const void *host;
    CUaddress address;
    void *array, *reserved;
    size_t pitch, rows;
} CUcopySide;

typedef struct {
    CUcopySide src, dst;
    size_t width, height, depth;
} CUcopy3D;

// Keep the _v2 suffixes: the bare names are older entry points with 32-bit sizes and addresses.
// clang-format off
#define RH_CUDA_SYMBOLS(X)                                                                        \
    X(cuInit, unsigned)                                                                           \
    X(cuGetErrorString, CUresult, const char **)                                                  \
    X(cuDeviceGetCount, int *)                                                                    \
    X(cuDeviceGet, CUdevice *, int)                                                               \
    X(cuDeviceGetName, char *, int, CUdevice)                                                     \
    X(cuDeviceGetUuid_v2, void *, CUdevice)                                                       \
    X(cuDeviceGetAttribute, int *, int, CUdevice)                                                 \
    X(cuDeviceTotalMem_v2, size_t *, CUdevice)                                                    \
    X(cuDeviceCanAccessPeer, int *, CUdevice, CUdevice)                                           \
    X(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)                                            \
    X(cuDevicePrimaryCtxRelease_v2, CUdevice)                                                     \
    X(cuCtxSetCurrent, CUcontext)                                                                 \
    X(cuCtxEnablePeerAccess, CUcontext, unsigned)                                                 \
    X(cuCtxSetLimit, int, size_t)                                                                 \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                        \
    X(cuMemAlloc_v2, CUaddress *, size_t)                                                         \
    X(cuMemAllocManaged, CUaddress *, size_t, unsigned)                                           \
    X(cuMemAdvise, CUaddress, size_t, int, CUdevice)                                              \
    X(cuMemPrefetchAsync, CUaddress, size_t, CUdevice, CUstream)                                  \
    X(cuMemFree_v2, CUaddress)                                                                    \
    X(cuMemHostRegister_v2, void *, size_t, unsigned)                                             \
    X(cuMemHostUnregister, void *)                                                                \
    X(cuMemHostGetDevicePointer_v2, CUaddress *, void *, unsigned)                                \
    X(cuMemGetAllocationGranularity, size_t *, const CUmemAllocationProp *, int)                  \
    X(cuMemAddressReserve, CUaddress *, size_t, size_t, CUaddress, uint64_t)                      \
    X(cuMemAddressFree, CUaddress, size_t)                                                        \
    X(cuMemCreate, CUmemHandle *, size_t, const CUmemAllocationProp *, uint64_t)                  \
    X(cuMemRelease, CUmemHandle)                                                                  \
    X(cuMemMap, CUaddress, size_t, size_t, CUmemHandle, uint64_t)                                 \
    X(cuMemUnmap, CUaddress, size_t)                                                              \
    X(cuMemSetAccess, CUaddress, size_t, const CUmemAccessDesc *, size_t)                         \
    X(cuMemExportToShareableHandle, void *, CUmemHandle, int, uint64_t)                           \
    X(cuMemImportFromShareableHandle, CUmemHandle *, void *, int)                                 \
    X(cuIpcGetMemHandle, CUipcMemHandle *, CUaddress)                                             \
    X(cuIpcOpenMemHandle_v2, CUaddress *, CUipcMemHandle, unsigned)                               \
    X(cuIpcCloseMemHandle, CUaddress)                                                             \
    X(cuStreamCreateWithPriority, CUstream *, unsigned, int)                                      \
    X(cuStreamDestroy_v2, CUstream)                                                               \
    X(cuStreamSynchronize, CUstream)                                                              \
    X(cuStreamWaitEvent, CUstream, CUevent, unsigned)                                             \
    X(cuStreamWaitValue32_v2, CUstream, CUaddress, uint32_t, unsigned)                            \
    X(cuStreamWaitValue64_v2, CUstream, CUaddress, uint64_t, unsigned)                            \
    X(cuStreamWriteValue32_v2, CUstream, CUaddress, uint32_t, unsigned)                           \
    X(cuStreamWriteValue64_v2, CUstream, CUaddress, uint64_t, unsigned)                           \
    X(cuLaunchHostFunc, CUstream, void (*)(void *), void *)                                       \
    X(cuStreamAddCallback, CUstream, void (*)(CUstream, CUresult, void *), void *, unsigned)      \
    X(cuMemcpyAsync, CUaddress, CUaddress, size_t, CUstream)                                      \
    X(cuMemcpy3DAsync_v2, const CUcopy3D *, CUstream)                                             \
    X(cuMemsetD8Async, CUaddress, unsigned char, size_t, CUstream)                                \
    X(cuMemsetD16Async, CUaddress, unsigned short, size_t, CUstream)                              \
    X(cuMemsetD32Async, CUaddress, unsigned, size_t, CUstream)                                    \
    X(cuMemsetD2D8Async, CUaddress, size_t, unsigned char, size_t, size_t, CUstream)              \
    X(cuMemsetD2D16Async, CUaddress, size_t, unsigned short, size_t, size_t, CUstream)            \
    X(cuMemsetD2D32Async, CUaddress, size_t, unsigned, size_t, size_t, CUstream)                  \
    X(cuEventCreate, CUevent *, unsigned)                                                         \
    X(cuEventDestroy_v2, CUevent)                                                                 \
    X(cuEventRecord, CUevent, CUstream)                                                           \
    X(cuEventQuery, CUevent)                                                                      \
    X(cuEventSynchronize, CUevent)                                                                \
    X(cuEventElapsedTime, float *, CUevent, CUevent)                                              \
    X(cuModuleLoadDataEx, CUmodule *, const void *, unsigned, int *, void **)                     \
    X(cuModuleUnload, CUmodule)                                                                   \
    X(cuModuleGetFunction, CUfunction *, CUmodule, const char *)                                  \
    X(cuModuleGetGlobal_v2, CUaddress *, size_t *, CUmodule, const char *)                        \
    X(cuFuncGetAttribute, int *, int, CUfunction)                                                 \
    X(cuFuncSetAttribute, CUfunction, int, int)                                                   \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, CUfunction, int, size_t)                \
    X(cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
      unsigned, CUstream, void **, void **)                                                       \
    X(cuLaunchCooperativeKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,    \
      unsigned, unsigned, CUstream, void **)
// clang-format on

#define RH_CUDA_FIELD(name, ...) CUresult (*name)(__VA_ARGS__);
typedef struct {
    RH_CUDA_SYMBOLS(RH_CUDA_FIELD)
} rh_cuda_api;

extern rh_cuda_api rh_cuda; // Fixed once rh_cuda_load has succeeded.

// RH_NOT_FOUND when the machine has no such library.
rh_status rh_cuda_load(void);

// The status for a result other than success, with the driver's own text.
rh_status rh_cuda_failure(const char *call, CUresult result) __attribute__((cold));

static inline rh_status rh_cuda_status(const char *call, CUresult result) {
    return result == CUDA_SUCCESS ? RH_OK : rh_cuda_failure(call, result);
}

#define RH_CUDA(call, ...) rh_cuda_status(#call, rh_cuda.call(__VA_ARGS__))
