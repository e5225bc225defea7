// The macros that every HIP header relies on: the platform, and where a function or variable lives.
#pragma once

// The ABI is AMD's on every target, so programs must take their AMD paths.
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

// A host compiler sees these as nothing, so that shared headers can use them freely.
#ifdef __HIP__
#define ROSEHIP_SPACE(name) __attribute__((name))
#else
#define ROSEHIP_SPACE(name)
#endif
#ifndef __host__
#define __host__ ROSEHIP_SPACE(host)
#define __device__ ROSEHIP_SPACE(device)
#define __global__ ROSEHIP_SPACE(global)
#define __shared__ ROSEHIP_SPACE(shared)
#define __constant__ ROSEHIP_SPACE(constant)
#endif
#ifndef __managed__
#define __managed__ ROSEHIP_SPACE(managed)
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ ROSEHIP_SPACE(always_inline)
#endif
// In HIP source it is a keyword of clang's.
#if !defined(__HIP__) && !defined(__noinline__)
#define __noinline__
#endif

#define HIP_PUBLIC_API __attribute__((visibility("default")))
#define HIP_DEPRECATED(advice) __attribute__((deprecated(advice)))

// clang-format off
#ifdef __cplusplus
#define ROSEHIP_BEGIN_CALLS extern "C" { _Pragma("GCC visibility push(default)")
#define ROSEHIP_END_CALLS _Pragma("GCC visibility pop") }
#define ROSEHIP_DEFAULT(value) = value
#else
#define ROSEHIP_BEGIN_CALLS _Pragma("GCC visibility push(default)")
#define ROSEHIP_END_CALLS _Pragma("GCC visibility pop")
#define ROSEHIP_DEFAULT(value)
#endif
// clang-format on

// Declares a call together with its _spt twin (see api/per_thread.h).
#define ROSEHIP_STREAM_CALL(name, ...) \
    hipError_t name(__VA_ARGS__);      \
    hipError_t name##_spt(__VA_ARGS__)
