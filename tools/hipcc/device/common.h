// What the files of the device maths library share.
// The library is bitcode that hipcc inlines into kernels, so it keeps clear of tables, which
// neither a GPU nor a vector unit reads quickly.
#pragma once

#include <hip/detail/maths_library.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PI 3.14159265358979323846
#define INFINITE __builtin_inf()
#define NOT_A_NUMBER __builtin_nan("")

// Each constant is the float nearest to the value, and its tail is what that leaves.
#define LOG2_E 0x1.715476p+0F
#define LOG2_E_TAIL 0x1.4ae0cp-26F
#define LOG2_10 0x1.a934fp+1F
#define LOG2_10_TAIL 0x1.2f346ep-24F

// Adding this leaves the nearest integer in the low bits of a float, or of a double.
#define ROUNDER 0x1.8p23F
#define DOUBLE_ROUNDER 0x1.8p52

static inline uint32_t bits_of_float(float x) {
    return __builtin_bit_cast(uint32_t, x);
}
static inline float float_of_bits(uint32_t bits) {
    return __builtin_bit_cast(float, bits);
}
static inline uint64_t bits_of_double(double x) {
    return __builtin_bit_cast(uint64_t, x);
}
static inline double double_of_bits(uint64_t bits) {
    return __builtin_bit_cast(double, bits);
}

// Evaluates a polynomial in the type of x. The coefficients come highest power first.
#define POLYNOMIAL(x, ...)                                                                     \
    __extension__({                                                                            \
        const __typeof__(x) terms[] = {__VA_ARGS__};                                           \
        __typeof__((x) + 0) total = terms[0];                                                  \
        _Pragma("unroll") for (size_t at = 1; at < sizeof terms / sizeof *terms; at++) total = \
            total * (x) + terms[at];                                                           \
        total;                                                                                 \
    })

// Defines a float function by its double twin, for those too rare to be worth code of their own.
#define THROUGH_DOUBLE(name)                  \
    float __rh_##name##f(float x) {           \
        return (float)__rh_##name((double)x); \
    }

// The functions that each target takes from its own library: libm or libclc.
// clang-format off
#define BORROWED_UNARY(X)                                                                         \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cosh) X(expm1) X(log1p)                  \
    X(logb) X(sinh) X(tan)
#define BORROWED_DOUBLE_UNARY(X) X(erf) X(exp10) X(exp2) X(log10) X(log2) X(tanh)
#define BORROWED_BINARY(X) X(atan2) X(nextafter)
// clang-format on

// The library's sine or cosine, for angles that take many digits of pi to reduce.
double __rh_wave_of_large(double x, bool cosine);
