// Rounding to the nearest integer, or the nearest real.
#include "real.h"

real NAME(round)(real x) {
    // A whole half would carry the real just below a half up to 1.
    return truncated(x + with_sign_of(real_of(bits_of(HALF) - 1), x));
}

// Clang's builtins of these names become calls to them.
// clang-format off
long NAME(lrint)(real x) { return (long)__builtin_elementwise_rint(x); }
long NAME(lround)(real x) { return (long)NAME(round)(x); }
long long NAME(llrint)(real x) { return NAME(lrint)(x); }
long long NAME(llround)(real x) { return NAME(lround)(x); }
// clang-format on

// These are out of the reach of a program's -ffast-math.
// clang-format off
real NAME(nearest_divide)(real x, real y) { return x / y; }
real NAME(nearest_sqrt)(real x) { return square_root(x); }
// clang-format on
