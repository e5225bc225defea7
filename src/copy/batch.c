#include "copy/batch.h"

#include "base/util.h"

#include <string.h>

// A chain runs on a single block, which moves this much in the time of a submission.
#define LARGEST_CHAINED (32 * RH_KIB)

typedef struct {
    intptr_t dst, src, size; // Signed, since AVX2 compares only those.
} copy;

void rh_batch_clear(rh_batch *batch) {
    batch->count = batch->chains.chain_count = batch->chains.largest = 0;
    memset(batch->chains.late, 0, sizeof batch->chains.late);
    batch->written = batch->read = (rh_bounds){UINTPTR_MAX, 0};
}

static bool touches(rh_bounds bounds, const char *base, size_t size) {
    return (uintptr_t)base < bounds.high && bounds.low < (uintptr_t)base + size;
}

static void extend(rh_bounds *bounds, const char *base, size_t size) {
    bounds->low = rh_min(bounds->low, (uintptr_t)base);
    bounds->high = rh_max(bounds->high, (uintptr_t)base + size);
}

// Without branches, so that a loop over it vectorises. A copy and its exact repeat write the same
// bytes, in either order.
static inline __attribute__((always_inline)) intptr_t depends(const rh_copy_chains *chains,
                                                              size_t index, copy late) {
    const copy early = {(intptr_t)chains->dst[index], (intptr_t)chains->src[index],
                        chains->size[index]};
    const intptr_t rewrites =
        (late.dst < early.dst + early.size) & (early.dst < late.dst + late.size);
    const intptr_t reads = (late.src < early.dst + early.size) & (early.dst < late.src + late.size);
    const intptr_t spoils =
        (late.dst < early.src + early.size) & (early.src < late.dst + late.size);
    const intptr_t differs =
        (late.dst != early.dst) | (late.src != early.src) | (late.size != early.size);
    return (rewrites | reads | spoils) & differs;
}

__attribute__((target("avx2"))) static bool depends_on_any(const rh_batch *batch, copy late) {
    intptr_t any = 0;
    for (size_t i = 0; i < batch->count; i++)
        any |= depends(&batch->chains, i, late);
    return any != 0;
}

// The one chain that the copy must follow: `chain_count` for none, and RH_BATCH_END when no chain
// can take it.
static uint32_t chain_for(const rh_batch *batch, char *dst, const char *src, uint32_t size) {
    const rh_copy_chains *chains = &batch->chains;
    const copy late = {(intptr_t)dst, (intptr_t)src, size};
    uint32_t chain = chains->chain_count;
    if (!touches(batch->written, dst, size) && !touches(batch->written, src, size) &&
        !touches(batch->read, dst, size))
        return chain;
    if (__builtin_cpu_supports("avx2") && !depends_on_any(batch, late))
        return chain;
    for (size_t i = 0; i < batch->count; i++) {
        if (!depends(chains, i, late))
            continue;
        if ((chain != chains->chain_count && chain != batch->chain_of[i]) ||
            rh_max(size, chains->size[i]) > LARGEST_CHAINED)
            return RH_BATCH_END;
        chain = batch->chain_of[i];
    }
    return chain;
}

bool rh_batch_add(rh_batch *batch, char *dst, const char *src, uint32_t size) {
    rh_copy_chains *chains = &batch->chains;
    const uint32_t chain =
        batch->count == RH_BATCH_COPIES ? RH_BATCH_END : chain_for(batch, dst, src, size);
    if (chain == RH_BATCH_END)
        return false;
    const uint8_t index = (uint8_t)batch->count++;
    chains->dst[index] = dst;
    chains->src[index] = src;
    chains->size[index] = size;
    chains->next[index] = RH_BATCH_END;
    chains->largest = (uint32_t)rh_max(chains->largest, size);
    if (chain == chains->chain_count)
        chains->first[chains->chain_count++] = index;
    else
        chains->next[batch->last_of[chain]] = index;
    batch->last_of[chain] = index;
    batch->chain_of[index] = (uint8_t)chain;
    extend(&batch->written, dst, size);
    extend(&batch->read, src, size);
    return true;
}

void rh_batch_delay_latest(rh_batch *batch) {
    const unsigned chain = batch->chain_of[batch->count - 1];
    batch->chains.late[chain / 64] |= UINT64_C(1) << chain % 64;
}
