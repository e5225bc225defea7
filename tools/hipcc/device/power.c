// Powers of any base.
#include "logarithm.h"

// x^y, given what it would be for |x| if that and y were finite and not zero.
// It has no branches, which would slow the compiling of a kernel with many powers.
static inline real special_power(real x, real y, real ordinary) {
    const real size = size_of(x);
    const real limit = (size > 1) == (y > 0) ? INFINITE : 0;
    const real edge = __builtin_isunordered(x, y) ? NOT_A_NUMBER : limit;
    const real plain = is_positive_and_finite(size) ? ordinary : edge;
    const real magnitude = size == 1 || y == 0 ? 1 : plain;
    const bool integral = truncated(y) == y;
    const bool odd = integral & (truncated(y * HALF) != y * HALF);
    const real result = with_sign_of(magnitude, odd ? x : 1);
    return (is_positive_and_finite(-x) & !integral) ? NOT_A_NUMBER : result;
}

real NAME(pow)(real x, real y) {
    const real ordinary = times_exponential(1, scaled_pair(y, precise_logarithm(size_of(x))));
    if (RARELY(!is_positive_and_finite(x) || !(size_of(y) < INFINITE)))
        return special_power(x, y, ordinary);
    return ordinary;
}

#if defined(SINGLE)
// Unlike NVIDIA's, AMD's takes negative bases even so.
float __rh_fast_powf(float x, float y) {
    const float size = y == 0 ? 1 : __rh_fast_exp2f(y * __rh_fast_log2f(size_of(x)));
    return RARELY(x < 0) ? special_power(x, y, size) : size;
}
#endif
