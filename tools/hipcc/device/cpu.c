// The CPU's share of the maths library: what it takes from libm, and its fast forms.
#include "common.h"

#include <fenv.h>
#include <math.h>

#define FROM_LIBM(name, Real)  \
    Real __rh_##name(Real x) { \
        return name(x);        \
    }
#define DOUBLE_UNARY(name) FROM_LIBM(name, double)
#define UNARY(name) FROM_LIBM(name, double) FROM_LIBM(name##f, float)
#define FROM_LIBM_2(name, Real)        \
    Real __rh_##name(Real x, Real y) { \
        return name(x, y);             \
    }
#define BINARY(name) FROM_LIBM_2(name, double) FROM_LIBM_2(name##f, float)

BORROWED_UNARY(UNARY)
BORROWED_DOUBLE_UNARY(DOUBLE_UNARY)
BORROWED_BINARY(BINARY)
FROM_LIBM_2(pow, double)
FROM_LIBM(cbrtf, float)
UNARY(erfc)
UNARY(tgamma)
BINARY(fmod)
BINARY(hypot)
BINARY(remainder)

// glibc's root is up to 4 ULPs out, which a step of Newton's method mends.
double __rh_cbrt(double x) {
    const double root = cbrt(x);
    return root == 0 || !isfinite(root) ? root : root + (x / (root * root) - root) / 3;
}

double __rh_wave_of_large(double x, bool cosine) {
    return cosine ? cos(x) : sin(x);
}

static int rounding_mode(__rh_direction direction) {
    return direction == __RH_DOWNWARD ? FE_DOWNWARD
           : direction == __RH_UPWARD ? FE_UPWARD
                                      : FE_TOWARDZERO;
}

// The volatile copies hold the operation between the two changes of mode.
#define DIRECTED(name, Real, parameters, operation)  \
    __attribute__((noinline)) Real name parameters { \
        const int before = fegetround();             \
        volatile Real held = x;                      \
        fesetround(rounding_mode(direction));        \
        held = operation;                            \
        fesetround(before);                          \
        return held;                                 \
    }

// Plain lgamma writes a global, which threads would share.
#define OTHERS(Real, f)                                                                           \
    Real __rh_lgamma##f(Real x) {                                                                 \
        int sign;                                                                                 \
        return lgamma##f##_r(x, &sign);                                                           \
    }                                                                                             \
    Real __rh_rsqrt##f(Real x) {                                                                  \
        return 1 / sqrt##f(x);                                                                    \
    }                                                                                             \
    int __rh_ilogb##f(Real x) {                                                                   \
        return ilogb##f(x);                                                                       \
    }                                                                                             \
    Real __rh_remquo##f(Real x, Real y, int *quotient) {                                          \
        return remquo##f(x, y, quotient);                                                         \
    }                                                                                             \
    DIRECTED(__rh_directed_fma##f, Real, (Real x, Real y, Real z, __rh_direction direction),      \
             fma##f(held, y, z))                                                                  \
    DIRECTED(__rh_directed_divide##f, Real, (Real x, Real y, __rh_direction direction), held / y) \
    DIRECTED(__rh_directed_sqrt##f, Real, (Real x, __rh_direction direction), sqrt##f(held))

OTHERS(double, )
OTHERS(float, f)

// Like a GPU's instruction, this gives 0 for what would be subnormal, which x86 is slow to produce.
float __rh_fast_exp2f(float x) {
    const float bounded = x > 128 ? 128 : x;
    const float shifted = bounded + ROUNDER;
    const float r = bounded - (shifted - ROUNDER);
    // The Taylor series of 2^r, for r up to a half.
    const float series = POLYNOMIAL(r, 1.52527338e-05F, 0.000154035304F, 0.00133335581F,
                                    0.00961812911F, 0.0555041087F, 0.240226507F, 0.693147181F, 1);
    const float scaled = float_of_bits(bits_of_float(series) + (bits_of_float(shifted) << 23));
    return x >= -126 ? scaled : x < 0 ? 0 : x;
}

// clang-format off
float __rh_fast_log2f(float x) { return __rh_log2f(x); }
float __rh_fast_sinf(float x) { return __rh_sinf(x); }
float __rh_fast_cosf(float x) { return __rh_cosf(x); }
float __rh_fast_dividef(float x, float y) { return x / y; }
// clang-format on
