// AMD's extended launch, which records an event on each side of its kernel.
#pragma once

#include "hip_runtime.h"

#ifdef __cplusplus
template <class... Params, class... Args>
inline void hipExtLaunchKernelGGL(void (*kernel)(Params...), const dim3 &grid, const dim3 &block,
                                  uint32_t sharedBytes, hipStream_t stream, hipEvent_t start,
                                  hipEvent_t stop, uint32_t flags, Args... args) {
    const auto launch = [&](void **addresses) {
        return hipExtLaunchKernel((const void *)kernel, grid, block, addresses, sharedBytes, stream,
                                  start, stop, (int)flags);
    };
    rosehip::kernel_arguments<Params...>::pass(launch, args...);
}
#endif
