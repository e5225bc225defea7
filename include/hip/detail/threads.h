// A thread's place in the grid, and how it waits for others: barriers, fences, clocks and sleep.
#pragma once

#include <hip/detail/primitives.h>
#include <hip/detail/qualifiers.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

namespace __rh {
struct coordinates {
    unsigned x, y, z;

    __RH_DEVICE operator dim3() const { return dim3(x, y, z); }
    __RH_DEVICE operator uint3() const { return uint3(x, y, z); }
};
} // namespace __rh

// Never defined: hipcc lowers each read.
extern const __device__ __rh::coordinates threadIdx, blockIdx, blockDim, gridDim;

static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE__;

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

// The device pass has a builtin of this name, which the host pass lacks.
#define __syncthreads __rh_syncthreads

// clang-format off
__RH_DEVICE void __rh_syncthreads() { __rh_barrier(); }
__RH_DEVICE int __syncthreads_count(int vote) { return static_cast<int>(__rh_barrier_count(vote)); }
__RH_DEVICE int __syncthreads_or(int vote) { return __rh_barrier_count(vote) != 0; }
__RH_DEVICE int __syncthreads_and(int vote) { return __rh_barrier_count(!vote) == 0; }

__RH_DEVICE void __threadfence_block() { __rh_fence_block(); }
__RH_DEVICE void __threadfence() { __rh_fence_device(); }
__RH_DEVICE void __threadfence_system() { __rh_fence_system(); }

__RH_DEVICE long long clock64() { return static_cast<long long>(__rh_clock()); }
__RH_DEVICE long long __clock64() { return clock64(); }
__RH_DEVICE long long __clock() { return clock64(); }
__RH_DEVICE long long wall_clock64() { return static_cast<long long>(__rh_wall_clock()); }
__RH_REPLACEABLE __RH_DEVICE void __nanosleep(unsigned nanoseconds) { __rh_sleep(nanoseconds); }

__RH_DEVICE unsigned __smid() { return __rh_multiprocessor(); }
__RH_REPLACEABLE __RH_DEVICE bool __isShared(const void *pointer) { return __rh_is_shared(pointer) != 0; }
// clang-format on
