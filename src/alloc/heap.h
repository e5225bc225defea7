// Divides spans, which are slow to obtain, into blocks, and keeps idle spans for reuse.
// Callable from any thread. Threads mostly work in shards of their own, and no lock is held while
// the provider runs.
#pragma once

#include "alloc/allocation.h"
#include "alloc/budget.h"
#include "base/util.h"

// Every span starts on a multiple of this, and has a multiple of it as its size.
#define RH_SPAN_GRANULE RH_HUGE_PAGE_BYTES

typedef struct rh_heap rh_heap;
typedef struct rh_block rh_block;

typedef struct {
    rh_status (*acquire)(void *context, size_t size, void **out);
    void (*release)(void *context, void *base, size_t size);
    void *context;
    bool poisons; // Blocks are padded, and AddressSanitizer is told of all that lies outside them.
} rh_provider;

typedef enum {
    // No live block holds more granules than the driver's own allocator would give it, other than
    // those that `packing_bytes` allows.
    RH_HEAP_TIGHT,
    // Spans grow with the heap, and large blocks share them too: fewer calls to the provider.
    RH_HEAP_ROOMY,
    // The same for blocks that come several at a time, and briefly: all sizes share all spans.
    RH_HEAP_BURSTS,
} rh_heap_policy;

typedef struct {
    rh_provider provider;
    rh_heap_policy policy;
    // For a tight heap: the bytes of spans that blocks may share when granules of their own would
    // waste over an eighth. One such block can keep its whole span from the system.
    size_t packing_bytes;
    size_t limit; // On the bytes of all spans; 0 for none.
    // Where idle spans come from before the provider is asked, and go when trimmed.
    rh_heap *parent;
    // Either is charged, or neither: for the heap's live blocks, or for its spans.
    rh_budget *block_budget, *span_budget;
} rh_heap_config;

typedef struct {
    size_t reserved; // In all spans.
    size_t used;     // In blocks, after rounding.
    size_t idle;     // In spans that hold no block.
} rh_heap_usage;

rh_status rh_heap_create(const rh_heap_config *config, rh_heap **out);
// The heap has no span left.
void rh_heap_destroy(rh_heap *heap);

// `allocation` arrives with all but its base and id, and with a size above 0. Blocks start on 256
// bytes, and on a page when their size is a multiple of one.
rh_status rh_heap_alloc(rh_heap *heap, rh_allocation *allocation);

// Describes the block that holds `address`, in any heap. Returns false for an address in no span.
bool rh_heap_find(const void *address, rh_allocation *out);

typedef struct {
    char *span;
    size_t span_bytes, block_bytes;
} rh_block_place;

// This and the next two return false unless a live block holds `address`.
bool rh_heap_find_place(const void *address, rh_block_place *out);

// Something that must end with a block. `end` runs with no lock of the heap's, after the block is
// hidden and before its memory can be used again.
typedef struct rh_block_note {
    void (*end)(struct rh_block_note *note);
    struct rh_block_note *next;
} rh_block_note;

bool rh_heap_add_note(const void *address, rh_block_note *note);
// Calls `edit` on the block's list, under a lock.
bool rh_heap_edit_notes(const void *address, void (*edit)(rh_block_note **notes, void *context),
                        void *context);

// Does nothing unless a live block holds `address`.
void rh_heap_add_borrowers(const void *address, uint64_t borrowers);

// Freeing takes two steps, with any wait between them. This one hides the block that starts at
// `base`, if its kind is among the bits of `kinds`; so of two frees, only one gets the block.
rh_block *rh_heap_detach(const void *base, unsigned kinds, rh_allocation *out);
void rh_heap_release(rh_block *block);
// Before a release that is put off: ends all of the block but its hold on its addresses.
void rh_heap_retire(rh_block *block);
// Instead of the release: hands a detached block out again, as rh_heap_alloc would.
void rh_heap_attach(rh_block *block, rh_allocation *allocation);
// The largest size for which it may be attached.
size_t rh_block_size(const rh_block *block);
// Both steps, for a block that the runtime allocated for itself.
void rh_heap_free(const void *base);
// Frees every block that is not detached.
void rh_heap_free_all(rh_heap *heap);

rh_heap_usage rh_heap_measure(rh_heap *heap);
size_t rh_heap_reserved(const rh_heap *heap);

// Starts a new period, which makes every idle span one period older.
void rh_heap_age(rh_heap *heap);
// Gives back one span that has been idle for `periods` or more, unless that would leave fewer than
// `keep` bytes reserved. Returns whether it did.
bool rh_heap_trim_one(rh_heap *heap, unsigned periods, size_t keep);
// Calls `visit` on each span, under a lock.
void rh_heap_each_span(rh_heap *heap, void (*visit)(void *base, size_t size, bool idle));
