// What the functions that are built on e^x share.
#pragma once

#include "real.h"

#define LOG2_E EITHER(0x1.715476p+0F, 0x1.71547652b82fep+0)
#define LOG2_E_TAIL EITHER(0x1.4ae0cp-26F, 0x1.777d0ffda0d24p-56)
// This one ends in zeros, so that its product with an exponent is exact.
#define LN_2 EITHER(0x1.62e4p-1F, 0x1.62e42feep-1)
#define LN_2_TAIL EITHER(0x1.7f7d1cp-20F, 0x1.a39ef35793c76p-33)

// x = power * ln(2) + r, where r = rest + tail.
typedef struct {
    int32_t power;
    real rest;
    real tail;
    real r;
    real square;
    real even; // (cosh(r) - 1) / r^2
    real odd;  // (sinh(r) - r) / r^3
} exponential;

// The power must leave |r| below 0.41.
static inline exponential split_exponential_at(pair x, whole power) {
    const real rest = x.head - power.value * LN_2;
    const real tail = x.tail - power.value * LN_2_TAIL;
    const real r = rest + tail;
    const real square = r * r;
    const real even =
        POLYNOMIAL(square, (0.0013954425F, 0.041666254F, 0.5F),
                   (2.093983808969134e-09, 2.7557186737174145e-07, 2.48015874330578e-05,
                    0.0013888888888828207, 0.04166666666666677, 0.5));
    const real odd = POLYNOMIAL(square, (0.00019947978F, 0.008333202F, 0.16666667F),
                                (2.513195544960441e-08, 2.7557171584360643e-06,
                                 0.00019841269965295352, 0.008333333333287776, 0.1666666666666672));
    return (exponential){power.integer, rest, tail, r, square, even, odd};
}

static inline exponential split_exponential(pair x) {
    return split_exponential_at(x, nearest_to(x.head, LOG2_E));
}

// e^r - 1
static inline real growth_of(exponential parts) {
    return parts.rest + (parts.square * (parts.r * parts.odd + parts.even) + parts.tail);
}

// A real as a pair. Adding minus zero changes nothing, so the compiler drops that tail.
static inline pair alone(real x) {
    return (pair){x, -(real)0};
}

// value * 2^power, where that is e^x times a factor with this sign.
static inline real put_together(real value, int32_t power, real x, real sign) {
    if (RARELY(!(size_of(x) < EITHER(87, 708)))) {
        const int32_t half = power >> 1;
        const real extreme = value * two_to(half) * two_to(power - half);
        const real beyond = sign * (x > 0 ? INFINITE : 0);
        return size_of(x) > EITHER(150, 1200) ? beyond : extreme;
    }
    return value * two_to(power);
}

// factor * e^x, which may be in range though e^x is not.
static inline real times_exponential(real factor, pair x) {
    const exponential parts = split_exponential(x);
    return put_together(factor * growth_of(parts) + factor, parts.power, x.head, factor);
}
