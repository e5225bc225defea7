// Seeded numbers, and bytes that show where they came from.
#include "support/pattern.h"

#include <stdlib.h>
#include <string.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

uint64_t test_seed(void) {
    const char *text = getenv("TEST_SEED");
    return text != NULL ? strtoull(text, NULL, 0) : 1;
}

uint64_t test_random(uint64_t *state) {
    uint64_t value = *state += GOLDEN_RATIO;
    value = (value ^ value >> 32) * GOLDEN_RATIO;
    value = (value ^ value >> 29) * GOLDEN_RATIO;
    return value ^ value >> 32;
}

size_t test_random_below(uint64_t *state, size_t bound) {
    return test_random(state) % bound;
}

size_t test_random_size(uint64_t *state, size_t most) {
    const size_t bits = 64 - (size_t)__builtin_clzl(most);
    const size_t bound = (size_t)2 << test_random_below(state, bits);
    return 1 + test_random_below(state, bound < most ? bound : most);
}

// `offset` is a multiple of 8. Sanitizers would spend most of a test's time in this loop.
__attribute__((no_sanitize("address", "thread", "undefined"))) static void
generate(uint64_t *words, size_t size, size_t offset, uint64_t seed) {
    uint64_t value = test_random(&seed) + offset / 8 * GOLDEN_RATIO;
    for (size_t i = 0; i * 8 < size; i++, value += GOLDEN_RATIO)
        words[i] = value ^ value >> 29;
}

#define PIECE_WORDS 1024

static size_t piece_size(size_t left) {
    return left < PIECE_WORDS * 8 ? left : PIECE_WORDS * 8;
}

void test_pattern_write(void *bytes, size_t size, uint64_t seed) {
    uint64_t piece[PIECE_WORDS];
    for (size_t at = 0; at < size; at += sizeof piece) {
        generate(piece, piece_size(size - at), at, seed);
        memcpy((char *)bytes + at, piece, piece_size(size - at));
    }
}

size_t test_pattern_mismatch(const void *bytes, size_t size, uint64_t seed) {
    uint64_t piece[PIECE_WORDS];
    for (size_t at = 0; at < size; at += sizeof piece) {
        const size_t length = piece_size(size - at);
        generate(piece, length, at, seed);
        const size_t same = test_first_difference((const char *)bytes + at, piece, length);
        if (same < length)
            return at + same;
    }
    return size;
}

size_t test_first_difference(const void *left, const void *right, size_t size) {
    if (memcmp(left, right, size) == 0)
        return size;
    size_t at = 0;
    while (at < size && memcmp((const char *)left + at, (const char *)right + at, 1) == 0)
        at++;
    return at;
}

__attribute__((no_sanitize("thread"))) bool
test_equal_meanwhile(const volatile uint8_t *left, const uint8_t *right, size_t size) {
    for (size_t at = 0; at < size; at++)
        if (left[at] != right[at])
            return false;
    return true;
}
