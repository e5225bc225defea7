#include "alloc/heap.h"

#include "alloc/shard.h"
#include "base/pages.h"
#include "base/poison.h"

#include <stdlib.h>

#define SHARD_COUNT 16
#define BURST_BLOCKS 6
// After each poisoned block, so that an overrun by a few elements does not land in the next.
#define PADDING_BYTES 256

struct rh_heap {
    rh_heap_common common;
    rh_shard *_Atomic shards[SHARD_COUNT]; // The first always exists; the others come with threads.
    atomic_size_t reserved;
};

rh_status rh_heap_create(const rh_heap_config *config, rh_heap **out) {
    rh_heap *heap = calloc(1, sizeof *heap);
    if (heap == NULL || (heap->shards[0] = rh_shard_create(&heap->common)) == NULL) {
        free(heap);
        return rh_out_of_records();
    }
    heap->common.config = *config;
    *out = heap;
    return RH_OK;
}

void rh_heap_destroy(rh_heap *heap) {
    for (size_t i = 0; i < SHARD_COUNT; i++)
        if (heap->shards[i] != NULL)
            rh_shard_destroy(heap->shards[i]);
    free(heap);
}

static rh_shard *own_shard(rh_heap *heap) {
    static atomic_uint threads_seen;
    static _Thread_local unsigned thread_number;
    if (thread_number == 0)
        thread_number = ++threads_seen;
    rh_shard *_Atomic *slot = &heap->shards[(thread_number - 1) % SHARD_COUNT];
    rh_shard *shard = *slot;
    if (shard != NULL)
        return shard;
    rh_shard *made = rh_shard_create(&heap->common);
    if (made == NULL)
        return heap->shards[0];
    if (!atomic_compare_exchange_strong(slot, &shard, made))
        rh_shard_destroy(made);
    return *slot;
}

// Calls `visit` on each shard, under its lock, until one call returns true.
static bool any_shard(rh_heap *heap, bool (*visit)(rh_shard *shard, void *context), void *context) {
    bool done = false;
    for (size_t i = 0; i < SHARD_COUNT && !done; i++) {
        rh_shard *shard = heap->shards[i];
        if (shard == NULL)
            continue;
        pthread_mutex_lock(&shard->lock);
        done = visit(shard, context);
        pthread_mutex_unlock(&shard->lock);
    }
    return done;
}

typedef struct {
    const rh_request *request;
    rh_allocation *allocation;
    rh_span *span;
} search;

static bool take_idle(rh_shard *shard, void *context) {
    search *wanted = context;
    return (wanted->span = rh_shard_take_idle(shard, wanted->request)) != NULL;
}

static bool place(rh_shard *shard, void *context) {
    const search *wanted = context;
    return rh_shard_place(shard, wanted->request, wanted->allocation) == RH_OK;
}

static rh_status add_reserved(rh_heap *heap, size_t size) {
    const rh_heap_config *config = &heap->common.config;
    const size_t reserved = atomic_fetch_add(&heap->reserved, size) + size;
    const rh_status status =
        config->limit != 0 && reserved > config->limit
            ? rh_fail(RH_NO_MEMORY, "%zu more bytes would pass the limit of %zu", size,
                      config->limit)
            : rh_budget_take(config->span_budget, size);
    if (status != RH_OK)
        heap->reserved -= size;
    return status;
}

static void remove_reserved(rh_heap *heap, size_t size) {
    rh_budget_give(heap->common.config.span_budget, size);
    heap->reserved -= size;
}

static rh_status acquire_span(rh_heap *heap, size_t size, rh_span **out) {
    const rh_provider *provider = &heap->common.config.provider;
    void *base = NULL;
    RH_TRY(add_reserved(heap, size));
    rh_status status = provider->acquire(provider->context, size, &base);
    if (status == RH_OK && (status = rh_span_create(base, size, provider->poisons, out)) != RH_OK)
        provider->release(provider->context, base, size);
    if (status != RH_OK)
        remove_reserved(heap, size);
    return status;
}

static void add_idle(rh_heap *heap, rh_span *span) {
    rh_shard *shard = own_shard(heap);
    pthread_mutex_lock(&shard->lock);
    rh_shard_add_idle(shard, span);
    pthread_mutex_unlock(&shard->lock);
}

// The span is about as large as the heap would have asked for, since all of it counts as in use.
static bool borrow_span(rh_heap *heap, size_t size, search *wanted) {
    rh_heap *parent = heap->common.config.parent;
    rh_request request = *wanted->request;
    request.span_most = rh_min(request.span_most, size + size / 2);
    search in_parent = {.request = &request};
    if (parent == NULL || !any_shard(parent, take_idle, &in_parent))
        return false;
    if (add_reserved(heap, in_parent.span->whole.size) != RH_OK) {
        add_idle(parent, in_parent.span);
        return false;
    }
    parent->reserved -= in_parent.span->whole.size;
    wanted->span = in_parent.span;
    return true;
}

static rh_status obtain_span(rh_heap *heap, size_t shared_bytes, search *wanted) {
    const rh_request *request = wanted->request;
    if (heap->common.config.policy == RH_HEAP_BURSTS)
        shared_bytes =
            rh_max(shared_bytes, rh_round_up(BURST_BLOCKS * request->size, RH_SPAN_GRANULE));
    // Doubling keeps the calls to the provider few.
    const size_t size = request->tier == RH_TIER_ALONE
                            ? request->span_least
                            : rh_clamp(shared_bytes, request->span_least, request->span_most);
    if (any_shard(heap, take_idle, wanted) || borrow_span(heap, size, wanted))
        return RH_OK;
    if (size > request->span_least && acquire_span(heap, size, &wanted->span) == RH_OK)
        return RH_OK;
    return acquire_span(heap, request->span_least, &wanted->span);
}

static rh_status grow(rh_heap *heap, rh_shard *shard, size_t shared_bytes, search *wanted) {
    rh_status status = obtain_span(heap, shared_bytes, wanted);
    if (status != RH_OK)
        return any_shard(heap, place, wanted) ? RH_OK : status;
    pthread_mutex_lock(&shard->lock);
    status = rh_shard_place_in(shard, wanted->span, wanted->request, wanted->allocation);
    pthread_mutex_unlock(&shard->lock);
    return status;
}

// Whole pages stay so, since that is what aligns them.
static size_t padded(const rh_heap *heap, size_t size) {
    if (!heap->common.config.provider.poisons)
        return size;
    return size + (size % RH_PAGE_BYTES == 0 ? RH_PAGE_BYTES : PADDING_BYTES);
}

static rh_status satisfy(rh_heap *heap, const rh_request *request, rh_allocation *allocation) {
    rh_shard *shard = own_shard(heap);
    pthread_mutex_lock(&shard->lock);
    const rh_status status = rh_shard_place(shard, request, allocation);
    const size_t shared_bytes = shard->shared_bytes;
    pthread_mutex_unlock(&shard->lock);
    if (status != RH_NOT_FOUND || request->span_most == 0)
        return status;
    return grow(heap, shard, shared_bytes, &(search){request, allocation, NULL});
}

rh_status rh_heap_alloc(rh_heap *heap, rh_allocation *allocation) {
    RH_TRY(rh_pages_check_size(allocation->size));
    const size_t size = padded(heap, allocation->size);
    rh_budget *budget = heap->common.config.block_budget;
    RH_TRY(rh_budget_take(budget, rh_block_charge(allocation)));
    rh_request request;
    if (rh_request_packed(&heap->common, size, &request) &&
        satisfy(heap, &request, allocation) == RH_OK)
        return RH_OK;
    request = rh_request_for(heap->common.config.policy, size);
    const rh_status status = satisfy(heap, &request, allocation);
    if (status != RH_OK)
        rh_budget_give(budget, rh_block_charge(allocation));
    return status;
}

// Locks the shard of the span that holds `address`. `*span` is NULL when there is none; the result
// is NULL then, and also while the span is idle and on its way between shards.
static rh_shard *lock_at(const void *address, rh_span **span) {
    for (;;) {
        *span = rh_span_at(address);
        rh_shard *shard = *span != NULL ? (*span)->shard : NULL;
        if (shard == NULL)
            return NULL;
        pthread_mutex_lock(&shard->lock);
        if ((*span)->shard == shard && rh_span_at(address) == *span)
            return shard;
        pthread_mutex_unlock(&shard->lock);
    }
}

static rh_block *block_at_locked(const rh_span *span, const char *address) {
    rh_block *block = rh_span_block_before(span, (size_t)(address - span->base));
    return block != NULL && rh_allocation_holds(&block->allocation, address, 1) ? block : NULL;
}

bool rh_heap_find(const void *address, rh_allocation *out) {
    rh_span *span;
    rh_shard *shard = lock_at(address, &span);
    if (span == NULL)
        return false;
    const rh_block *block = shard != NULL ? block_at_locked(span, address) : NULL;
    *out = block != NULL ? block->allocation : (rh_allocation){.origin = RH_ORIGIN_FREED};
    if (shard != NULL)
        pthread_mutex_unlock(&shard->lock);
    return true;
}

// Leaves the block's shard locked, unless it gives NULL.
static rh_block *lock_block(const void *address) {
    rh_span *span;
    rh_shard *shard = lock_at(address, &span);
    rh_block *block = shard != NULL ? block_at_locked(span, address) : NULL;
    if (shard != NULL && block == NULL)
        pthread_mutex_unlock(&shard->lock);
    return block;
}

bool rh_heap_find_place(const void *address, rh_block_place *out) {
    const rh_block *block = lock_block(address);
    if (block == NULL)
        return false;
    *out = (rh_block_place){block->span->base, block->span->whole.size, block->range.size};
    pthread_mutex_unlock(&block->span->shard->lock);
    return true;
}

bool rh_heap_edit_notes(const void *address, void (*edit)(rh_block_note **notes, void *context),
                        void *context) {
    rh_block *block = lock_block(address);
    if (block == NULL)
        return false;
    edit(&block->notes, context);
    pthread_mutex_unlock(&block->span->shard->lock);
    return true;
}

void rh_heap_add_borrowers(const void *address, uint64_t borrowers) {
    rh_block *block = lock_block(address);
    if (block == NULL)
        return;
    block->allocation.borrowers |= borrowers;
    pthread_mutex_unlock(&block->span->shard->lock);
}

static void push_note(rh_block_note **notes, void *context) {
    rh_block_note *note = context;
    note->next = *notes;
    *notes = note;
}

bool rh_heap_add_note(const void *address, rh_block_note *note) {
    return rh_heap_edit_notes(address, push_note, note);
}

rh_block *rh_heap_detach(const void *base, unsigned kinds, rh_allocation *out) {
    rh_block *block = lock_block(base);
    if (block == NULL)
        return NULL;
    const bool chosen = block->allocation.base == base && (kinds >> block->allocation.kind & 1);
    if (chosen) {
        rh_span_hide(block->span, block);
        *out = block->allocation;
    }
    pthread_mutex_unlock(&block->span->shard->lock);
    return chosen ? block : NULL;
}

static void end_notes(rh_block *block) {
    for (rh_block_note *note; (note = block->notes) != NULL;) {
        block->notes = note->next;
        note->end(note);
    }
}

void rh_heap_retire(rh_block *block) {
    end_notes(block);
    if (block->span->poisons)
        rh_poison(block->allocation.base, block->allocation.size);
    const rh_shard *shard = block->span->shard;
    rh_budget_give(shard->heap->config.block_budget, rh_block_charge(&block->allocation));
    block->allocation.size = 0;
}

void rh_heap_release(rh_block *block) {
    end_notes(block);
    rh_shard *shard = block->span->shard;
    pthread_mutex_lock(&shard->lock);
    rh_shard_release(shard, block);
    pthread_mutex_unlock(&shard->lock);
}

void rh_heap_attach(rh_block *block, rh_allocation *allocation) {
    rh_shard *shard = block->span->shard;
    pthread_mutex_lock(&shard->lock);
    rh_shard_show(shard, block, allocation);
    pthread_mutex_unlock(&shard->lock);
}

size_t rh_block_size(const rh_block *block) {
    return block->range.size - (block->span->poisons ? PADDING_BYTES : 0);
}

void rh_heap_free(const void *base) {
    rh_allocation allocation;
    rh_heap_release(rh_heap_detach(base, ~0U, &allocation));
}

// Stops at a block with notes, which it leaves hidden for a release outside the lock.
static bool free_all(rh_shard *shard, void *context) {
    rh_block **noted = context;
    RH_LIST_EACH (link, &shard->busy) {
        rh_span *span = RH_CONTAINER(link, rh_span, link);
        for (rh_block *block; (block = rh_span_block_before(span, span->whole.size - 1)) != NULL;) {
            rh_span_hide(span, block);
            if (block->notes != NULL) {
                *noted = block;
                return true;
            }
            rh_shard_release(shard, block);
        }
    }
    return false;
}

void rh_heap_free_all(rh_heap *heap) {
    for (rh_block *noted; any_shard(heap, free_all, &noted);)
        rh_heap_release(noted);
}

static bool add_usage(rh_shard *shard, void *context) {
    rh_heap_usage *usage = context;
    usage->used += shard->used_bytes;
    usage->idle += shard->idle_bytes;
    return false;
}

rh_heap_usage rh_heap_measure(rh_heap *heap) {
    rh_heap_usage usage = {0};
    any_shard(heap, add_usage, &usage);
    usage.reserved = rh_max(heap->reserved, usage.used + usage.idle);
    return usage;
}

size_t rh_heap_reserved(const rh_heap *heap) {
    return atomic_load_explicit(&heap->reserved, memory_order_relaxed);
}

void rh_heap_age(rh_heap *heap) {
    heap->common.period++;
}

typedef struct {
    unsigned periods;
    size_t most_bytes;
    rh_span *span;
} trim;

static bool take_old(rh_shard *shard, void *context) {
    trim *wanted = context;
    RH_LIST_EACH (link, &shard->idle) {
        rh_span *span = RH_CONTAINER(link, rh_span, link);
        if (shard->heap->period - span->idle_since < wanted->periods)
            break;
        if (span->whole.size <= wanted->most_bytes) {
            rh_shard_remove_idle(shard, span);
            wanted->span = span;
            return true;
        }
    }
    return false;
}

bool rh_heap_trim_one(rh_heap *heap, unsigned periods, size_t keep) {
    const size_t reserved = heap->reserved;
    trim wanted = {periods, reserved - keep, NULL};
    if (reserved <= keep || !any_shard(heap, take_old, &wanted))
        return false;
    char *base = wanted.span->base;
    const size_t size = wanted.span->whole.size;
    rh_heap *parent = heap->common.config.parent;
    if (parent == NULL) {
        rh_span_destroy(wanted.span); // First, since the addresses may be reused at once.
        heap->common.config.provider.release(heap->common.config.provider.context, base, size);
    } else {
        parent->reserved += size;
        add_idle(parent, wanted.span);
    }
    remove_reserved(heap, size);
    return true;
}

typedef struct {
    void (*visit)(void *base, size_t size, bool idle);
} span_visitor;

static bool visit_spans(rh_shard *shard, void *context) {
    const span_visitor *visitor = context;
    rh_link *lists[] = {&shard->busy, &shard->idle};
    for (size_t i = 0; i < RH_COUNT(lists); i++) {
        RH_LIST_EACH (link, lists[i]) {
            const rh_span *span = RH_CONTAINER(link, rh_span, link);
            visitor->visit(span->base, span->whole.size, lists[i] == &shard->idle);
        }
    }
    return false;
}

void rh_heap_each_span(rh_heap *heap, void (*visit)(void *base, size_t size, bool idle)) {
    any_shard(heap, visit_spans, &(span_visitor){visit});
}
