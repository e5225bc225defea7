// Exponents, and steps from one real to the next.
#include "real.h"

static inline int32_t clamp(int32_t value, int32_t least, int32_t most) {
    return value < least ? least : value > most ? most : value;
}

real NAME(ldexp)(real x, int power) {
    if (RARELY(power > BIAS || power <= -BIAS)) {
        // The first steps stop well short of the subnormals, so that only the last one rounds.
        for (int i = 0; i < 2; i++) {
            const int32_t step = power > BIAS     ? BIAS
                                 : power <= -BIAS ? FRACTION_BITS + 2 - BIAS
                                                  : 0;
            x *= two_to(step);
            power -= step;
        }
        power = clamp(power, 1 - BIAS, BIAS);
    }
    return x * two_to(power);
}

real NAME(frexp)(real x, int *power) {
    const bool tiny = size_of(x) < LEAST_NORMAL;
    const real lifted = tiny ? x * two_to(FRACTION_BITS) : x;
    const bool ordinary = is_positive_and_finite(size_of(x));
    *power = ordinary ? exponent_of(size_of(lifted)) + (tiny ? 1 - FRACTION_BITS : 1) : 0;
    return ordinary ? real_of((bits_of(lifted) & ~bits_of(INFINITE)) | bits_of(HALF)) : x;
}

int NAME(ilogb)(real x) {
    int power = 0;
    NAME(frexp)(x, &power);
    return is_positive_and_finite(size_of(x)) ? power - 1
           : size_of(x) == INFINITE           ? INT32_MAX
                                              : INT32_MIN;
}

real NAME(logb)(real x) {
    return is_positive_and_finite(size_of(x)) ? (real)NAME(ilogb)(x)
           : x == 0                           ? -INFINITE
                                              : size_of(x);
}

real NAME(nextafter)(real from, real to) {
    const bool outward = (from < to) == (from > 0);
    const real next = from == 0 ? with_sign_of(real_of(1), to)
                                : real_of(outward ? bits_of(from) + 1 : bits_of(from) - 1);
    return from != from || to != to ? from + to : from == to ? to : next;
}
