// A stretch of memory from a provider, and the tables that lead from an address to its block.
#pragma once

#include "alloc/heap.h"
#include "alloc/ranges.h"

#include <stdatomic.h>

// A span is cut into at most this many cells, and at most one block starts in each.
#define RH_SPAN_CELLS 8192
#define RH_SPAN_WORDS (RH_SPAN_CELLS / 64)

// Records are reused but never freed, so a lookup may read `shard` from one that has just gone.
// That shard's lock guards all the other fields.
typedef struct rh_span {
    struct rh_shard *_Atomic shard; // NULL on the way between shards.
    char *base;
    rh_range whole; // Has its size, and stands for it while it is idle.
    rh_link link;   // In its shard's busy or idle list.
    bool poisons;   // As its provider does.
    unsigned idle_since;
    unsigned tier;
    unsigned cell_shift;
    size_t cell_capacity;
    rh_block **cells;                     // Good only where `starts` has a bit.
    uint64_t summary[RH_SPAN_WORDS / 64]; // A bit for each word of `starts` that is not 0.
    uint64_t starts[RH_SPAN_WORDS];
} rh_span;

struct rh_block {
    rh_range range;
    rh_span *span;
    rh_allocation allocation;
    rh_block_note *notes;
};

// These two enter the span in the process's table, and take it out.
rh_status rh_span_create(void *base, size_t size, bool poisons, rh_span **out);
void rh_span_destroy(rh_span *span);
// Takes no lock.
rh_span *rh_span_at(const void *address);

// The span shows no block.
rh_status rh_span_set_cells(rh_span *span, unsigned cell_shift);
void rh_span_show(rh_span *span, rh_block *block);
void rh_span_hide(rh_span *span, const rh_block *block);
// The last block that is shown and starts at or before `offset`, or NULL.
rh_block *rh_span_block_before(const rh_span *span, size_t offset);
