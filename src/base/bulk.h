// Copies and fills host memory, on as many threads as the size repays.
#pragma once

#include "base/box.h"
#include "base/workers.h"

typedef enum {
    RH_STORES_CACHED,   // For bytes that are read again soon.
    RH_STORES_STREAMED, // Past the caches, which spares reading each line before it is written.
} rh_stores;

typedef struct {
    rh_box box;
    rh_pattern pattern;
    rh_stores stores;
    size_t piece_bytes;
    rh_job job;
} rh_bulk;

// The faster kind of store for a transfer of this size in all.
rh_stores rh_stores_for(size_t bytes);

// A copy in two halves, so that the caller can do something else meanwhile. `bulk` stays in place.
void rh_bulk_start(rh_bulk *bulk, const rh_box *box, rh_stores stores);
void rh_bulk_finish(rh_bulk *bulk);

// Linear ranges may overlap.
void rh_bulk_copy(const rh_box *box);
void rh_bulk_fill(const rh_box *box, rh_pattern pattern);
