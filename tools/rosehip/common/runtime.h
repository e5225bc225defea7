// The runtime under test, behind one table of functions. It is a libamdhip64 or NVIDIA's
// runtime, loaded by name, so that a process holds one of them and nothing of the other.
#pragma once

#include <hip/hip_runtime_api.h>
#include <stdbool.h>

#include "base/status.h"

// Each row is a HIP call without its prefix, and its CUDA twin, if that is exact. Twins take the
// same arguments, and every structure and constant that the tool passes has the same layout and
// value in both.
#define RUNTIME_CALLS(X)                                            \
    X(GetErrorString, "cudaGetErrorString")                         \
    X(RuntimeGetVersion, "cudaRuntimeGetVersion")                   \
    X(DriverGetVersion, "cudaDriverGetVersion")                     \
    X(GetDeviceCount, "cudaGetDeviceCount")                         \
    X(SetDevice, "cudaSetDevice")                                   \
    X(DeviceGetAttribute, "")                                       \
    X(DeviceGetName, "cuDeviceGetName")                             \
    X(DeviceGetUuid, "cuDeviceGetUuid_v2")                          \
    X(DeviceGetPCIBusId, "cudaDeviceGetPCIBusId")                   \
    X(DeviceGetByPCIBusId, "cudaDeviceGetByPCIBusId")               \
    X(DeviceCanAccessPeer, "cudaDeviceCanAccessPeer")               \
    X(DeviceEnablePeerAccess, "cudaDeviceEnablePeerAccess")         \
    X(DeviceSynchronize, "cudaDeviceSynchronize")                   \
    X(MemGetInfo, "cudaMemGetInfo")                                 \
    X(PointerGetAttributes, "cudaPointerGetAttributes")             \
    X(Malloc, "cudaMalloc")                                         \
    X(MallocManaged, "cudaMallocManaged")                           \
    X(MallocPitch, "cudaMallocPitch")                               \
    X(Malloc3D, "cudaMalloc3D")                                     \
    X(MallocArray, "cudaMallocArray")                               \
    X(FreeArray, "cudaFreeArray")                                   \
    X(Free, "cudaFree")                                             \
    X(MallocAsync, "cudaMallocAsync")                               \
    X(MallocFromPoolAsync, "cudaMallocFromPoolAsync")               \
    X(MemPoolCreate, "cudaMemPoolCreate")                           \
    X(MemPoolDestroy, "cudaMemPoolDestroy")                         \
    X(FreeAsync, "cudaFreeAsync")                                   \
    X(HostMalloc, "cudaHostAlloc")                                  \
    X(HostFree, "cudaFreeHost")                                     \
    X(HostRegister, "cudaHostRegister")                             \
    X(HostUnregister, "cudaHostUnregister")                         \
    X(Memcpy, "cudaMemcpy")                                         \
    X(MemcpyAsync, "cudaMemcpyAsync")                               \
    X(MemcpyAsync_spt, "cudaMemcpyAsync_ptsz")                      \
    X(MemcpyHtoDAsync, "cuMemcpyHtoDAsync_v2")                      \
    X(MemcpyPeerAsync, "cudaMemcpyPeerAsync")                       \
    X(MemcpyToSymbolAsync, "")                                      \
    X(MemcpyFromSymbolAsync, "")                                    \
    X(Memcpy2D, "cudaMemcpy2D")                                     \
    X(Memcpy3D, "cudaMemcpy3D")                                     \
    X(Memcpy2DToArrayAsync, "cudaMemcpy2DToArrayAsync")             \
    X(Memcpy2DFromArrayAsync, "cudaMemcpy2DFromArrayAsync")         \
    X(MemcpyBatchAsync, "")                                         \
    X(Memcpy3DBatchAsync, "")                                       \
    X(MemPrefetchAsync_v2, "cudaMemPrefetchAsync_v2")               \
    X(MemsetAsync, "cudaMemsetAsync")                               \
    X(Memset2DAsync, "cudaMemset2DAsync")                           \
    X(Memset3DAsync, "cudaMemset3DAsync")                           \
    X(MemsetD32Async, "cuMemsetD32Async")                           \
    X(StreamCreate, "cudaStreamCreate")                             \
    X(StreamDestroy, "cudaStreamDestroy")                           \
    X(StreamSynchronize, "cudaStreamSynchronize")                   \
    X(EventCreate, "cudaEventCreate")                               \
    X(EventDestroy, "cudaEventDestroy")                             \
    X(EventRecord, "cudaEventRecord")                               \
    X(EventSynchronize, "cudaEventSynchronize")                     \
    X(EventElapsedTime, "cudaEventElapsedTime")                     \
    X(LaunchKernel, "cudaLaunchKernel")                             \
    X(MemGetAllocationGranularity, "cuMemGetAllocationGranularity") \
    X(MemAddressReserve, "cuMemAddressReserve")                     \
    X(MemAddressFree, "cuMemAddressFree")                           \
    X(MemCreate, "cuMemCreate")                                     \
    X(MemRelease, "cuMemRelease")                                   \
    X(MemMap, "cuMemMap")                                           \
    X(MemUnmap, "cuMemUnmap")                                       \
    X(MemSetAccess, "cuMemSetAccess")

#define AS_FIELD(name, twin) __typeof__(hip##name) *(name);
typedef struct {
    bool is_cuda;
    bool is_rosehip;
    bool is_libc;     // It has no devices to ask about.
    const char *path; // The file that was loaded.
    RUNTIME_CALLS(AS_FIELD)
} runtime_table;
#undef AS_FIELD

// Fixed once runtime_open has returned. A call that the library lacks is NULL.
extern runtime_table runtime;

#define RUNTIME_OWN ""
#define RUNTIME_CUDA "cuda"
#define RUNTIME_LIBC "libc"

// Loads one of those, or the libamdhip64 at a path. It does not start it.
rh_status runtime_open(const char *library);

// Finds a function that is not in the table.
rh_status runtime_find(void *library, const char *symbol, void *function_out);

// Gives RH_NOT_SUPPORTED for what the runtime does not offer, and RH_DRIVER_ERROR otherwise.
rh_status runtime_fail(hipError_t error, const char *call) __attribute__((cold));

static inline rh_status runtime_status(hipError_t error, const char *call) {
    return error == hipSuccess ? RH_OK : runtime_fail(error, call);
}

// As in CALL(Malloc, (&block, size)).
#define CALL(name, arguments)                                                            \
    runtime_status(runtime.name != NULL ? runtime.name arguments : hipErrorNotSupported, \
                   "hip" #name)
#define TRY_CALL(name, arguments) RH_TRY(CALL(name, arguments))
