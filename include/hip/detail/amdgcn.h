// The builtins of AMD's compiler for a thread's place, for waiting, and for memory.
#pragma once

#include <hip/detail/atomics.h>
#include <hip/detail/threads.h>

// A scope is "", "agent", "workgroup", "wavefront" or "singlethread", and may end in "one-as".
template <typename... Spaces>
__RH_DEVICE void __builtin_amdgcn_fence(int, const char *scope, Spaces...) {
    if (*scope == 0 || *scope == 'o')
        __rh_fence_system();
    else if (*scope == 'a')
        __rh_fence_device();
    else
        __rh_fence_block();
}

// clang-format off
__RH_DEVICE void __builtin_amdgcn_s_barrier() { __rh_barrier(); }
__RH_DEVICE void __builtin_amdgcn_wave_barrier() { __rh_warp_sync(0); }
// Once a wave's accesses are complete, the rest of its block sees them.
__RH_DEVICE void __builtin_amdgcn_s_waitcnt(int) { __rh_fence_block(); }
// AMD sleeps 64 cycles a step, which is about 32 ns.
__RH_DEVICE void __builtin_amdgcn_s_sleep(int steps) { __rh_sleep(32 * static_cast<unsigned>(steps)); }
__RH_DEVICE unsigned long long __builtin_amdgcn_s_memtime() { return __rh_clock(); }
__RH_DEVICE unsigned long long __builtin_amdgcn_s_memrealtime() { return __rh_wall_clock(); }

// Advice to AMD's scheduler, which changes no result.
__RH_DEVICE void __builtin_amdgcn_s_setprio(short) {}
__RH_DEVICE void __builtin_amdgcn_sched_barrier(int) {}
__RH_DEVICE void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
__RH_DEVICE void __builtin_amdgcn_iglp_opt(int) {}

__RH_DEVICE constexpr unsigned __builtin_amdgcn_wavefrontsize() { return warpSize; }
__RH_DEVICE bool __builtin_amdgcn_is_shared(const void *pointer) { return __isShared(pointer); }

// AMD's grid size counts threads.
#define __RH_AXIS(axis)                                                                           \
    __RH_DEVICE unsigned __builtin_amdgcn_workitem_id_##axis() { return threadIdx.axis; }         \
    __RH_DEVICE unsigned __builtin_amdgcn_workgroup_id_##axis() { return blockIdx.axis; }         \
    __RH_DEVICE unsigned short __builtin_amdgcn_workgroup_size_##axis() { return blockDim.axis; } \
    __RH_DEVICE unsigned __builtin_amdgcn_grid_size_##axis() { return gridDim.axis * blockDim.axis; }
__RH_AXIS(x) __RH_AXIS(y) __RH_AXIS(z)
#undef __RH_AXIS

#define __RH_ATOMIC(name, T, atomic)                                                              \
    __RH_DEVICE T __builtin_amdgcn_##name(T *address, T value) { return atomic(address, value); }
#define __RH_ATOMICS(space)                                                                       \
    __RH_ATOMIC(space##_atomic_fadd_f32, float, atomicAdd)                                        \
    __RH_ATOMIC(space##_atomic_fadd_f64, double, atomicAdd)                                       \
    __RH_ATOMIC(space##_atomic_fmin_f64, double, atomicMin)                                       \
    __RH_ATOMIC(space##_atomic_fmax_f64, double, atomicMax)
__RH_ATOMICS(global) __RH_ATOMICS(flat)
#undef __RH_ATOMICS
#undef __RH_ATOMIC
    // clang-format on
