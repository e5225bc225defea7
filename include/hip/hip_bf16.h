// The bfloat16 format as CUDA spells it: __hip_bfloat16, the pair __hip_bfloat162, and functions.
#pragma once

#include <hip/detail/brain_float.h>
#include <hip/detail/rounding.h>
#include <hip/detail/short_float_operators.h>
#include <hip/hip_runtime.h>

struct __hip_bfloat16_raw {
    unsigned short x;
};

struct alignas(4) __hip_bfloat162_raw {
    unsigned short x, y;
};

struct __hip_bfloat16 {
    __hip_bfloat16() = default;
    __RH_ANYWHERE constexpr __hip_bfloat16(const __hip_bfloat16_raw &raw) : __x(raw.x) {}
    __RH_ANYWHERE constexpr __hip_bfloat16(float value) : __x(__rh::round_to_bfloat16(value)) {}
    template <typename T, __rh::require<std::is_arithmetic<T>::value> = 0>
    __RH_ANYWHERE __hip_bfloat16(T value) : __hip_bfloat16(__rh::round_to_odd(value)) {}

    __RH_ANYWHERE constexpr operator __hip_bfloat16_raw() const { return {__x}; }
    __RH_ANYWHERE constexpr operator float() const { return __rh::widen_bfloat16(__x); }

    // Shared memory is often volatile. As templates, these leave the type trivial to copy.
    template <typename = void>
    __RH_ANYWHERE __hip_bfloat16(const volatile __hip_bfloat16 &other) : __x(other.__x) {}
    template <typename = void> __RH_ANYWHERE void operator=(const __hip_bfloat16 &other) volatile {
        __x = other.__x;
    }
    template <typename = void>
    __RH_ANYWHERE __hip_bfloat16 &operator=(const volatile __hip_bfloat16 &other) {
        return *this = __hip_bfloat16(other);
    }

    __RH_SCALAR_OPERATORS(__hip_bfloat16)

    unsigned short __x;
};

struct alignas(4) __hip_bfloat162 {
    __hip_bfloat162() = default;
    __RH_ANYWHERE constexpr __hip_bfloat162(const __hip_bfloat16 &low, const __hip_bfloat16 &high)
        : x(low), y(high) {}
    __RH_ANYWHERE constexpr __hip_bfloat162(const __hip_bfloat162_raw &raw)
        : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}

    __RH_ANYWHERE constexpr operator __hip_bfloat162_raw() const { return {x.__x, y.__x}; }
    __RH_ANYWHERE constexpr operator float2() const { return {x, y}; }

    __RH_PAIR_OPERATORS(__hip_bfloat162)

    __hip_bfloat16 x, y;
};

namespace __rh {
__RH_ANYWHERE __hip_bfloat16 multiply_add(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
    return __builtin_fmaf(a, b, c);
}
} // namespace __rh

#define __RH_ONE __hip_bfloat16
#define __RH_TWO __hip_bfloat162
#define __RH_NAME bfloat16
#include <hip/detail/short_float_functions.h>

#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3F80)
