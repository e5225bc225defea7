// AMD's extended launch, which records an event on each side of its kernel.
#pragma once

#include "hip_runtime.h"

#ifdef __cplusplus
namespace rosehip {
template <class... Params> kernel_arguments<Params...> arguments_of(void (*kernel)(Params...));
}

// The default lets a kernel template take its types from the arguments.
template <class... Args, class Kernel = void (*)(Args...)>
inline void hipExtLaunchKernelGGL(Kernel kernel, const dim3 &grid, const dim3 &block,
                                  uint32_t sharedBytes, hipStream_t stream, hipEvent_t start,
                                  hipEvent_t stop, uint32_t flags, Args... args) {
    const auto launch = [&](void **addresses) {
        return hipExtLaunchKernel((const void *)kernel, grid, block, addresses, sharedBytes, stream,
                                  start, stop, (int)flags);
    };
    decltype(rosehip::arguments_of(kernel))::pass(launch, args...);
}
#endif
