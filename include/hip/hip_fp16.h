// IEEE half precision: __half, the pair __half2, and their functions.
#pragma once

#include <hip/detail/rounding.h>
#include <hip/detail/short_float_operators.h>
#include <hip/hip_runtime.h>

#if defined(__clang__)
typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));
#else
typedef _Float16 _Float16_2 __attribute__((vector_size(4)));
#endif

struct __half_raw {
    union {
        _Float16 data;
        unsigned short x;
    };
};

struct __half2_raw {
    union {
        __extension__ struct {
            __half_raw x, y;
        };
        _Float16_2 data;
    };
};

// With __HIP_NO_HALF_CONVERSIONS__, a conversion needs a cast.
#if defined(__HIP_NO_HALF_CONVERSIONS__)
#define __RH_CONVERSION __RH_ANYWHERE explicit
#else
#define __RH_CONVERSION __RH_ANYWHERE
#endif

struct __half {
    __half() = default;
    __RH_ANYWHERE constexpr __half(const __half_raw &raw) : data(raw.data) {}
    __RH_ANYWHERE constexpr __half(__half_raw &&raw) : data(raw.data) {}
    __RH_ANYWHERE __half(const volatile __half_raw &raw) : data(raw.data) {}
    __RH_ANYWHERE __half(const volatile __half_raw &&raw) : data(raw.data) {}
    __RH_CONVERSION constexpr __half(_Float16 value) : data(value) {}
    template <typename T, __rh::require<std::is_arithmetic<T>::value> = 0>
    __RH_CONVERSION constexpr __half(T value) : data(static_cast<_Float16>(value)) {}

    __RH_ANYWHERE operator __half_raw() const { return {data}; }
    __RH_ANYWHERE operator __half_raw() const volatile { return {data}; }
    // To an integer by way of a template, so that arithmetic with other types goes through float.
    __RH_CONVERSION constexpr operator float() const { return static_cast<float>(data); }
    template <typename T, __rh::require<std::is_integral<T>::value> = 0>
    __RH_CONVERSION constexpr operator T() const {
        return static_cast<T>(data);
    }

    // Shared memory is often volatile. As templates, these leave the type trivial to copy.
    template <typename = void>
    __RH_ANYWHERE __half(const volatile __half &other) : data(other.data) {}
    template <typename = void> __RH_ANYWHERE void operator=(const __half &other) volatile {
        data = other.data;
    }
    template <typename = void> __RH_ANYWHERE __half &operator=(const volatile __half &other) {
        return *this = __half(other);
    }

#if !defined(__HIP_NO_HALF_OPERATORS__)
    __RH_SCALAR_OPERATORS(__half)
#endif

    _Float16 data;
};

#undef __RH_CONVERSION

struct alignas(4) __half2 {
    __half2() = default;
    __RH_ANYWHERE constexpr __half2(const __half &low, const __half &high) : x(low), y(high) {}
    __RH_ANYWHERE __half2(_Float16_2 both) : x(both[0]), y(both[1]) {}
    __RH_ANYWHERE __half2(const __half2_raw &raw) : __half2(raw.data) {}

    __RH_ANYWHERE operator _Float16_2() const { return _Float16_2{x.data, y.data}; }
    __RH_ANYWHERE operator __half2_raw() const { return __builtin_bit_cast(__half2_raw, *this); }

#if !defined(__HIP_NO_HALF_OPERATORS__)
    __RH_PAIR_OPERATORS(__half2)
#endif

#if defined(__clang__) // GCC allows no member with a constructor here.
    union {
        __extension__ struct {
            __half x, y;
        };
        _Float16_2 data;
    };
#else
    __half x, y;
#endif
};

using half = __half;
using half2 = __half2;

namespace __rh {
__RH_ANYWHERE __half multiply_add(__half a, __half b, __half c) {
#if defined(__HIP_DEVICE_COMPILE__)
    return __half(__builtin_fmaf16(a.data, b.data, c.data));
#else
    return __half(__builtin_fma(a.data, b.data, c.data));
#endif
}
} // namespace __rh

#define __RH_ONE __half
#define __RH_TWO __half2
#define __RH_NAME half
#include <hip/detail/short_float_functions.h>

#if defined(__HIP__)
__RH_DEVICE float amd_mixed_dot(__half2 a, __half2 b, float sum, bool saturate) {
    const float total = __low2float(a) * __low2float(b) + __high2float(a) * __high2float(b) + sum;
    return saturate ? __saturatef(total) : total;
}
#endif

#define HIPRT_INF_FP16 __ushort_as_half(0x7C00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7FFF)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3C00)
