// The heap, over addresses that nothing may touch.
#include "alloc/heap.h"
#include "base/pages.h"
#include "support/pattern.h"
#include "support/process.h"
#include "support/test.h"

#include <malloc.h>

static _Atomic size_t provided;
static size_t provider_limit;

static rh_status acquire(void *context, size_t size, void **out) {
    (void)context;
    if (provided + size > provider_limit)
        return rh_fail(RH_NO_MEMORY, "the provider has run dry");
    RH_TRY(rh_pages_reserve(size, RH_SPAN_GRANULE, NULL, out));
    provided += size;
    return RH_OK;
}

static void release(void *context, void *base, size_t size) {
    (void)context;
    provided -= size;
    rh_pages_unmap(base, size);
}

static rh_heap *create(rh_heap_config config) {
    rh_heap *heap;
    config.provider = (rh_provider){.acquire = acquire, .release = release};
    provider_limit = SIZE_MAX;
    RH_REQUIRE(rh_heap_create(&config, &heap) == RH_OK, "%s", rh_failure_text());
    return heap;
}

static void destroy(rh_heap *heap) {
    RH_EXPECT(rh_heap_measure(heap).used == 0, "blocks are left");
    while (rh_heap_trim_one(heap, 0, 0)) {
    }
    RH_EXPECT(rh_heap_reserved(heap) == 0, "spans are left");
    rh_heap_destroy(heap);
}

static rh_allocation allocate(rh_heap *heap, size_t size) {
    rh_allocation block = {.size = size, .kind = RH_MEM_DEVICE, .origin = RH_ORIGIN_HEAP};
    RH_REQUIRE(rh_heap_alloc(heap, &block) == RH_OK, "%s", rh_failure_text());
    return block;
}

static bool is_at(const rh_allocation *block, size_t offset) {
    rh_allocation found;
    return rh_heap_find(block->base + offset, &found) && found.origin == RH_ORIGIN_HEAP &&
           found.id == block->id && found.base == block->base && found.size == block->size;
}

static rh_heap *shared_heap;

// Blocks that overlapped would hide each other's first or last byte.
static void churn(size_t thread) {
    rh_allocation blocks[200] = {0};
    uint64_t random = test_seed() + thread;
    for (size_t step = 0; step < 10000 + RH_COUNT(blocks); step++) {
        const bool ending = step >= 10000;
        rh_allocation *block =
            &blocks[ending ? step - 10000 : test_random_below(&random, RH_COUNT(blocks))];
        if (block->base != NULL) {
            RH_REQUIRE(is_at(block, 0) && is_at(block, block->size - 1) &&
                           !is_at(block, block->size),
                       "a block of %zu bytes was lost", block->size);
            rh_heap_free(block->base);
            RH_REQUIRE(!is_at(block, 0), "a freed block was found");
        }
        if (ending)
            continue;
        *block = allocate(shared_heap, test_random_size(&random, 100 * MIB));
        RH_REQUIRE((uintptr_t)block->base % (block->size % 4096 ? 256 : 4096) == 0, "misaligned");
        if (step % 64 == 0)
            rh_heap_trim_one(shared_heap, 0, 0);
    }
}

RH_TEST(random_blocks_stay_apart_and_all_memory_goes_back) {
    for (rh_heap_policy policy = RH_HEAP_TIGHT; policy <= RH_HEAP_BURSTS; policy++) {
        shared_heap = create((rh_heap_config){.policy = policy, .packing_bytes = 200 * MIB});
        test_run_threads(churn, 4);
        destroy(shared_heap);
        RH_EXPECT(provided == 0, "%zu bytes were kept", provided);
    }
}

RH_TEST(a_shared_span_rounds_a_block_up_by_at_most_an_eighth) {
    rh_heap *heap = create((rh_heap_config){.policy = RH_HEAP_ROOMY});
    for (size_t size = 4 * KIB + 1; size < 300 * MIB; size += size / 7) {
        const rh_allocation block = allocate(heap, size);
        const size_t used = rh_heap_measure(heap).used;
        RH_EXPECT(used >= size && used <= size + size / 8, "%zu bytes take %zu", size, used);
        rh_heap_free(block.base);
    }
    destroy(heap);
}

RH_TEST(a_tight_heap_packs_wasteful_blocks_and_strands_no_more_than_it_may) {
    static rh_allocation blocks[1000];
    const size_t allowed = 256 * MIB;
    for (size_t size = MIB + 1; size < 20 * MIB; size += size / 11) {
        rh_heap *heap = create((rh_heap_config){.policy = RH_HEAP_TIGHT, .packing_bytes = allowed});
        size_t count = 0;
        while (count * size < 2 * allowed) {
            const size_t before = rh_heap_reserved(heap);
            blocks[count] = allocate(heap, size);
            if (rh_heap_reserved(heap) != before && before < allowed / 2) // The rest are full.
                RH_EXPECT(before <= count * (size + size / 8), "%zu blocks of %zu bytes take %zu",
                          count, size, before);
            count++;
        }
        size_t alone = 0;
        for (size_t i = 0; i < count; i++) {
            if (i % 7 != 0)
                rh_heap_free(blocks[i].base);
            else
                alone += rh_round_up(size, RH_SPAN_GRANULE);
        }
        const rh_heap_usage usage = rh_heap_measure(heap);
        RH_EXPECT(usage.reserved - usage.idle <= alone + allowed, "blocks of %zu bytes keep %zu",
                  size, usage.reserved - usage.idle);
        rh_heap_free_all(heap);
        destroy(heap);
    }
}

static void use_once(size_t thread) {
    rh_heap_free(allocate(shared_heap, 1 + thread).base);
}

// Heaps that kept their shards would each come to hold one for every thread.
RH_TEST(the_records_of_a_destroyed_heap_serve_any_later_one) {
    rh_heap *heaps[40];
    for (size_t i = 0; i < RH_COUNT(heaps); i++)
        heaps[i] = create((rh_heap_config){0});
    size_t early = 0;
    for (size_t i = 0; i < RH_COUNT(heaps); i++) {
        early = i == 1 ? mallinfo2().uordblks : early;
        shared_heap = heaps[i];
        test_run_threads(use_once, 16);
        destroy(heaps[i]);
    }
    RH_EXPECT(mallinfo2().uordblks < early + 4 * MIB, "from %zu bytes to %zu", early,
              mallinfo2().uordblks);
}

RH_TEST(only_one_free_gets_a_block_and_only_for_its_kind) {
    rh_heap *heap = create((rh_heap_config){0});
    rh_allocation block = allocate(heap, 1000), described;
    RH_EXPECT(rh_heap_detach(block.base, 1U << RH_MEM_PINNED, &described) == NULL, "wrong kind");
    RH_EXPECT(rh_heap_detach(block.base + 256, ~0U, &described) == NULL, "not its start");
    rh_block *detached = rh_heap_detach(block.base, 1U << RH_MEM_DEVICE, &described);
    RH_REQUIRE(detached != NULL && described.id == block.id, "it was not found");
    RH_EXPECT(rh_heap_detach(block.base, ~0U, &described) == NULL, "it was freed twice");
    RH_EXPECT(allocate(heap, 1000).base != block.base, "it was reused before its release");
    rh_heap_release(detached);
    rh_heap_free_all(heap);
    destroy(heap);
}

RH_TEST(trimming_spares_young_spans_and_what_it_is_told_to_keep) {
    rh_heap *heap = create((rh_heap_config){0});
    const rh_allocation old = allocate(heap, 8 * MIB), young = allocate(heap, 4 * MIB);
    rh_heap_free(old.base);
    rh_heap_age(heap);
    rh_heap_free(young.base);
    RH_EXPECT(!rh_heap_trim_one(heap, 1, 5 * MIB), "it went below what is to be kept");
    RH_EXPECT(rh_heap_trim_one(heap, 1, 0) && provided == 4 * MIB, "the old span stayed");
    RH_EXPECT(!rh_heap_trim_one(heap, 1, 0), "the young span went");
    destroy(heap);
}

RH_TEST(a_heap_borrows_its_parents_idle_spans_and_returns_them) {
    rh_heap *parent = create((rh_heap_config){0});
    rh_heap *child = create((rh_heap_config){.parent = parent});
    rh_heap_free(allocate(parent, 8 * MIB).base);
    rh_heap_free(allocate(child, 8 * MIB).base);
    RH_EXPECT(provided == 8 * MIB && rh_heap_reserved(parent) == 0, "%zu bytes", provided);
    destroy(child);
    RH_EXPECT(rh_heap_measure(parent).idle == 8 * MIB, "the span did not return");
    destroy(parent);
}

RH_TEST(a_limit_holds) {
    rh_heap *heap = create((rh_heap_config){.limit = 6 * MIB});
    allocate(heap, 4 * MIB);
    RH_EXPECT(rh_heap_alloc(heap, &(rh_allocation){.size = 4 * MIB}) == RH_NO_MEMORY, "no limit");
    allocate(heap, 2 * MIB);
    rh_heap_free_all(heap);
    destroy(heap);
}

RH_TEST(a_heap_uses_all_that_a_dry_provider_gave_it) {
    rh_heap *heap = create((rh_heap_config){.policy = RH_HEAP_ROOMY});
    provider_limit = 22 * MIB;
    size_t count = 0;
    while (rh_heap_alloc(heap, &(rh_allocation){.size = 64 * KIB}) == RH_OK)
        count++;
    RH_EXPECT(count == 22 * MIB / (64 * KIB), "%zu blocks", count);
    rh_heap_free_all(heap);
    destroy(heap);
}
