// What the maths library takes from NVIDIA's instructions.
#include "real.h"

#define PTX(name) EITHER(__nvvm_##name##_f, __nvvm_##name##_d)

real NAME(plain_reciprocal)(real x) {
    if (__builtin_constant_p(x)) // As in pow(10, y). LLVM does not fold the instruction.
        return 1 / x;
    const real guess = PTX(rcp_approx_ftz)(x);
#if defined(SINGLE)
    return guess;
#else
    // It has only the digits of its top word.
    const real miss = fused(-x, guess, 1);
    return fused(fused(miss, miss, miss), guess, guess);
#endif
}

real NAME(plain_quotient)(real dividend, real divisor) {
    const real inverse = NAME(plain_reciprocal)(divisor);
    const real guess = dividend * inverse;
    return fused(fused(-guess, divisor, dividend), inverse, guess);
}

real NAME(rsqrt)(real x) {
    return PTX(rsqrt_approx)(x);
}

#define DIRECTED(operation, ...)                                   \
    (direction == __RH_DOWNWARD ? PTX(operation##_rm)(__VA_ARGS__) \
     : direction == __RH_UPWARD ? PTX(operation##_rp)(__VA_ARGS__) \
                                : PTX(operation##_rz)(__VA_ARGS__))

real NAME(directed_fma)(real x, real y, real z, __rh_direction direction) {
    return DIRECTED(fma, x, y, z);
}

real NAME(directed_divide)(real x, real y, __rh_direction direction) {
    return DIRECTED(div, x, y);
}

real NAME(directed_sqrt)(real x, __rh_direction direction) {
    return DIRECTED(sqrt, x);
}

#if defined(SINGLE)
// clang-format off
float __rh_fast_exp2f(float x) { return __nvvm_ex2_approx_ftz_f(x); }
float __rh_fast_log2f(float x) { return __nvvm_lg2_approx_f(x); }
float __rh_fast_sinf(float x) { return __nvvm_sin_approx_f(x); }
float __rh_fast_cosf(float x) { return __nvvm_cos_approx_f(x); }
float __rh_fast_dividef(float x, float y) { return __nvvm_div_approx_f(x, y); }
// clang-format on
#endif
