// A two-level segregated-fit index of free ranges. It deals in offsets and never touches the
// memory, which the host may be unable to reach. Every call takes constant time; the caller does
// the locking.
#pragma once

#include "base/list.h"

#define RH_RANGES_LEVELS 41 // Sizes from 2^8 to below 2^49.
#define RH_RANGES_STEPS 32
#define RH_RANGES_LEAST_BYTES 256

typedef struct rh_range {
    size_t offset, size;
    struct rh_range *lower, *higher;        // Its neighbours in the same span, free or not.
    struct rh_range *prev_free, *next_free; // Within its bin.
    bool free;                              // It is in an index.
} rh_range;

// Starts as all zeros.
typedef struct {
    uint64_t levels; // A bit for each level that has a range.
    uint32_t steps[RH_RANGES_LEVELS];
    rh_range *bins[RH_RANGES_LEVELS][RH_RANGES_STEPS];
} rh_ranges;

void rh_ranges_insert(rh_ranges *ranges, rh_range *range);
void rh_ranges_remove(rh_ranges *ranges, rh_range *range);

// Removes a range of at least `least` and at most `most` bytes, close to the best fit; or gives
// NULL.
rh_range *rh_ranges_take(rh_ranges *ranges, size_t least, size_t most);

// Cuts a taken range down to `size`, and inserts the remainder as `rest`.
void rh_ranges_split(rh_ranges *ranges, rh_range *range, size_t size, rh_range *rest);

// Grows a taken range over a neighbour, if that one is free. Returns the node that this leaves
// over.
rh_range *rh_ranges_absorb(rh_ranges *ranges, rh_range *range, rh_range *neighbour);
