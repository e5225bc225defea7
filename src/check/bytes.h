// A set of offsets into one allocation. Stretches that are all in or all out take next to no room.
// It needs no lock: many threads may add at once, and all else comes when they have finished.
#pragma once

#include "base/util.h"

#include <stdatomic.h>

// A chunk's bits fill two pages, and a GiB needs a table of 128 KiB.
#define RH_CHUNK_BYTES (64 * RH_KIB)

typedef _Atomic uint64_t rh_bytes_word;

typedef struct {
    size_t size;
    rh_bytes_word *_Atomic chunks[]; // NULL for an empty one. Full ones share their bits.
} rh_bytes;

rh_bytes *rh_bytes_create(size_t size);
void rh_bytes_destroy(rh_bytes *set); // NULL is fine.

// The range is not empty.
void rh_bytes_add(rh_bytes *set, size_t start, size_t end);
// The offset after the last member, or 0.
size_t rh_bytes_end(const rh_bytes *set);
// The first offset from `start` that is in the set or, if not `member`, is not; else `end`.
size_t rh_bytes_next(const rh_bytes *set, size_t start, size_t end, bool member);

// A quick test, for a kernel that gathers. It says no to a range that spans two words of bits.
static inline bool rh_bytes_surely_has(const rh_bytes *set, size_t start, size_t size) {
    const rh_bytes_word *chunk = set->chunks[start / RH_CHUNK_BYTES];
    if (chunk == NULL)
        return false;
    const uint64_t bits =
        atomic_load_explicit(&chunk[start % RH_CHUNK_BYTES / 64], memory_order_relaxed);
    return rh_lowest_bit(~(bits >> start % 64) | UINT64_C(1) << 63) >= size;
}
