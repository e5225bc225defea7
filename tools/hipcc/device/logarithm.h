// What the functions that are built on ln(x) share.
#pragma once

#include "exponential.h"

// x = 2^power * (1 + offset), where 1 + offset is from the root of a half to the root of 2.
typedef struct {
    real power;
    real offset;
} logarithm;

// Of x / 2^lift, for a normal x.
static inline logarithm split_lifted_logarithm(real x, int32_t lift) {
    const uint32_t root_of_half = EITHER(0x3F3504F3U, 0x3FE6A09EU);
    const int32_t power = (int32_t)(top_word_of(x) - root_of_half) >> (FRACTION_BITS - LOW_BITS);
    const real offset = real_of(bits_of(x) - ((real_bits)power << FRACTION_BITS)) - 1;
    return (logarithm){(real)(power - lift), offset};
}

static inline logarithm split_logarithm(real x) {
    const bool tiny = x < LEAST_NORMAL;
    return split_lifted_logarithm(tiny ? x * two_to(FRACTION_BITS) : x, tiny ? FRACTION_BITS : 0);
}

// ln(1 + f) = 2 atanh(s), where s = f / (2 + f). This is (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5.
static inline real atanh_curve(real square) {
    return POLYNOMIAL(square, (0.23419517F, 0.28547093F, 0.40000153F),
                      (0.1319707143134953, 0.13256737610833855, 0.15386760788250034,
                       0.18181784291390427, 0.2222222252080232, 0.28571428570094515,
                       0.40000000000002267));
}

// ln(x) with ten bits to spare, for a positive finite x.
static inline pair precise_logarithm(real x) {
    const pair two_thirds = {EITHER(0x1.555556p-1F, 0x1.5555555555555p-1),
                             EITHER(-0x1.555556p-26F, 0x1.5555555555555p-55)};
    const logarithm parts = split_logarithm(x);
    const real f = parts.offset;
    const real inverse = NAME(plain_reciprocal)(2 + f);
    const real s = f * inverse;
    const real s_tail = fused(-s, f, f - 2 * s) * inverse;
    const pair square = exact_product(s, s);
    const pair cube = scaled_pair(s, square);
    const pair cubic = scaled_pair(two_thirds.head, cube);
    const real higher = square.head * atanh_curve(square.head) + two_thirds.tail;
    const real slope = 2 + 2 * (square.head * square.head + square.head);
    const real small = cube.head * higher + (slope * s_tail + cubic.tail);
    const pair series = exact_sum(2 * s, cubic.head);
    const pair total = exact_sum(parts.power * LN_2, series.head);
    return exact_sum(total.head, parts.power * LN_2_TAIL + (total.tail + series.tail) + small);
}
