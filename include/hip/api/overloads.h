// C++ forms of the calls, which take typed pointers, variables and kernels with no cast.
#pragma once

#include <hip/hip_runtime_api.h>

extern "C++" {

namespace rosehip {

template <class T> inline void **untyped(T **ptr) {
    return (void **)ptr;
}

// A kernel's arguments, converted to its parameter types as a call would convert them.
template <class... Params> struct kernel_arguments {
    template <class Launch> static hipError_t pass(Launch launch, Params... values) {
        void *addresses[] = {(void *)__builtin_addressof(values)..., nullptr};
        return launch(addresses);
    }
};

} // namespace rosehip

#ifndef __HIP_DISABLE_CPP_FUNCTIONS__
template <class T> inline hipError_t hipMalloc(T **ptr, size_t size) {
    return hipMalloc(rosehip::untyped(ptr), size);
}

template <class T>
inline hipError_t hipMallocPitch(T **ptr, size_t *pitch, size_t width, size_t height) {
    return hipMallocPitch(rosehip::untyped(ptr), pitch, width, height);
}

template <class T>
inline hipError_t hipHostMalloc(T **ptr, size_t size, unsigned flags = hipHostMallocDefault) {
    return hipHostMalloc(rosehip::untyped(ptr), size, flags);
}

template <class T>
inline hipError_t hipHostAlloc(T **ptr, size_t size, unsigned flags = hipHostAllocDefault) {
    return hipHostAlloc(rosehip::untyped(ptr), size, flags);
}

template <class T>
inline hipError_t hipMallocManaged(T **ptr, size_t size, unsigned flags = hipMemAttachGlobal) {
    return hipMallocManaged(rosehip::untyped(ptr), size, flags);
}
#endif

template <class T> inline hipError_t hipMallocAsync(T **ptr, size_t size, hipStream_t stream) {
    return hipMallocAsync(rosehip::untyped(ptr), size, stream);
}

template <class T>
inline hipError_t hipMallocFromPoolAsync(T **ptr, size_t size, hipMemPool_t pool,
                                         hipStream_t stream) {
    return hipMallocFromPoolAsync(rosehip::untyped(ptr), size, pool, stream);
}

template <class T>
inline hipError_t hipMallocAsync(T **ptr, size_t size, hipMemPool_t pool, hipStream_t stream) {
    return hipMallocFromPoolAsync(ptr, size, pool, stream);
}

template <class T> inline hipError_t hipGetSymbolAddress(void **ptr, const T &symbol) {
    return hipGetSymbolAddress(ptr, (const void *)&symbol);
}

template <class T> inline hipError_t hipGetSymbolSize(size_t *size, const T &symbol) {
    return hipGetSymbolSize(size, (const void *)&symbol);
}

template <class T>
inline hipError_t hipMemcpyToSymbol(const T &symbol, const void *src, size_t size,
                                    size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice) {
    return hipMemcpyToSymbol((const void *)&symbol, src, size, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T &symbol, const void *src, size_t size,
                                         size_t offset, hipMemcpyKind kind,
                                         hipStream_t stream = nullptr) {
    return hipMemcpyToSymbolAsync((const void *)&symbol, src, size, offset, kind, stream);
}

template <class T>
inline hipError_t hipMemcpyFromSymbol(void *dst, const T &symbol, size_t size, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    return hipMemcpyFromSymbol(dst, (const void *)&symbol, size, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void *dst, const T &symbol, size_t size, size_t offset,
                                           hipMemcpyKind kind, hipStream_t stream = nullptr) {
    return hipMemcpyFromSymbolAsync(dst, (const void *)&symbol, size, offset, kind, stream);
}

template <class Kernel>
inline hipError_t hipLaunchCooperativeKernel(Kernel kernel, dim3 grid, dim3 block, void **args,
                                             unsigned sharedBytes, hipStream_t stream) {
    return hipLaunchCooperativeKernel((const void *)kernel, grid, block, args, sharedBytes, stream);
}

template <class... Params, class... Args>
inline hipError_t hipLaunchKernelEx(const hipLaunchConfig_t *config, void (*kernel)(Params...),
                                    Args &&...args) {
    const auto launch = [=](void **addresses) {
        return hipLaunchKernelExC(config, (const void *)kernel, addresses);
    };
    return rosehip::kernel_arguments<Params...>::pass(launch, static_cast<Args &&>(args)...);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel kernel,
                                                               int blockSize, size_t sharedBytes) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, blockSize,
                                                        sharedBytes);
}

template <class Kernel>
inline hipError_t
hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, Kernel kernel, int blockSize,
                                                      size_t sharedBytes, unsigned flags) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                 blockSize, sharedBytes, flags);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, Kernel kernel,
                                                    size_t sharedBytes = 0,
                                                    int blockSizeLimit = 0) {
    return hipOccupancyMaxPotentialBlockSize(gridSize, blockSize, (const void *)kernel, sharedBytes,
                                             blockSizeLimit);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *blockSize,
                                                             Kernel kernel, size_t sharedBytes = 0,
                                                             int blockSizeLimit = 0,
                                                             unsigned = hipOccupancyDefault) {
    return hipOccupancyMaxPotentialBlockSize(gridSize, blockSize, kernel, sharedBytes,
                                             blockSizeLimit);
}

// `sharedBytesOf` gives the dynamic shared memory that a block of a given size needs.
template <class SharedBytes, class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int *gridSize, int *blockSize, Kernel kernel, SharedBytes sharedBytesOf, int blockSizeLimit = 0,
    unsigned flags = hipOccupancyDefault) {
    if (gridSize == nullptr || blockSize == nullptr || (const void *)kernel == nullptr)
        return hipErrorInvalidValue;
    int device = 0, warp = 0, processors = 0;
    hipFuncAttributes attributes = {};
    hipError_t error = hipFuncGetAttributes(&attributes, (const void *)kernel);
    if (error == hipSuccess)
        error = hipGetDevice(&device);
    if (error == hipSuccess)
        error = hipDeviceGetAttribute(&warp, hipDeviceAttributeWarpSize, device);
    if (error == hipSuccess)
        error = hipDeviceGetAttribute(&processors, hipDeviceAttributeMultiprocessorCount, device);

    const int most = attributes.maxThreadsPerBlock;
    int size = blockSizeLimit > 0 && blockSizeLimit < most ? blockSizeLimit : most;
    *gridSize = *blockSize = 0;
    for (; error == hipSuccess && size > 0; size = (size - 1) / warp * warp) {
        int blocks = 0;
        error = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, size,
                                                                      sharedBytesOf(size), flags);
        if (blocks * processors * size > *gridSize * *blockSize) {
            *gridSize = blocks * processors;
            *blockSize = size;
        }
    }
    return error;
}

template <class SharedBytes, class Kernel>
inline hipError_t
hipOccupancyMaxPotentialBlockSizeVariableSMem(int *gridSize, int *blockSize, Kernel kernel,
                                              SharedBytes sharedBytesOf, int blockSizeLimit = 0) {
    return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel,
                                                                  sharedBytesOf, blockSizeLimit);
}

} // extern "C++"
