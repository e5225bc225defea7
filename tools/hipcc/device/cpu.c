// What stands in on the CPU for a GPU's instructions.
#include "real.h"

#include <fenv.h>

real NAME(plain_reciprocal)(real x) {
    return 1 / x;
}

real NAME(plain_quotient)(real dividend, real divisor) {
    return dividend / divisor;
}

real NAME(rsqrt)(real x) {
    return 1 / square_root(x);
}

static int rounding_mode(__rh_direction direction) {
    return direction == __RH_DOWNWARD ? FE_DOWNWARD
           : direction == __RH_UPWARD ? FE_UPWARD
                                      : FE_TOWARDZERO;
}

// The volatile copies hold the operation between the two changes of mode.
#define DIRECTED(name, operation, ...)                                                 \
    __attribute__((noinline)) real NAME(name)(__VA_ARGS__, __rh_direction direction) { \
        const int before = fegetround();                                               \
        volatile real held = x;                                                        \
        fesetround(rounding_mode(direction));                                          \
        held = operation;                                                              \
        fesetround(before);                                                            \
        return held;                                                                   \
    }

DIRECTED(directed_fma, fused(held, y, z), real x, real y, real z)
DIRECTED(directed_divide, held / y, real x, real y)
DIRECTED(directed_sqrt, square_root(held), real x)

#if defined(SINGLE)

// Like a GPU's instruction, this gives 0 for what would be subnormal, which x86 is slow to produce.
float __rh_fast_exp2f(float x) {
    const float bounded = at_most(x, 128);
    const whole power = nearest_to(bounded, 1);
    // The Taylor series of 2^r, for r up to a half.
    const float series =
        HORNER(bounded - power.value, 1.52527338e-05F, 0.000154035304F, 0.00133335581F,
               0.00961812911F, 0.0555041087F, 0.240226507F, 0.693147181F, 1);
    const float scaled = real_of(bits_of(series) + ((uint32_t)power.integer << FRACTION_BITS));
    return x >= -126 ? scaled : x < 0 ? 0 : x;
}

// clang-format off
float __rh_fast_log2f(float x) { return __rh_log2f(x); }
float __rh_fast_sinf(float x) { return __rh_sinf(x); }
float __rh_fast_cosf(float x) { return __rh_cosf(x); }
float __rh_fast_dividef(float x, float y) { return x / y; }
// clang-format on

#endif
