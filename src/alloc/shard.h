// One lock's worth of a heap: some spans, and the free ranges in them.
// The caller holds the shard's lock for every call here but the first four.
#pragma once

#include "alloc/span.h"

#include <pthread.h>

// Blocks share a span only with others of their tier, so small ones do not strand large spans.
typedef enum { RH_TIER_FINE, RH_TIER_PAGES, RH_TIER_WIDE, RH_TIER_ALONE } rh_tier;

typedef struct {
    rh_tier tier;
    size_t size;                  // After rounding.
    size_t span_least, span_most; // The idle spans that may be opened for it; 0 for none.
} rh_request;

// What a heap's shards share.
typedef struct {
    rh_heap_config config;
    atomic_uint period;
    atomic_size_t packed_bytes; // In a tight heap's spans of the wide tier.
} rh_heap_common;

// What a live block costs its heap's budget.
static inline size_t rh_block_charge(const rh_allocation *allocation) {
    return rh_round_up(allocation->size, RH_RANGES_LEAST_BYTES);
}

// Reused but never freed, so a lookup may lock one whose heap has just gone.
typedef struct rh_shard {
    pthread_mutex_t lock; // Guards the rest. No other lock is taken while it is held.
    size_t used_bytes, idle_bytes;
    size_t shared_bytes; // In spans that blocks share.
    uint64_t next_id;
    rh_block *spare; // Linked through range.lower.
    unsigned spare_count;
    rh_heap_common *heap;
    struct rh_shard *next_unused;
    rh_link busy;
    rh_link idle; // The oldest first.
    rh_ranges idle_spans;
    rh_ranges free[RH_TIER_ALONE];
} rh_shard;

rh_shard *rh_shard_create(rh_heap_common *heap);
// It has no span left.
void rh_shard_destroy(rh_shard *shard);

rh_request rh_request_for(rh_heap_policy policy, size_t size);
// Returns whether the block should try to share a span first, and then gives that request.
bool rh_request_packed(const rh_heap_common *heap, size_t size, rh_request *out);

// Places a block in the shard's own memory; RH_NOT_FOUND, with no text, when there is no room.
rh_status rh_shard_place(rh_shard *shard, const rh_request *request, rh_allocation *allocation);
// Places it in a span that is in no shard. After a failure the span is idle in this one.
rh_status rh_shard_place_in(rh_shard *shard, rh_span *span, const rh_request *request,
                            rh_allocation *allocation);
void rh_shard_show(rh_shard *shard, rh_block *block, rh_allocation *allocation);
// The block is hidden.
void rh_shard_release(rh_shard *shard, rh_block *block);

void rh_shard_add_idle(rh_shard *shard, rh_span *span);
void rh_shard_remove_idle(rh_shard *shard, rh_span *span);
// Removes an idle span that suits the request, or gives NULL.
rh_span *rh_shard_take_idle(rh_shard *shard, const rh_request *request);
