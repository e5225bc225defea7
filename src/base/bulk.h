// Copies and fills host memory, on as many threads as the size repays.
#pragma once

#include "base/box.h"
#include "base/workers.h"

// Who uses the two sides next, which decides where their cache lines should be left.
typedef enum {
    RH_BULK_WITHIN_HOST,
    RH_BULK_TO_DEVICE,   // A device reads the destination, whose rows are packed.
    RH_BULK_FROM_DEVICE, // A device writes the source again, whose rows are packed.
} rh_bulk_use;

typedef struct {
    rh_box box;
    rh_pattern pattern;
    bool streamed;                 // Stores pass the caches, which spares reading each line first.
    bool demotes_dst, demotes_src; // That side's lines go to the cache that devices share.
    size_t piece_bytes;
    rh_job job;
} rh_bulk;

// A copy in two halves, so that the caller can do something else meanwhile. `bulk` stays in place.
// The box may be part of a transfer of `total_bytes`.
void rh_bulk_start(rh_bulk *bulk, const rh_box *box, rh_bulk_use use, size_t total_bytes);
void rh_bulk_finish(rh_bulk *bulk);

// Starts to fetch the beginning of a range, since a short copy is over before the processor's own
// prefetchers have noticed it. Any address is fine.
void rh_bulk_prefetch(const char *base, size_t size);

// Linear ranges may overlap.
void rh_bulk_copy(const rh_box *box);
void rh_bulk_fill(const rh_box *box, rh_pattern pattern);
