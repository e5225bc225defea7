// A set of offsets into one allocation. Stretches that are all in or all out take next to no room.
// It needs no lock: many threads may add at once, and all else comes when they have finished.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct rh_bytes rh_bytes;

rh_bytes *rh_bytes_create(size_t size);
void rh_bytes_destroy(rh_bytes *set); // NULL is fine.

// The range is not empty.
void rh_bytes_add(rh_bytes *set, size_t start, size_t end);
// The first offset from `start` that is in the set or, if not `member`, is not; else `end`.
size_t rh_bytes_next(const rh_bytes *set, size_t start, size_t end, bool member);
