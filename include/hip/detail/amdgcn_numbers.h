// The builtins of AMD's compiler that compute within one thread.
#pragma once

#include <hip/detail/integers.h>
#include <hip/detail/reals.h>

// A selector's byte picks a byte (0 to 7), the sign of a 16-bit field (8 to 11), 0 (12) or 255.
__RH_DEVICE unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors) {
    const unsigned long long bytes = __rh::join_words(low, high);
    unsigned result = 0;
#pragma unroll
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const unsigned pick = selectors >> shift & 0xFF;
        const bool ones = pick < 12 ? (bytes >> (16 * (pick % 4) + 15) & 1) != 0 : pick > 12;
        result |= (pick < 8 ? bytes >> 8 * pick & 0xFF : ones ? 0xFF : 0) << shift;
    }
    return result;
}

// clang-format off
__RH_DEVICE unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned bits) {
    return __funnelshift_r(low, high, bits);
}
__RH_DEVICE unsigned __builtin_amdgcn_alignbyte(unsigned high, unsigned low, unsigned bytes) {
    return __funnelshift_r(low, high, 8 * bytes);
}
__RH_DEVICE unsigned __builtin_amdgcn_ubfe(unsigned value, unsigned offset, unsigned count) {
    return __bitextract_u32(value, offset, count);
}
__RH_DEVICE unsigned __builtin_amdgcn_sbfe(unsigned value, unsigned offset, unsigned count) {
    return static_cast<unsigned>(__rh::field_of(value, offset % 32, count % 32, true));
}

#define __RH_DOT(name, T, bits)                                                                   \
    __RH_DEVICE T __builtin_amdgcn_##name(T a, T b, T sum, bool saturate) {                       \
        return __rh::dot_fields<bits>(a, b, sum, saturate);                                       \
    }
__RH_DOT(sdot4, int, 8) __RH_DOT(udot4, unsigned, 8) __RH_DOT(sdot8, int, 4) __RH_DOT(udot8, unsigned, 4)
#undef __RH_DOT
__RH_DEVICE int __builtin_amdgcn_sudot4(bool a_signed, int a, bool b_signed, int b, int sum, bool saturate) {
    return __rh::dot_fields<8>(a, b, sum, saturate, a_signed, b_signed);
}

__RH_DEVICE float __builtin_amdgcn_rcpf(float x) { return __fdividef(1, x); }
__RH_DEVICE float __builtin_amdgcn_rsqf(float x) { return rsqrtf(x); }
__RH_DEVICE float __builtin_amdgcn_sqrtf(float x) { return sqrtf(x); }
__RH_DEVICE float __builtin_amdgcn_exp2f(float x) { return __exp2f(x); }
__RH_DEVICE float __builtin_amdgcn_logf(float x) { return __log2f(x); }
__RH_DEVICE float __builtin_amdgcn_ldexpf(float x, int power) { return ldexpf(x, power); }
// These angles are in turns.
__RH_DEVICE float __builtin_amdgcn_sinf(float x) { return __sinf(6.28318531F * (x - rintf(x))); }
__RH_DEVICE float __builtin_amdgcn_cosf(float x) { return __cosf(6.28318531F * (x - rintf(x))); }
__RH_DEVICE float __builtin_amdgcn_fmed3f(float a, float b, float c) {
    return a != a || b != b || c != c ? fminf(fminf(a, b), c) : fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}
__RH_DEVICE double __builtin_amdgcn_rcp(double x) { return 1 / x; }
__RH_DEVICE double __builtin_amdgcn_rsq(double x) { return rsqrt(x); }
__RH_DEVICE double __builtin_amdgcn_sqrt(double x) { return sqrt(x); }
// clang-format on
