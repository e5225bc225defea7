// What a whole quotient leaves.
#include "real.h"

// A quotient below this is found to within 1 by one division.
#define PLAIN_QUOTIENT_BITS (FRACTION_BITS - 1)

typedef struct {
    real rest;
    uint32_t quotient; // Only its low bits count.
} division;

static inline division divide_plainly(real dividend, real divisor) {
    const real quotient = truncated(dividend / divisor);
    const real rest = fused(-quotient, divisor, dividend);
    const uint32_t low_bits = (uint32_t)bits_of(quotient + ROUNDER);
    return (division){rest < 0 ? rest + divisor : rest, rest < 0 ? low_bits - 1 : low_bits};
}

static inline bool is_long(real dividend, real divisor) {
    return dividend > divisor * two_to(PLAIN_QUOTIENT_BITS);
}

// Takes away multiples of 8 divisors, which leaves the quotient's low bits as they are.
APART real __rare_shorten(real dividend, real divisor) {
    if (dividend == INFINITE || divisor == 0)
        return NOT_A_NUMBER;
    while (is_long(dividend, divisor)) {
        const int gap = NAME(ilogb)(dividend) - NAME(ilogb)(divisor);
        dividend =
            divide_plainly(dividend, NAME(ldexp)(divisor, gap + 3 - PLAIN_QUOTIENT_BITS)).rest;
    }
    return dividend;
}

// Of two sizes.
static inline division divide(real dividend, real divisor) {
    if (RARELY(is_long(dividend, divisor)))
        dividend = __rare_shorten(dividend, divisor);
    const division plain = divide_plainly(dividend, divisor);
    return (division){dividend < divisor ? dividend : plain.rest, plain.quotient};
}

real NAME(fmod)(real x, real y) {
    return with_sign_of(divide(size_of(x), size_of(y)).rest, x);
}

real NAME(remquo)(real x, real y, int *quotient) {
    const division down = divide(size_of(x), size_of(y));
    const real above = size_of(y) - down.rest;
    const bool up = down.rest > above || (down.rest == above && down.quotient % 2 == 1);
    const int low_bits = (int)((down.quotient + up) % 8);
    *quotient = (x < 0) == (y < 0) ? low_bits : -low_bits;
    return (up ? -above : down.rest) * with_sign_of((real)1, x);
}

real NAME(remainder)(real x, real y) {
    int quotient = 0;
    return NAME(remquo)(x, y, &quotient);
}
