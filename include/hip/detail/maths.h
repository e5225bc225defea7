// The device's <math.h>, with HIP's additions. Clang's own headers build the C++ overloads on it.
#pragma once

#include <hip/detail/fast_maths.h>
#include <hip/detail/maths_library.h>
#include <hip/detail/qualifiers.h>

#include <cmath>
#include <cstdlib>
#include <stdlib.h>

// Clang defines this for -ffast-math.
#if defined(__CLANG_GPU_APPROX_TRANSCENDENTALS__)
#define __rh_cosf __cosf
#define __rh_exp10f __exp10f
#define __rh_exp2f __exp2f
#define __rh_expf __expf
#define __rh_log10f __log10f
#define __rh_log2f __log2f
#define __rh_logf __logf
#define __rh_sincosf __sincosf
#define __rh_sinf __sinf
#define __rh_tanf __tanf
#define __rh_powf __rh_fast_powf
#endif

// Both targets have instructions for these.
// clang-format off
#define __RH_NATIVE_UNARY(X) X(ceil) X(fabs) X(floor) X(nearbyint) X(rint) X(sqrt) X(trunc)
#define __RH_NATIVE_BINARY(X) X(copysign) X(fmax) X(fmin)

#define __RH_UNARY(name, from)                                             \
    static __RH_DEVICE double name(double x) { return from##name(x); }     \
    static __RH_DEVICE float name##f(float x) { return from##name##f(x); }
#define __RH_BINARY(name, from)                                                        \
    static __RH_DEVICE double name(double x, double y) { return from##name(x, y); }    \
    static __RH_DEVICE float name##f(float x, float y) { return from##name##f(x, y); }
#define __RH_LIBRARY_UNARY(name) __RH_UNARY(name, __rh_)
#define __RH_LIBRARY_BINARY(name) __RH_BINARY(name, __rh_)
#define __RH_BUILTIN_UNARY(name) __RH_UNARY(name, __builtin_)
#define __RH_BUILTIN_BINARY(name) __RH_BINARY(name, __builtin_)

__RH_MATHS_UNARY(__RH_LIBRARY_UNARY)
__RH_MATHS_BINARY(__RH_LIBRARY_BINARY)
__RH_NATIVE_UNARY(__RH_BUILTIN_UNARY)
__RH_NATIVE_BINARY(__RH_BUILTIN_BINARY)
// clang-format on

namespace __rh {

// The length of a vector, or its reciprocal. Scaling by the largest element avoids overflow,
// which the squares of floats cannot bring to a double.
template <typename _Real>
__RH_DEVICE _Real length(int count, const _Real *values, bool reciprocal) {
    _Real largest = 0;
    for (int i = 0; i < count; i++)
        largest = __builtin_elementwise_max(largest, __builtin_elementwise_abs(values[i]));
    const bool huge = sizeof largest == sizeof(double) && largest > 0x1p500;
    const bool tiny = sizeof largest == sizeof(double) && largest < 0x1p-400;
    const double scale = huge ? 0x1p-600 : tiny ? 0x1p600 : 1;
    const double unscale = huge ? 0x1p600 : tiny ? 0x1p-600 : 1;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum = __builtin_fma(values[i] * scale, values[i] * scale, sum);
    const double result = reciprocal ? __rh_rsqrt(sum) * scale : __builtin_sqrt(sum) * unscale;
    return __builtin_isinf(largest) ? (reciprocal ? 0 : largest) : static_cast<_Real>(result);
}

template <typename _Real, typename... Rest>
__RH_DEVICE _Real length_of(bool reciprocal, _Real first, Rest... rest) {
    const _Real values[] = {first, rest...};
    return length(1 + sizeof...(rest), values, reciprocal);
}

} // namespace __rh

#define __RH_OTHERS(Real, f)                                                                       \
    static __RH_DEVICE Real fma##f(Real x, Real y, Real z) {                                       \
        return __builtin_fma##f(x, y, z);                                                          \
    }                                                                                              \
    static __RH_DEVICE Real fdim##f(Real x, Real y) {                                              \
        return x <= y ? 0 : x - y;                                                                 \
    }                                                                                              \
    static __RH_DEVICE Real pow##f(Real x, Real y) {                                               \
        return y == 2 ? x * x : __rh_pow##f(x, y);                                                 \
    }                                                                                              \
    static __RH_DEVICE Real nan##f(const char *) {                                                 \
        return __builtin_nan##f("");                                                               \
    }                                                                                              \
    static __RH_DEVICE int ilogb##f(Real x) {                                                      \
        return __rh_ilogb##f(x);                                                                   \
    }                                                                                              \
    static __RH_DEVICE Real frexp##f(Real x, int *power) {                                         \
        return __rh_frexp##f(x, power);                                                            \
    }                                                                                              \
    static __RH_DEVICE Real ldexp##f(Real x, int power) {                                          \
        return __rh_ldexp##f(x, power);                                                            \
    }                                                                                              \
    static __RH_DEVICE Real scalbn##f(Real x, int power) {                                         \
        return __rh_ldexp##f(x, power);                                                            \
    }                                                                                              \
    static __RH_DEVICE Real scalbln##f(Real x, long power) {                                       \
        return ldexp##f(x, power > 9999 ? 9999 : power < -9999 ? -9999 : static_cast<int>(power)); \
    }                                                                                              \
    static __RH_DEVICE Real modf##f(Real x, Real *whole) {                                         \
        *whole = trunc##f(x);                                                                      \
        return copysign##f(__builtin_isinf(x) ? 0 : x - *whole, x);                                \
    }                                                                                              \
    static __RH_DEVICE Real remquo##f(Real x, Real y, int *quotient) {                             \
        return __rh_remquo##f(x, y, quotient);                                                     \
    }                                                                                              \
    static __RH_DEVICE long lrint##f(Real x) {                                                     \
        return static_cast<long>(rint##f(x));                                                      \
    }                                                                                              \
    static __RH_DEVICE long lround##f(Real x) {                                                    \
        return static_cast<long>(round##f(x));                                                     \
    }                                                                                              \
    static __RH_DEVICE long long llrint##f(Real x) {                                               \
        return lrint##f(x);                                                                        \
    }                                                                                              \
    static __RH_DEVICE long long llround##f(Real x) {                                              \
        return lround##f(x);                                                                       \
    }                                                                                              \
    static __RH_DEVICE Real jn##f(int order, Real x) {                                             \
        return __rh_jn##f(order, x);                                                               \
    }                                                                                              \
    static __RH_DEVICE Real yn##f(int order, Real x) {                                             \
        return __rh_yn##f(order, x);                                                               \
    }                                                                                              \
    static __RH_DEVICE void sincos##f(Real x, Real *sine, Real *cosine) {                          \
        __rh_sincos##f(x, sine, cosine);                                                           \
    }                                                                                              \
    static __RH_DEVICE void sincospi##f(Real x, Real *sine, Real *cosine) {                        \
        *sine = sinpi##f(x);                                                                       \
        *cosine = cospi##f(x);                                                                     \
    }                                                                                              \
    static __RH_DEVICE Real norm##f(int count, const Real *values) {                               \
        return __rh::length(count, values, false);                                                 \
    }                                                                                              \
    static __RH_DEVICE Real rnorm##f(int count, const Real *values) {                              \
        return __rh::length(count, values, true);                                                  \
    }                                                                                              \
    static __RH_DEVICE Real norm3d##f(Real x, Real y, Real z) {                                    \
        return __rh::length_of(false, x, y, z);                                                    \
    }                                                                                              \
    static __RH_DEVICE Real rnorm3d##f(Real x, Real y, Real z) {                                   \
        return __rh::length_of(true, x, y, z);                                                     \
    }                                                                                              \
    static __RH_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {                            \
        return __rh::length_of(false, x, y, z, w);                                                 \
    }                                                                                              \
    static __RH_DEVICE Real rnorm4d##f(Real x, Real y, Real z, Real w) {                           \
        return __rh::length_of(true, x, y, z, w);                                                  \
    }                                                                                              \
    static __RH_DEVICE bool __finite##f(Real x) {                                                  \
        return __builtin_isfinite(x);                                                              \
    }                                                                                              \
    static __RH_DEVICE bool __isinf##f(Real x) {                                                   \
        return __builtin_isinf(x);                                                                 \
    }                                                                                              \
    static __RH_DEVICE bool __isnan##f(Real x) {                                                   \
        return __builtin_isnan(x);                                                                 \
    }                                                                                              \
    static __RH_DEVICE bool __signbit##f(Real x) {                                                 \
        return __builtin_signbit(x);                                                               \
    }

__RH_OTHERS(double, )
__RH_OTHERS(float, f)

static __RH_DEVICE double powi(double x, int power) {
    return power == 1 ? x : pow(x, static_cast<double>(power));
}
static __RH_DEVICE float powif(float x, int power) {
    if (__builtin_expect(power < -(1 << 24) || power > 1 << 24, 0)) // No float holds it.
        return static_cast<float>(powi(x, power));
    return power == 1 ? x : powf(x, static_cast<float>(power));
}
static __RH_DEVICE _Float16 __ocml_pown_f16(_Float16 x, int power) {
    return static_cast<_Float16>(powif(x, power));
}
static __RH_DEVICE float fdividef(float x, float y) {
    return x / y;
}

static __RH_DEVICE int abs(int x) {
    return __builtin_abs(x);
}
static __RH_DEVICE long labs(long x) {
    return __builtin_labs(x);
}
static __RH_DEVICE long long llabs(long long x) {
    return __builtin_llabs(x);
}

// Exactly HIP's overloads. Clang's header compares mixed types as doubles, as it does on ROCm.
#define __RH_EXTREMES(Type, least, greatest)      \
    static __RH_DEVICE Type min(Type a, Type b) { \
        return least(a, b);                       \
    }                                             \
    static __RH_DEVICE Type max(Type a, Type b) { \
        return greatest(a, b);                    \
    }
__RH_EXTREMES(int, __builtin_elementwise_min, __builtin_elementwise_max)
__RH_EXTREMES(float, fminf, fmaxf)
__RH_EXTREMES(double, fmin, fmax)

template <typename T> static __RH_DEVICE T min(T a, T b) {
    return a < b ? a : b;
}
template <typename T> static __RH_DEVICE T max(T a, T b) {
    return a > b ? a : b;
}
// On the host HIP has only these two.
static inline int min(int a, int b) {
    return a < b ? a : b;
}
static inline int max(int a, int b) {
    return a > b ? a : b;
}

#undef __RH_NATIVE_UNARY
#undef __RH_NATIVE_BINARY
#undef __RH_UNARY
#undef __RH_BINARY
#undef __RH_LIBRARY_UNARY
#undef __RH_LIBRARY_BINARY
#undef __RH_BUILTIN_UNARY
#undef __RH_BUILTIN_BINARY
#undef __RH_OTHERS
#undef __RH_EXTREMES

// Each of these needs the one before it.
// clang-format off
#include <__clang_cuda_math_forward_declares.h>
#include <__clang_hip_cmath.h>
#include <__clang_cuda_complex_builtins.h>
// clang-format on
