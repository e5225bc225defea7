// The interface of the device maths library, which hipcc links into kernels as bitcode.
// The library, which is C, reads this file too.
#pragma once

// Each name stands for a double function, and for a float one that ends in `f`.
// clang-format off
#define __RH_MATHS_UNARY(X)                                                                       \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(cospi)            \
    X(cyl_bessel_i0) X(cyl_bessel_i1) X(erf) X(erfc) X(erfcinv) X(erfcx) X(erfinv) X(exp)         \
    X(exp10) X(exp2) X(expm1) X(j0) X(j1) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb)      \
    X(normcdf) X(normcdfinv) X(rcbrt) X(round) X(rsqrt) X(sin) X(sinh) X(sinpi) X(tan) X(tanh)    \
    X(tgamma) X(y0) X(y1)
#define __RH_MATHS_BINARY(X) X(atan2) X(fmod) X(hypot) X(nextafter) X(remainder) X(rhypot)
// clang-format on

typedef enum { __RH_DOWNWARD, __RH_UPWARD, __RH_TOWARD_ZERO } __rh_direction;

#if defined(__HIP__)
#define __RH_LIBRARY extern "C" __attribute__((device, nothrow))
#else
#define __RH_LIBRARY
#endif
#define __RH_PURE __RH_LIBRARY __attribute__((const))

#define __RH_DECLARE_UNARY(name)          \
    __RH_PURE double __rh_##name(double); \
    __RH_PURE float __rh_##name##f(float);
#define __RH_DECLARE_BINARY(name)                 \
    __RH_PURE double __rh_##name(double, double); \
    __RH_PURE float __rh_##name##f(float, float);
#define __RH_DECLARE_OTHERS(Real, f)                                       \
    __RH_PURE int __rh_ilogb##f(Real);                                     \
    __RH_PURE Real __rh_ldexp##f(Real, int);                               \
    __RH_PURE Real __rh_pow##f(Real, Real);                                \
    __RH_PURE Real __rh_jn##f(int, Real);                                  \
    __RH_PURE Real __rh_yn##f(int, Real);                                  \
    __RH_LIBRARY Real __rh_frexp##f(Real, int *);                          \
    __RH_LIBRARY Real __rh_remquo##f(Real, Real, int *);                   \
    __RH_LIBRARY void __rh_sincos##f(Real, Real *, Real *);                \
    __RH_PURE Real __rh_nearest_divide##f(Real, Real);                     \
    __RH_PURE Real __rh_nearest_sqrt##f(Real);                             \
    __RH_PURE Real __rh_directed_fma##f(Real, Real, Real, __rh_direction); \
    __RH_PURE Real __rh_directed_divide##f(Real, Real, __rh_direction);    \
    __RH_PURE Real __rh_directed_sqrt##f(Real, __rh_direction);

__RH_MATHS_UNARY(__RH_DECLARE_UNARY)
__RH_MATHS_BINARY(__RH_DECLARE_BINARY)
__RH_DECLARE_OTHERS(double, )
__RH_DECLARE_OTHERS(float, f)

// The target's fastest form, with the error that HIP allows its intrinsics.
__RH_PURE float __rh_fast_exp2f(float);
__RH_PURE float __rh_fast_log2f(float);
__RH_PURE float __rh_fast_sinf(float);
__RH_PURE float __rh_fast_cosf(float);
__RH_PURE float __rh_fast_dividef(float, float);
__RH_PURE float __rh_fast_powf(float, float);

#undef __RH_DECLARE_UNARY
#undef __RH_DECLARE_BINARY
#undef __RH_DECLARE_OTHERS
#undef __RH_PURE
#undef __RH_LIBRARY
