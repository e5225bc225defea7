// The reciprocal cube root, for both targets.
#include "common.h"

double __rh_rcbrt(double x) {
    const double guess = 1 / __rh_cbrt(x);
    if (guess == 0 || !__builtin_isfinite(guess))
        return guess;
    // One step of Newton's method removes the error of the root and of the division.
    return __builtin_fma(guess / 3, __builtin_fma(-(x * guess), guess * guess, 1), guess);
}

THROUGH_DOUBLE(rcbrt)
