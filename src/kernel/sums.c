// Makes the atomic additions that were left for later.
#include "kernel/sums.h"

#include "base/util.h"

// Vector code is made only of values that have at most 128 bits.
#define WIDEST_ACCESS_BYTES 16

static void settle(const rh_pending_sum *sum) {
    switch (sum->type) {
    case RH_SUM_U32:
        __atomic_fetch_add((uint32_t *)sum->address, sum->u32, __ATOMIC_RELAXED);
        break;
    case RH_SUM_U64:
        __atomic_fetch_add((uint64_t *)sum->address, sum->u64, __ATOMIC_RELAXED);
        break;
    case RH_SUM_F32:
        __atomic_fetch_add((float *)sum->address, sum->f32, __ATOMIC_RELAXED);
        break;
    default:
        __atomic_fetch_add((double *)sum->address, sum->f64, __ATOMIC_RELAXED);
    }
}

static void assign(rh_pending_sums *table, rh_pending_sum *slot, void *address) {
    rh_sums *sums = RH_CONTAINER(table, rh_sums, table);
    // A locked instruction waits for its line alone, so it had better be there by then.
    __builtin_prefetch(address, 0, 2);
    if (slot->type != RH_SUM_NONE)
        settle(slot);
    else
        sums->used[sums->used_count++] = (uint16_t)(slot - table->slots);
    slot->address = address;
    const uintptr_t low = (uintptr_t)address - (WIDEST_ACCESS_BYTES - 1);
    const uintptr_t end = (uintptr_t)address + sizeof slot->u64;
    const uintptr_t old_end = table->span == 0 ? end : table->low + table->span;
    table->low = table->span == 0 ? low : rh_min(table->low, low);
    table->span = rh_max(old_end, end) - table->low;
}

static void settle_all(rh_pending_sums *table) {
    rh_sums *sums = RH_CONTAINER(table, rh_sums, table);
    for (uint32_t i = 0; i < sums->used_count; i++)
        settle(&table->slots[sums->used[i]]);
    rh_sums_drop(sums);
}

void rh_sums_init(rh_sums *sums) {
    sums->table.assign = assign;
    sums->table.settle_all = settle_all;
}

void rh_sums_drop(rh_sums *sums) {
    while (sums->used_count > 0)
        sums->table.slots[sums->used[--sums->used_count]].type = RH_SUM_NONE;
    sums->table.span = 0;
}
