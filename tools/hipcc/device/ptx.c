// NVIDIA's share of the maths library: what it takes from libclc, and its own instructions.
#include "common.h"

// libclc's functions are OpenCL's, and overloaded.
#define LIBCLC __attribute__((overloadable))

#define FROM_LIBCLC(name, Real, f) \
    LIBCLC Real name(Real);        \
    Real __rh_##name##f(Real x) {  \
        return name(x);            \
    }
#define DOUBLE_UNARY(name) FROM_LIBCLC(name, double, )
#define UNARY(name) FROM_LIBCLC(name, double, ) FROM_LIBCLC(name, float, f)
#define FROM_LIBCLC_2(name, Real, f)      \
    LIBCLC Real name(Real, Real);         \
    Real __rh_##name##f(Real x, Real y) { \
        return name(x, y);                \
    }
#define BINARY(name) FROM_LIBCLC_2(name, double, ) FROM_LIBCLC_2(name, float, f)

BORROWED_UNARY(UNARY)
BORROWED_DOUBLE_UNARY(DOUBLE_UNARY)
BORROWED_BINARY(BINARY)
FROM_LIBCLC_2(pow, double, )
UNARY(cbrt)
UNARY(lgamma)

// libclc's float forms of these flush subnormals to zero, which HIP does not.
#define BINARY_THROUGH_DOUBLE(name)               \
    FROM_LIBCLC_2(name, double, )                 \
    float __rh_##name##f(float x, float y) {      \
        return (float)name((double)x, (double)y); \
    }

DOUBLE_UNARY(erfc)
THROUGH_DOUBLE(erfc)
BINARY_THROUGH_DOUBLE(fmod)
BINARY_THROUGH_DOUBLE(hypot)
BINARY_THROUGH_DOUBLE(remainder)

LIBCLC double sin(double);
LIBCLC double cos(double);
LIBCLC double remquo(double, double, int *);

__attribute__((noinline)) double __rh_wave_of_large(double x, bool cosine) {
    return cosine ? cos(x) : sin(x);
}

double __rh_remquo(double x, double y, int *quotient) {
    return remquo(x, y, quotient);
}

float __rh_remquof(float x, float y, int *quotient) {
    return (float)remquo((double)x, (double)y, quotient);
}

#define DIRECTED(operation, type, ...)                                        \
    (direction == __RH_DOWNWARD ? __nvvm_##operation##_rm_##type(__VA_ARGS__) \
     : direction == __RH_UPWARD ? __nvvm_##operation##_rp_##type(__VA_ARGS__) \
                                : __nvvm_##operation##_rz_##type(__VA_ARGS__))

#define OTHERS(Real, f, type)                                                     \
    LIBCLC int ilogb(Real);                                                       \
    Real __rh_rsqrt##f(Real x) {                                                  \
        return __nvvm_rsqrt_approx_##type(x);                                     \
    }                                                                             \
    int __rh_ilogb##f(Real x) {                                                   \
        return x != x ? INT32_MIN : ilogb(x);                                     \
    }                                                                             \
    Real __rh_directed_fma##f(Real x, Real y, Real z, __rh_direction direction) { \
        return DIRECTED(fma, type, x, y, z);                                      \
    }                                                                             \
    Real __rh_directed_divide##f(Real x, Real y, __rh_direction direction) {      \
        return DIRECTED(div, type, x, y);                                         \
    }                                                                             \
    Real __rh_directed_sqrt##f(Real x, __rh_direction direction) {                \
        return DIRECTED(sqrt, type, x);                                           \
    }

OTHERS(double, , d)
OTHERS(float, f, f)

// Gamma passes the largest double before this.
#define GAMMA_LIMIT 172

// libclc takes exp(lgamma(x)), which loses three digits near the top of the range.
// So step down to where lgamma is small, and carry the rounding error of the product.
static double positive_gamma(double x) {
    if (x > GAMMA_LIMIT)
        return INFINITE;
    if (x < 1)
        return __rh_exp(lgamma(x + 1)) / x;
    double product = 0x1p-64;
    double lost = 0;
    while (x >= 2) {
#pragma clang fp contract(off)
        x -= 1;
        const double next = product * x;
        lost = __builtin_fma(lost, x, __builtin_fma(product, x, -next));
        product = next;
    }
    const double base = __rh_exp(lgamma(x));
    return __builtin_fma(product, base, lost * base) * 0x1p64;
}

double __rh_tgamma(double x) {
    if (!(x <= -1))
        return positive_gamma(x);
    const double sine = __rh_sinpi(x);
    return sine == 0 ? NOT_A_NUMBER : -PI / (x * sine) / positive_gamma(-x);
}

THROUGH_DOUBLE(tgamma)

// clang-format off
float __rh_fast_exp2f(float x) { return __nvvm_ex2_approx_ftz_f(x); }
float __rh_fast_log2f(float x) { return __nvvm_lg2_approx_f(x); }
float __rh_fast_sinf(float x) { return __nvvm_sin_approx_f(x); }
float __rh_fast_cosf(float x) { return __nvvm_cos_approx_f(x); }
float __rh_fast_dividef(float x, float y) { return __nvvm_div_approx_f(x, y); }
// clang-format on
