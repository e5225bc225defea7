/* The macros of the kernel language. */
#pragma once

#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define __align__(bytes) __attribute__((aligned(bytes)))

#if defined(__HIP__)
/* The second argument counts waves on AMD and blocks on NVIDIA, so neither target can use it. */
#define __launch_bounds__(...) __RH_MOST_THREADS(__VA_ARGS__, )
#define __RH_MOST_THREADS(threads, ...) __attribute__((launch_bounds(threads)))
#endif

#if defined(__HIP__) && !defined(HIP_TEMPLATE_KERNEL_LAUNCH)
/* The second macro lets HIP_KERNEL_NAME hide the commas of a template's arguments. */
#define hipLaunchKernelGGL(kernel, ...) hipLaunchKernelGGLInternal((kernel), __VA_ARGS__)
#define hipLaunchKernelGGLInternal(kernel, grid, block, shared_bytes, stream, ...) \
    do {                                                                           \
        kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);        \
    } while (0)
#endif

/* What a kernel may use. Host code sees 0 for each. */
#if defined(__HIP_DEVICE_COMPILE__)
#define __RH_IN_DEVICE_CODE 1
#else
#define __RH_IN_DEVICE_CODE 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_DOUBLES__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_WARP_VOTE__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_WARP_BALLOT__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_3DGRID__ __RH_IN_DEVICE_CODE
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ 0
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0
