// The few HIP names that the benchmarks use, in CUDA's terms, so that nvcc builds the same source.
#pragma once

#include <cuda_runtime.h>

#define hipDeviceProp_t cudaDeviceProp
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipError_t cudaError_t
#define hipFree cudaFree
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipMalloc cudaMalloc
#define hipMemcpy cudaMemcpy
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemsetAsync cudaMemsetAsync
#define hipSuccess cudaSuccess

#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)

// As a port to CUDA would write them: all lanes take part, and the warp's size is a constant.
#define __shfl_down(value, step) __shfl_down_sync(0xFFFFFFFF, value, step)
#define __shfl_xor(value, bits) __shfl_xor_sync(0xFFFFFFFF, value, bits)
#define warpSize 32
