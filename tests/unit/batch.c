// A batch has the effect of its copies in order, whichever way its chains interleave.
#include "copy/batch.h"
#include "support/pattern.h"
#include "support/test.h"

#include <string.h>

#define ROOM (16 * KIB)

static char memory[ROOM], wanted[ROOM];

static void run_interleaved(const rh_copy_chains *chains, uint64_t *random) {
    uint8_t next[RH_BATCH_COPIES];
    memcpy(next, chains->first, sizeof next);
    for (size_t live = chains->chain_count; live > 0;) {
        uint8_t *copy = &next[test_random_below(random, live)];
        memcpy(chains->dst[*copy], chains->src[*copy], chains->size[*copy]);
        if ((*copy = chains->next[*copy]) == RH_BATCH_END)
            *copy = next[--live];
    }
}

// Copies lie on a coarse grid, so that many repeat each other exactly.
static void fill_batch(rh_batch *batch, uint64_t *random) {
    const size_t grid = test_random_size(random, 64), places = 3 + test_random_size(random, 250);
    rh_batch_clear(batch);
    for (;;) {
        const size_t size = grid * test_random_size(random, 2);
        const size_t to = test_random_below(random, places) * grid;
        const size_t from = test_random_below(random, places) * grid;
        if (to < from + size && from < to + size)
            continue;
        if (!rh_batch_add(batch, memory + to, memory + from, (uint32_t)size))
            return;
        memcpy(wanted + to, wanted + from, size);
    }
}

RH_TEST(chains_keep_every_dependence) {
    uint64_t random = test_seed();
    for (uint64_t round = 0; round < 20000; round++) {
        rh_batch batch;
        test_pattern_write(memory, ROOM, round);
        memcpy(wanted, memory, ROOM);
        fill_batch(&batch, &random);
        run_interleaved(&batch.chains, &random);
        RH_REQUIRE(batch.count > 0 && memcmp(memory, wanted, ROOM) == 0, "round %d", (int)round);
    }
}

RH_TEST(independent_copies_fill_a_batch_side_by_side) {
    rh_batch batch;
    rh_batch_clear(&batch);
    for (size_t i = 0; i <= RH_BATCH_COPIES; i++)
        RH_EXPECT(rh_batch_add(&batch, memory + i * 64, memory + i * 64 + 32, 32) ==
                      (i < RH_BATCH_COPIES),
                  "copy %zu", i);
    RH_EXPECT(batch.chains.chain_count == RH_BATCH_COPIES, "%u chains", batch.chains.chain_count);
}
