// The fast approximations, which programs call by name or get with -ffast-math.
#pragma once

#include <hip/detail/maths_library.h>
#include <hip/detail/qualifiers.h>

// clang-format off
static __RH_DEVICE float __exp2f(float x) { return __rh_fast_exp2f(x); }
static __RH_DEVICE float __expf(float x) { return __rh_fast_exp2f(x * 1.44269504F); }
static __RH_DEVICE float __exp10f(float x) { return __rh_fast_exp2f(x * 3.32192809F); }
static __RH_DEVICE float __log2f(float x) { return __rh_fast_log2f(x); }
static __RH_DEVICE float __logf(float x) { return __rh_fast_log2f(x) * 0.693147181F; }
static __RH_DEVICE float __log10f(float x) { return __rh_fast_log2f(x) * 0.301029996F; }
static __RH_DEVICE float __sinf(float x) { return __rh_fast_sinf(x); }
static __RH_DEVICE float __cosf(float x) { return __rh_fast_cosf(x); }
static __RH_DEVICE float __fdividef(float x, float y) { return __rh_fast_dividef(x, y); }
static __RH_DEVICE float __tanf(float x) { return __rh_fast_dividef(__sinf(x), __cosf(x)); }
static __RH_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}
// clang-format on
