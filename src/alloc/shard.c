#include "alloc/shard.h"

#include "base/poison.h"

#include <stdlib.h>

#define MOST_SPARE_BLOCKS 256
// A shard counts its ids in the bits below this, so that allocating shares no counter.
#define ID_SHARD_SHIFT 44
// Rounding such a span up to granules wastes less than a sixteenth.
#define LEAST_PACKED_SPAN (16 * RH_SPAN_GRANULE)

// Rounding wastes less than a sixteenth above 4 KiB in the first tier and above 1 MiB in the third,
// and less than an eighth in the second.
static const struct {
    unsigned cell_shift;
    size_t largest_block;
    size_t largest_span;
} tiers[] = {
    [RH_TIER_FINE] = {8, 32 * RH_KIB, 2 * RH_MIB},
    [RH_TIER_PAGES] = {12, RH_MIB, 32 * RH_MIB},
    [RH_TIER_WIDE] = {16, 64 * RH_MIB, 256 * RH_MIB},
    [RH_TIER_ALONE] = {48, 0, 0},
};

static struct {
    pthread_mutex_t lock;
    rh_shard *first;
} unused = {.lock = PTHREAD_MUTEX_INITIALIZER};

static rh_shard *take_unused(void) {
    pthread_mutex_lock(&unused.lock);
    rh_shard *shard = unused.first;
    if (shard != NULL)
        unused.first = shard->next_unused;
    pthread_mutex_unlock(&unused.lock);
    return shard;
}

static rh_shard *make_shard(void) {
    static _Atomic uint64_t shards_made;
    rh_shard *shard = calloc(1, sizeof *shard);
    if (shard == NULL)
        return NULL;
    shard->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    shard->next_id = ++shards_made << ID_SHARD_SHIFT;
    rh_list_init(&shard->busy);
    rh_list_init(&shard->idle);
    return shard;
}

rh_shard *rh_shard_create(rh_heap_common *heap) {
    rh_shard *shard = take_unused();
    if (shard == NULL && (shard = make_shard()) == NULL)
        return NULL;
    shard->heap = heap;
    return shard;
}

void rh_shard_destroy(rh_shard *shard) {
    pthread_mutex_lock(&unused.lock);
    shard->next_unused = unused.first;
    unused.first = shard;
    pthread_mutex_unlock(&unused.lock);
}

static rh_tier tier_for(rh_heap_policy policy, size_t size) {
    if (policy == RH_HEAP_BURSTS && size <= tiers[RH_TIER_WIDE].largest_block)
        return RH_TIER_WIDE;
    if (size <= tiers[RH_TIER_FINE].largest_block && size % RH_PAGE_BYTES != 0)
        return RH_TIER_FINE;
    if (size <= tiers[RH_TIER_PAGES].largest_block)
        return RH_TIER_PAGES;
    if (size <= tiers[RH_TIER_WIDE].largest_block && policy == RH_HEAP_ROOMY)
        return RH_TIER_WIDE;
    return RH_TIER_ALONE;
}

rh_request rh_request_for(rh_heap_policy policy, size_t size) {
    const rh_tier tier = tier_for(policy, size);
    const size_t span = rh_round_up(size, RH_SPAN_GRANULE);
    if (tier == RH_TIER_ALONE) {
        const size_t slack = policy != RH_HEAP_TIGHT ? size / 8 : size / 128;
        return (rh_request){tier, span, span, rh_max(span, size + slack)};
    }
    return (rh_request){tier, rh_round_up(size, (size_t)1 << tiers[tier].cell_shift), span,
                        policy != RH_HEAP_TIGHT ? tiers[tier].largest_span : span};
}

bool rh_request_packed(const rh_heap_common *heap, size_t size, rh_request *out) {
    if (tier_for(heap->config.policy, size) != RH_TIER_ALONE ||
        rh_round_up(size, RH_SPAN_GRANULE) - size <= size / 8)
        return false;
    size = rh_round_up(size, (size_t)1 << tiers[RH_TIER_WIDE].cell_shift);
    size_t span = rh_round_up(rh_divide_up(LEAST_PACKED_SPAN, size) * size, RH_SPAN_GRANULE);
    if (heap->packed_bytes + span > heap->config.packing_bytes)
        span = 0;
    *out = (rh_request){RH_TIER_WIDE, size, span, span};
    return true;
}

static bool is_packed(const rh_shard *shard, const rh_span *span) {
    return span->tier == RH_TIER_WIDE && shard->heap->config.policy == RH_HEAP_TIGHT;
}

static void put_spare(rh_shard *shard, rh_range *range) {
    if (range == NULL)
        return;
    rh_block *block = RH_CONTAINER(range, rh_block, range);
    if (shard->spare_count == MOST_SPARE_BLOCKS) {
        free(block);
        return;
    }
    block->range.lower = shard->spare != NULL ? &shard->spare->range : NULL;
    shard->spare = block;
    shard->spare_count++;
}

static rh_block *take_spare(rh_shard *shard, rh_span *span) {
    rh_block *block = shard->spare;
    shard->spare = (rh_block *)block->range.lower;
    shard->spare_count--;
    block->span = span;
    return block;
}

// Two records are the most that one placement needs, so nothing can fail half-way.
static rh_status stock_spares(rh_shard *shard) {
    while (shard->spare_count < 2) {
        rh_block *block = calloc(1, sizeof *block);
        if (block == NULL)
            return rh_out_of_records();
        put_spare(shard, &block->range);
    }
    return RH_OK;
}

void rh_shard_add_idle(rh_shard *shard, rh_span *span) {
    atomic_store_explicit(&span->shard, shard, memory_order_release);
    span->idle_since = atomic_load_explicit(&shard->heap->period, memory_order_relaxed);
    rh_list_append(&shard->idle, &span->link);
    rh_ranges_insert(&shard->idle_spans, &span->whole);
    shard->idle_bytes += span->whole.size;
}

void rh_shard_remove_idle(rh_shard *shard, rh_span *span) {
    if (span->whole.free)
        rh_ranges_remove(&shard->idle_spans, &span->whole);
    rh_list_remove(&span->link);
    shard->idle_bytes -= span->whole.size;
    atomic_store_explicit(&span->shard, NULL, memory_order_relaxed);
}

rh_span *rh_shard_take_idle(rh_shard *shard, const rh_request *request) {
    rh_range *whole = rh_ranges_take(&shard->idle_spans, request->span_least, request->span_most);
    if (whole == NULL)
        return NULL;
    rh_span *span = RH_CONTAINER(whole, rh_span, whole);
    rh_shard_remove_idle(shard, span);
    return span;
}

void rh_shard_show(rh_shard *shard, rh_block *block, rh_allocation *allocation) {
    allocation->base = block->span->base + block->range.offset;
    allocation->id = shard->next_id++;
    block->allocation = *allocation;
    rh_span_show(block->span, block);
    if (block->span->poisons)
        rh_unpoison(allocation->base, allocation->size);
}

static void carve(rh_shard *shard, rh_block *block, const rh_request *request,
                  rh_allocation *allocation) {
    if (request->tier != RH_TIER_ALONE && block->range.size > request->size)
        rh_ranges_split(&shard->free[request->tier], &block->range, request->size,
                        &take_spare(shard, block->span)->range);
    shard->used_bytes += block->range.size;
    rh_shard_show(shard, block, allocation);
}

rh_status rh_shard_place_in(rh_shard *shard, rh_span *span, const rh_request *request,
                            rh_allocation *allocation) {
    rh_status status = stock_spares(shard);
    if (status == RH_OK)
        status = rh_span_set_cells(span, tiers[request->tier].cell_shift);
    if (status != RH_OK) {
        rh_shard_add_idle(shard, span);
        return status;
    }
    atomic_store_explicit(&span->shard, shard, memory_order_release);
    span->tier = request->tier;
    rh_list_append(&shard->busy, &span->link);
    if (span->tier != RH_TIER_ALONE)
        shard->shared_bytes += span->whole.size;
    if (is_packed(shard, span))
        shard->heap->packed_bytes += span->whole.size;
    rh_block *block = take_spare(shard, span);
    block->range = (rh_range){.size = span->whole.size};
    carve(shard, block, request, allocation);
    return RH_OK;
}

rh_status rh_shard_place(rh_shard *shard, const rh_request *request, rh_allocation *allocation) {
    RH_TRY(stock_spares(shard));
    rh_range *range = request->tier == RH_TIER_ALONE
                          ? NULL
                          : rh_ranges_take(&shard->free[request->tier], request->size, SIZE_MAX);
    if (range != NULL) {
        carve(shard, RH_CONTAINER(range, rh_block, range), request, allocation);
        return RH_OK;
    }
    rh_span *span = request->span_most > 0 ? rh_shard_take_idle(shard, request) : NULL;
    return span != NULL ? rh_shard_place_in(shard, span, request, allocation) : RH_NOT_FOUND;
}

void rh_shard_release(rh_shard *shard, rh_block *block) {
    rh_span *span = block->span;
    rh_range *range = &block->range;
    if (span->poisons) // Not when it is hidden, since queued work may use it until now.
        rh_poison(span->base + range->offset, range->size);
    shard->used_bytes -= range->size;
    rh_budget_give(shard->heap->config.block_budget, rh_block_charge(&block->allocation));
    if (span->tier != RH_TIER_ALONE) {
        rh_ranges *free_ranges = &shard->free[span->tier];
        put_spare(shard, rh_ranges_absorb(free_ranges, range, range->lower));
        put_spare(shard, rh_ranges_absorb(free_ranges, range, range->higher));
        if (range->size < span->whole.size) {
            rh_ranges_insert(free_ranges, range);
            return;
        }
        shard->shared_bytes -= span->whole.size;
    }
    if (is_packed(shard, span))
        shard->heap->packed_bytes -= span->whole.size;
    put_spare(shard, range);
    rh_list_remove(&span->link);
    rh_shard_add_idle(shard, span);
}
