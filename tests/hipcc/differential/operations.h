// The operations of random kernels. The reference and the kernels compile the same text.
#pragma once

#define INPUT_WORDS 4096U
#define SHARED_WORDS 256U // No block has more threads.
#define LOCAL_WORDS 4U
#define VARIABLES 4U
#define TOTALS 8U
#define MAX_ROUNDS 5U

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
    X(bits, (unsigned)__builtin_popcount(a) + b)                                          \
    X(load, in[(a + b) % INPUT_WORDS])                                                    \
    X(load_before, a - b < INPUT_WORDS ? in[a - b] : b)                                   \
    X(load_signed, (int)(a - b) >= 0 && (int)(a - b) < 1000 ? in[(int)(a - b)] : a)       \
    X(load_spaced, a < INPUT_WORDS / 4 ? in[3 * a + b % 3] : b)                           \
    X(load_row, in[(a / (b % 200 + 1) * 7 + a % (b % 200 + 1)) % INPUT_WORDS])            \
    X(load_clamped, in[(int)(a - b) < 0 ? 0 : (int)(a - b) > 300 ? 300 : (int)(a - b)])   \
    X(load_byte, a < INPUT_WORDS ? ((const unsigned char *)in)[a + b % 8] : b)            \
    X(load_far, a + 0xFFFFFFF0U < 64 ? in[a + 0xFFFFFFF0U] : b)
// clang-format on

static inline unsigned input_word(unsigned index) {
    return (index * 2654435761U >> 11) % (index % 3 == 0 ? 0xFFFFFFU : 61U);
}

// Depends on each word's place.
static inline unsigned long long checksum(const unsigned *words, unsigned count) {
    unsigned long long sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum = (sum ^ words[i]) * 0x100000001B3ULL + (sum >> 32);
    return sum;
}
