// The bytes of one allocation that a copy or a kernel touches, as offsets. It needs no lock.
#pragma once

#include "base/box.h"
#include "check/bytes.h"

// Empty when `start` is not below `end`.
typedef struct {
    size_t start, end;
} rh_run;

typedef struct {
    rh_run bounds;
    rh_bytes *set; // A kernel's. Without one, they are the rows below.
    size_t width, pitch, height, slice;
} rh_footprint;

rh_footprint rh_footprint_linear(size_t start, size_t size);
// For a side of a box that lies in the allocation at `base`.
rh_footprint rh_footprint_of(const rh_box *box, const rh_side *side, const char *base);

// Finds the bounds of a kernel's, whose set is now complete.
void rh_footprint_seal(rh_footprint *footprint);

// The first bytes in a row that it has at or after `from`.
rh_run rh_footprint_next(const rh_footprint *footprint, size_t from);
// The first bytes in a row that both have.
rh_run rh_footprint_common(const rh_footprint *a, const rh_footprint *b);
bool rh_footprint_covers(const rh_footprint *outer, const rh_footprint *inner);

#define RH_EACH_RUN(run, footprint)                                             \
    for (rh_run run = rh_footprint_next(footprint, 0); (run).start < (run).end; \
         (run) = rh_footprint_next(footprint, (run).end))
