#include "alloc/span.h"

#include "base/poison.h"

#include <pthread.h>
#include <stdlib.h>

#define LEAF_GRANULES 8192
#define LEAF_COUNT (RH_MAX_BYTES / RH_SPAN_GRANULE / LEAF_GRANULES)

typedef struct {
    rh_span *_Atomic spans[LEAF_GRANULES];
} leaf;

static struct {
    pthread_mutex_t lock; // Guards `spare`, and all writes to the leaves.
    rh_link spare;
    leaf *_Atomic leaves[LEAF_COUNT]; // Never freed.
} table = {.lock = PTHREAD_MUTEX_INITIALIZER, .spare = RH_LIST_INIT(table.spare)};

static bool make_leaves_locked(uintptr_t base, size_t size) {
    const size_t leaf_bytes = LEAF_GRANULES * RH_SPAN_GRANULE;
    for (size_t i = base / leaf_bytes; i <= (base + size - 1) / leaf_bytes; i++)
        if (table.leaves[i] == NULL && (table.leaves[i] = calloc(1, sizeof(leaf))) == NULL)
            return false;
    return true;
}

static void point_granules_locked(const rh_span *span, rh_span *target) {
    const size_t first = (uintptr_t)span->base / RH_SPAN_GRANULE;
    for (size_t i = first; i < first + span->whole.size / RH_SPAN_GRANULE; i++)
        atomic_store_explicit(&table.leaves[i / LEAF_GRANULES]->spans[i % LEAF_GRANULES], target,
                              memory_order_release);
}

static rh_span *take_record_locked(void) {
    if (rh_list_empty(&table.spare))
        return calloc(1, sizeof(rh_span));
    return RH_CONTAINER(rh_list_take_first(&table.spare), rh_span, link);
}

rh_status rh_span_create(void *base, size_t size, bool poisons, rh_span **out) {
    if ((uintptr_t)base % RH_SPAN_GRANULE != 0 || (uintptr_t)base + size > RH_MAX_BYTES)
        return rh_fail(RH_DRIVER_ERROR, "new memory at %p is not on a 2 MiB boundary", base);
    pthread_mutex_lock(&table.lock);
    rh_span *span = make_leaves_locked((uintptr_t)base, size) ? take_record_locked() : NULL;
    if (span != NULL) {
        span->base = base;
        span->poisons = poisons;
        span->whole = (rh_range){.size = size};
        span->cell_shift = rh_highest_bit(RH_MAX_BYTES); // One cell, should it never get more.
        point_granules_locked(span, span);
    }
    pthread_mutex_unlock(&table.lock);
    if (span != NULL && poisons)
        rh_poison(base, size);
    *out = span;
    return span != NULL ? RH_OK : rh_out_of_records();
}

void rh_span_destroy(rh_span *span) {
    if (span->poisons)
        rh_unpoison(span->base, span->whole.size);
    free((void *)span->cells);
    span->cells = NULL;
    span->cell_capacity = 0;
    pthread_mutex_lock(&table.lock);
    point_granules_locked(span, NULL);
    rh_list_append(&table.spare, &span->link);
    pthread_mutex_unlock(&table.lock);
}

rh_span *rh_span_at(const void *address) {
    const size_t granule = (uintptr_t)address / RH_SPAN_GRANULE;
    if (granule / LEAF_GRANULES >= LEAF_COUNT)
        return NULL;
    const leaf *found = table.leaves[granule / LEAF_GRANULES];
    return found != NULL ? found->spans[granule % LEAF_GRANULES] : NULL;
}

rh_status rh_span_set_cells(rh_span *span, unsigned cell_shift) {
    const size_t count = ((span->whole.size - 1) >> cell_shift) + 1;
    if (count > span->cell_capacity) {
        rh_block **cells = (rh_block **)malloc(count * sizeof *cells);
        if (cells == NULL)
            return rh_out_of_records();
        free((void *)span->cells);
        span->cells = cells;
        span->cell_capacity = count;
    }
    span->cell_shift = cell_shift;
    return RH_OK;
}

static uint64_t bit(size_t index) {
    return UINT64_C(1) << index % 64;
}

void rh_span_show(rh_span *span, rh_block *block) {
    const size_t cell = block->range.offset >> span->cell_shift;
    span->cells[cell] = block;
    span->starts[cell / 64] |= bit(cell);
    span->summary[cell / 64 / 64] |= bit(cell / 64);
}

void rh_span_hide(rh_span *span, const rh_block *block) {
    const size_t cell = block->range.offset >> span->cell_shift;
    if ((span->starts[cell / 64] &= ~bit(cell)) == 0)
        span->summary[cell / 64 / 64] &= ~bit(cell / 64);
}

rh_block *rh_span_block_before(const rh_span *span, size_t offset) {
    const size_t cell = offset >> span->cell_shift;
    size_t word = cell / 64;
    uint64_t starts = span->starts[word] & (bit(cell) | (bit(cell) - 1));
    if (starts == 0) {
        size_t group = word / 64;
        uint64_t words = span->summary[group] & (bit(word) - 1);
        while (words == 0 && group > 0)
            words = span->summary[--group];
        if (words == 0)
            return NULL;
        word = group * 64 + rh_highest_bit(words);
        starts = span->starts[word];
    }
    return span->cells[word * 64 + rh_highest_bit(starts)];
}
