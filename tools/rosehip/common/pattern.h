// Test data: one endless sequence of bytes that never repeats, read from any position.
// A byte that lands in the wrong place is therefore as wrong as one that was changed.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

// The status of a check that found other bytes than it should.
#define RH_WRONG_BYTES RH_DEVICE_FAULT

uint8_t pattern_byte(uint64_t position);
void pattern_fill(void *bytes, size_t size, uint64_t position);

// Both give the offset of the first wrong byte, or `size` when there is none.
size_t pattern_mismatch(const void *bytes, size_t size, uint64_t position);
size_t constant_mismatch(const void *bytes, size_t size, uint8_t value);

// A seeded generator whose sequence is the same in every release.
uint64_t random_next(uint64_t *state);
// Every order of magnitude from `least` to `most` is equally likely.
size_t random_size(uint64_t *state, size_t least, size_t most);
