// Seeded numbers, and bytes that show where they came from.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// TEST_SEED from the environment, or 1.
uint64_t test_seed(void);
uint64_t test_random(uint64_t *state);
// From 0 to bound - 1.
size_t test_random_below(uint64_t *state, size_t bound);
// From 1 to most, with small sizes as likely as large ones on a log scale.
size_t test_random_size(uint64_t *state, size_t most);

// The pattern never repeats, so bytes at the wrong offset, or from another seed, do not pass.
void test_pattern_write(void *bytes, size_t size, uint64_t seed);
// The offset of the first wrong byte, or size.
size_t test_pattern_mismatch(const void *bytes, size_t size, uint64_t seed);
// The first offset at which the two differ, or size.
size_t test_first_difference(const void *left, const void *right, size_t size);
// For bytes that a device may be writing: ThreadSanitizer does not see this read.
bool test_equal_meanwhile(const volatile uint8_t *left, const uint8_t *right, size_t size);
