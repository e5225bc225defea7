// The type that a file of the maths library is built for, and arithmetic on it.
// Unless it says otherwise, a file is built for float, with SINGLE defined, and again for double.
//
// hipcc inlines the library into kernels. So it keeps clear of tables, which neither a GPU nor a
// vector unit reads quickly, and float code keeps clear of doubles, which most GPUs are slow at.
#pragma once

#include <hip/detail/maths_library.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(SINGLE)
typedef float real;
typedef uint32_t real_bits;
#define EITHER(for_float, for_double) for_float
#define NAME(name) __rh_##name##f
#else
typedef double real;
typedef uint64_t real_bits;
#define EITHER(for_float, for_double) for_double
#define NAME(name) __rh_##name
#endif

#define FRACTION_BITS EITHER(23, 52)
#define BIAS EITHER(127, 1023)
#define LEAST_NORMAL EITHER(0x1p-126F, 0x1p-1022)
#define INFINITE ((real)__builtin_inf())
#define NOT_A_NUMBER ((real)__builtin_nan(""))
#define HALF ((real)0.5)

// A constant's tail is what rounding it to a real leaves.
#define PI EITHER(0x1.921fb6p+1F, 0x1.921fb54442d18p+1)
#define PI_TAIL EITHER(-0x1.777a5cp-24F, 0x1.1a62633145c07p-53)

#define RARELY(condition) __builtin_expect(condition, 0)
// For long code that few arguments need. hipcc knows it by a name that starts with `__rare_`, and
// calls it lane by lane from vector code.
#define APART __attribute__((noinline, const)) static

// These serve either type.
#define size_of __builtin_elementwise_abs
#define with_sign_of __builtin_elementwise_copysign
#define square_root __builtin_elementwise_sqrt
#define truncated __builtin_elementwise_trunc

// a * b + c with one rounding, where a result relies on that. Elsewhere the compiler may choose.
static inline real fused(real a, real b, real c) {
    return __builtin_elementwise_fma(a, b, c);
}

// Each target has these. They are a ULP out at most, if all operands and results are normal.
__attribute__((const)) real NAME(plain_reciprocal)(real x);
__attribute__((const)) real NAME(plain_quotient)(real dividend, real divisor);

// The coefficients for each type, in brackets and highest power first. Each list is a Chebyshev
// fit, for the least error in the result, of the function and range that its comment gives.
#define POLYNOMIAL(x, for_float, for_double) HORNER(x, EITHER(LISTED for_float, LISTED for_double))
#define LISTED(...) __VA_ARGS__
#define HORNER(x, ...) \
    horner(x, (const real[]){__VA_ARGS__}, sizeof((real[]){__VA_ARGS__}) / sizeof(real))

// From so many terms, two chains of sums run side by side, which halves the wait for each.
#define LONG_POLYNOMIAL 12

__attribute__((always_inline)) static inline real horner(real x, const real *terms, size_t count) {
    real total = terms[0];
    size_t next = 1;
    if (count >= LONG_POLYNOMIAL) {
        real other = terms[next++];
        // The last terms decide the error, so they stay in one chain.
#pragma unroll
        for (; next + 4 < count; next += 2) {
            total = total * (x * x) + terms[next];
            other = other * (x * x) + terms[next + 1];
        }
        total = total * x + other;
    }
#pragma unroll
    for (; next < count; next++)
        total = total * x + terms[next];
    return total;
}

static inline real_bits bits_of(real x) {
    return __builtin_bit_cast(real_bits, x);
}

static inline real real_of(real_bits bits) {
    return __builtin_bit_cast(real, bits);
}

// The word that holds the sign and the exponent. A GPU's integers have 32 bits.
#define LOW_BITS EITHER(0, 32)
static inline uint32_t top_word_of(real x) {
    return (uint32_t)(bits_of(x) >> LOW_BITS);
}

// Of a normal number.
static inline int32_t exponent_of(real size) {
    return (int32_t)(top_word_of(size) >> (FRACTION_BITS - LOW_BITS)) - BIAS;
}

// The result must be normal.
static inline real two_to(int32_t power) {
    return real_of((real_bits)(((uint32_t)power + BIAS) << (FRACTION_BITS - LOW_BITS)) << LOW_BITS);
}

static inline bool is_positive_and_finite(real x) {
    return (x > 0) & (x < INFINITE);
}

// Unlike fmin, this keeps a NaN.
static inline real at_most(real x, real limit) {
    return x > limit ? limit : x;
}

typedef struct {
    real value;
    int32_t integer;
} whole;

// Adding this leaves the nearest integer in the low bits, which is quicker than a conversion.
#define ROUNDER EITHER(0x1.8p23F, 0x1.8p52)

// The integer nearest to a product, which must be below 2^22 for a float and 2^31 for a double.
static inline whole nearest_to(real x, real factor) {
    const real shifted = x * factor + ROUNDER;
    return (whole){shifted - ROUNDER, (int32_t)(bits_of(shifted) - bits_of(ROUNDER))};
}

// A number with twice the digits.
typedef struct {
    real head;
    real tail;
} pair;

static inline pair exact_sum(real larger, real smaller) {
    const real head = larger + smaller;
    return (pair){head, (larger - head) + smaller};
}

static inline pair exact_product(real a, real b) {
    const real head = a * b;
    return (pair){head, fused(a, b, -head)};
}

static inline pair scaled_pair(real x, pair factor) {
    const pair product = exact_product(x, factor.head);
    return (pair){product.head, x * factor.tail + product.tail};
}
