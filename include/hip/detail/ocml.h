// The names that AMD's maths library gives its functions, which tuned programs call directly.
#pragma once

#include <hip/detail/reals.h>

// clang-format off
extern "C" {
#define __RH_UNARY(name)                                                                          \
    __RH_DEVICE float __ocml_##name##_f32(float x) { return __rh_##name##f(x); }                  \
    __RH_DEVICE double __ocml_##name##_f64(double x) { return __rh_##name(x); }
#define __RH_NATIVE(name) __RH_DEVICE float __ocml_native_##name##_f32(float x) { return __##name##f(x); }
#define __RH_BOTH(name) __RH_UNARY(name) __RH_NATIVE(name)
__RH_BOTH(cos) __RH_BOTH(exp) __RH_BOTH(exp2) __RH_BOTH(log) __RH_BOTH(log2) __RH_BOTH(sin)
__RH_UNARY(erf) __RH_UNARY(rsqrt) __RH_UNARY(tanh)
#undef __RH_BOTH
#undef __RH_NATIVE
#undef __RH_UNARY
}
// clang-format on
