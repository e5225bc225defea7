/* HIP's kernel language and runtime API. Compilers other than hipcc get the API and the types. */
#pragma once

#include <hip/detail/macros.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>

/* Programs written for ROCm count on getting these. */
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if defined(__cplusplus)
#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstring>
#include <thread>
#include <tuple>
#endif

#if defined(__HIP__)
#include <hip/detail/access.h>
#include <hip/detail/amdgcn.h>
#include <hip/detail/amdgcn_lanes.h>
#include <hip/detail/amdgcn_numbers.h>
#include <hip/detail/atomics.h>
#include <hip/detail/integers.h>
#include <hip/detail/ockl.h>
#include <hip/detail/ocml.h>
#include <hip/detail/reals.h>
#include <hip/detail/textures.h>
#include <hip/detail/threads.h>
#include <hip/detail/warp.h>

/* As a function, it needs no HIP_KERNEL_NAME around a template's arguments. The default lets a
   kernel template take its types from the arguments. */
#if defined(HIP_TEMPLATE_KERNEL_LAUNCH)
template <class... Args, class F = void (*)(Args...)>
void hipLaunchKernelGGL(F kernel, dim3 grid, dim3 block, uint32_t sharedBytes, hipStream_t stream,
                        Args... args) {
    kernel<<<grid, block, sharedBytes, stream>>>(args...);
}
#endif
#endif
