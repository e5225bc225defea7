// Reduces angles of any size, by Payne and Hanek's method. It is built only for double.
#include "angle.h"

typedef unsigned __int128 wide_bits;

// A word of zeros, and then the bits of 2 / pi.
static const uint64_t two_over_pi[] = {0,
                                       0xA2F9836E4E441529,
                                       0xFC2757D1F534DDC0,
                                       0xDB6295993C439041,
                                       0xFE5163ABDEBBC561,
                                       0xB7246E3A424DD2E0,
                                       0x06492EEA09D1921C,
                                       0xFE1DEB1CB129A73E,
                                       0xE88235F52EBB4484,
                                       0xE99C7026B45F7E41,
                                       0x3991D639835339F4,
                                       0x9C845F8BBDF9283B,
                                       0x1FF897FFDE05980F,
                                       0xEF2F118B5A0A6D1F,
                                       0x6D367ECF27CB09B7,
                                       0x4F463F669E5FEA2D,
                                       0x7527BAC7EBE5F17B,
                                       0x3D0739F78A5292EA,
                                       0x6BFB5FB11F8D5D08,
                                       0x56033046FC7B6BAB};

static inline uint64_t word_at(int32_t position) {
    const uint64_t *const words = &two_over_pi[position / 64];
    return words[0] << (position % 64) | words[1] >> 1 >> (63 - position % 64);
}

// x * 2 / pi without its whole turns, with two bits before the point.
static inline wide_bits quarter_turns_in(double size) {
    const uint64_t digits = bits_of(size) << 12 >> 12 | UINT64_C(1) << FRACTION_BITS;
    const int32_t first = exponent_of(size) - FRACTION_BITS + 62;
    return ((wide_bits)(digits * word_at(first)) << 64) + (wide_bits)digits * word_at(first + 64) +
           ((wide_bits)digits * word_at(first + 128) >> 64);
}

// The tail has digits to spare, and its last two carry the quadrant, which keeps all in registers.
APART pair __rare_reduce_angle(double x) {
    if (size_of(x) == INFINITE)
        return (pair){NOT_A_NUMBER, 0};
    const wide_bits turns = x < 0 ? -quarter_turns_in(-x) : quarter_turns_in(x);
    // The fraction, from minus a half to a half, in three pieces that doubles hold exactly.
    const uint64_t piece = (UINT64_C(1) << 42) - 1;
    const double high = (double)(int64_t)((__int128)(turns << 2) >> 86) * 0x1p-42;
    const pair upper = exact_sum(high, (double)((uint64_t)(turns >> 42) & piece) * 0x1p-84);
    const pair fraction =
        exact_sum(upper.head, upper.tail + (double)((uint64_t)turns & piece) * 0x1p-126);
    const pair rest = scaled_pair(fraction.head, (pair){PI / 2, PI_TAIL / 2});
    const uint64_t quadrant = (uint64_t)((turns >> 125) + 1) / 2 % 4;
    return (pair){rest.head,
                  real_of(bits_of(fraction.tail * (PI / 2) + rest.tail) / 4 * 4 + quadrant)};
}

wide_angle __rh_reduce_angle(double x) {
    if (RARELY(size_of(x) > LARGEST_PLAIN_ANGLE)) {
        const pair rest = __rare_reduce_angle(x);
        return (wide_angle){rest.head, rest.tail, (uint32_t)bits_of(rest.tail)};
    }
    const angle plain = reduce_plain_angle(x);
    return (wide_angle){plain.rest.head, plain.rest.tail, plain.quadrant};
}
