// The builtins of AMD's compiler that have a meaning on other hardware.
#pragma once

#include <hip/detail/integers.h>
#include <hip/detail/reals.h>
#include <hip/detail/warp.h>

// AMD sleeps 64 cycles a step, which is about 32 ns.
__RH_DEVICE void __builtin_amdgcn_s_sleep(int steps) {
    __rh_sleep(32 * static_cast<unsigned>(steps));
}

// A fence's scope is "", "agent", "workgroup", "wavefront" or "singlethread".
template <typename... Spaces>
__RH_DEVICE void __builtin_amdgcn_fence(int, const char *scope, Spaces...) {
    if (*scope == 0)
        __rh_fence_system();
    else if (*scope == 'a')
        __rh_fence_device();
    else
        __rh_fence_block();
}

// clang-format off
__RH_DEVICE void __builtin_amdgcn_s_barrier() { __rh_barrier(); }
__RH_DEVICE void __builtin_amdgcn_wave_barrier() { __rh_warp_sync(0); }
__RH_DEVICE unsigned long long __builtin_amdgcn_s_memtime() { return __rh_clock(); }
__RH_DEVICE unsigned long long __builtin_amdgcn_s_memrealtime() { return __rh_wall_clock(); }
__RH_DEVICE constexpr unsigned __builtin_amdgcn_wavefrontsize() { return warpSize; }
__RH_DEVICE bool __builtin_amdgcn_is_shared(const void *pointer) { return __isShared(pointer); }

__RH_DEVICE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned sum) {
    return sum + __popcll(mask & __lanemask_lt());
}
__RH_DEVICE unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned sum) {
    return sum + __popcll(mask & __lanemask_lt() >> 32);
}
__RH_DEVICE unsigned __builtin_amdgcn_ballot_w32(bool vote) { return static_cast<unsigned>(__ballot(vote)); }
__RH_DEVICE unsigned long long __builtin_amdgcn_ballot_w64(bool vote) { return __ballot(vote); }
__RH_DEVICE int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
__RH_DEVICE int __builtin_amdgcn_readfirstlane(int value) {
    return __shfl(value, __builtin_ctzll(__activemask()));
}
__RH_DEVICE int __builtin_amdgcn_ds_bpermute(int byte, int value) { return __shfl(value, byte >> 2); }

__RH_DEVICE int __hip_ds_bpermute(int byte, int value) { return __shfl(value, byte >> 2); }
__RH_DEVICE float __hip_ds_bpermutef(int byte, float value) { return __shfl(value, byte >> 2); }
__RH_DEVICE unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned shift) {
    return __funnelshift_r(low, high, shift);
}

__RH_DEVICE float __builtin_amdgcn_rcpf(float x) { return __fdividef(1, x); }
__RH_DEVICE float __builtin_amdgcn_rsqf(float x) { return rsqrtf(x); }
__RH_DEVICE float __builtin_amdgcn_sqrtf(float x) { return sqrtf(x); }
__RH_DEVICE float __builtin_amdgcn_exp2f(float x) { return __exp2f(x); }
__RH_DEVICE float __builtin_amdgcn_logf(float x) { return __log2f(x); }
// clang-format on
