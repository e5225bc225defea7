// Writes and checks position-dependent data, in loops that the compiler vectorises.
#include "common/pattern.h"

#include <math.h>
#include <string.h>

#define WORD sizeof(uint64_t)
// Odd, so that no two of the 2^61 words are equal.
#define GOLDEN UINT64_C(0x9E3779B97F4A7C15)
// Checked with no branch inside; a wrong block is then searched byte by byte.
#define BLOCK_WORDS 64

static uint64_t word_of(uint64_t product) {
    return product ^ (product >> 29);
}

static uint64_t product_at(uint64_t position) {
    return (position / WORD + 1) * GOLDEN;
}

uint8_t pattern_byte(uint64_t position) {
    return (uint8_t)(word_of(product_at(position)) >> (position % WORD * 8));
}

void pattern_fill(void *bytes, size_t size, uint64_t position) {
    uint8_t *out = bytes;
    size_t done = 0;
    for (; done < size && (position + done) % WORD != 0; done++)
        out[done] = pattern_byte(position + done);
    for (uint64_t product = product_at(position + done); size - done >= WORD; done += WORD) {
        const uint64_t word = word_of(product);
        memcpy(out + done, &word, WORD);
        product += GOLDEN;
    }
    for (; done < size; done++)
        out[done] = pattern_byte(position + done);
}

static uint64_t block_difference(const uint8_t *block, uint64_t position) {
    uint64_t difference = 0;
    uint64_t product = product_at(position);
    for (size_t i = 0; i < BLOCK_WORDS; i++, product += GOLDEN) {
        uint64_t word = 0;
        memcpy(&word, block + i * WORD, WORD);
        difference |= word ^ word_of(product);
    }
    return difference;
}

size_t pattern_mismatch(const void *bytes, size_t size, uint64_t position) {
    const uint8_t *in = bytes;
    size_t done = 0;
    while (done < size) {
        if ((position + done) % WORD == 0 && size - done >= BLOCK_WORDS * WORD &&
            block_difference(in + done, position + done) == 0)
            done += BLOCK_WORDS * WORD;
        else if (in[done] == pattern_byte(position + done))
            done++;
        else
            break;
    }
    return done;
}

size_t constant_mismatch(const void *bytes, size_t size, uint8_t value) {
    const uint8_t *in = bytes;
    if (size == 0 || (in[0] == value && memcmp(in, in + 1, size - 1) == 0))
        return size;
    size_t done = 0;
    while (done < size && in[done] == value)
        done++;
    return done;
}

// Steele, Lea and Flood's SplitMix64.
uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += GOLDEN;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

size_t random_size(uint64_t *state, size_t least, size_t most) {
    const double fraction = (double)(random_next(state) >> 11) * 0x1p-53;
    const double size = (double)least * pow((double)(most + 1) / (double)least, fraction);
    return size < (double)most ? (size_t)size : most;
}
