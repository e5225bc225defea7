// The operations of random kernels. The reference and the kernels compile the same text.
#pragma once

#ifdef __HIP__
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif

#define INPUT_WORDS 4096U
#define SHARED_WORDS 256U // No block has more threads.
#define LOCAL_WORDS 4U
#define VARIABLES 4U
#define TOTALS 8U // Of sums, and as many again of maxima.
#define MAX_ROUNDS 5U
#define RECORD_WORDS 19U // For each thread, in all the forms of change_record.
#define BINS 8U

// Each takes `a` and `b`, and may read the words of `in`. The loads have the forms of address that
// the vectoriser tells apart, with indices that wrap around in idle lanes.
// clang-format off
#define OPERATIONS(X)                                                                     \
    X(add, a + b)                                                                         \
    X(subtract, a - b)                                                                    \
    X(multiply, a * b)                                                                    \
    X(mix, (a ^ b) * 0x9E3779B1U >> 7)                                                    \
    X(both, a & b)                                                                        \
    X(either, a | b)                                                                      \
    X(left, a << b % 32)                                                                  \
    X(right, (unsigned)((int)a >> b % 32))                                                \
    X(quotient, b == 0 ? a : a / b)                                                       \
    X(rest, b == 0 ? a : a % b)                                                           \
    X(signed_quotient, (unsigned)((int)a / (int)(b % 97 + 1)))                            \
    X(wide, (unsigned)(((unsigned long long)a << 20 | b) / (b % 13 + 1ULL) >> 9))         \
    X(least, a < b ? a : b)                                                               \
    X(greatest, (int)a > (int)b ? a : b)                                                  \
    X(below, (unsigned)(a < b))                                                           \
    X(signed_below, (unsigned)((int)b >= (int)a))                                         \
    X(between, (unsigned)((int)a > 9 && a != 33 && (int)a < (int)b))                      \
    X(at_edge, (unsigned)(a == b || (int)a <= 5))                                         \
    X(equal, (unsigned)(a == b))                                                          \
    X(above, (unsigned)(a > b))                                                           \
    X(bits, (unsigned)__builtin_popcount(a) + b)                                          \
    X(load, in[(a + b) % INPUT_WORDS])                                                    \
    X(load_before, a - b < INPUT_WORDS ? in[a - b] : b)                                   \
    X(load_signed, (int)(a - b) >= 0 && (int)(a - b) < 1000 ? in[(int)(a - b)] : a)       \
    X(load_spaced, a < INPUT_WORDS / 4 ? in[3 * a + b % 3] : b)                           \
    X(load_row, in[(a / (b % 200 + 1) * 7 + a % (b % 200 + 1)) % INPUT_WORDS])            \
    X(load_clamped, in[(int)(a - b) < 0 ? 0 : (int)(a - b) > 300 ? 300 : (int)(a - b)])   \
    X(load_byte, a < INPUT_WORDS ? ((const unsigned char *)in)[a + b % 8] : b)            \
    X(load_fields, a < 900 ? in[4 * (int)a] + 3 * in[4 * (int)a + 1] + 5 * in[4 * (int)a + 3] : b) \
    X(load_reversed, (int)a >= 0 && (int)a < 999 ? in[3000 + (int)(b % 8) - 1 - (int)a] : b) \
    X(load_shifted, (int)a > -99 && (int)a < 999 ? in[(int)a + (int)(b % 64) + 99] : b)   \
    X(load_far, a + 0xFFFFFFF0U < 64 ? in[a + 0xFFFFFFF0U] : b)
// clang-format on

// Changes a thread's own record, in one of the layouts that the vectoriser moves as whole vectors.
// Each has a part of `words` to itself.
static inline DEVICE unsigned change_record(unsigned form, unsigned *words, int index, int count,
                                            unsigned a) {
    unsigned *three = words + 3 * index;
    unsigned *with_gap = words + 3 * count + 4 * index;
    unsigned char *bytes = (unsigned char *)(words + 7 * count) + 4 * index;
    unsigned *backwards = words + 10 * count - 2 - 2 * index;
    unsigned *wide = words + 10 * count + 7 * index;
    unsigned *twice = words + 17 * count + 2 * index;
    switch (form % 6) {
    case 0:
        three[2] += three[0] ^ a;
        three[0] += a;
        return three[1] -= three[2];
    case 1:
        with_gap[3] += a;
        with_gap[0] += 2 * a + with_gap[1];
        return with_gap[1] += with_gap[3];
    case 2:
        for (int i = 0; i < 4; i++)
            bytes[i] = (unsigned char)(bytes[i] + (a >> i));
        return bytes[1];
    case 3:
        backwards[0] += a;
        return backwards[1] += backwards[0];
    case 4:
        for (int i = 0; i < 7; i++)
            wide[i] += a >> i;
        return wide[a % 7];
    default: // The access in the middle may be to either field.
        twice[0] += a;
        twice[a / 2 % 2] *= 3;
        return twice[1] += 5;
    }
}

static inline unsigned input_word(unsigned index) {
    return (index * 2654435761U >> 11) % (index % 3 == 0 ? 0xFFFFFFU : 61U);
}

// Results, stored words, records, then totals.
static inline unsigned output_words(unsigned threads) {
    return (2 + RECORD_WORDS) * threads + 2 * TOTALS;
}

// Depends on each word's place.
static inline unsigned long long checksum(const unsigned *words, unsigned count) {
    unsigned long long sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum = (sum ^ words[i]) * 0x100000001B3ULL + (sum >> 32);
    return sum;
}
