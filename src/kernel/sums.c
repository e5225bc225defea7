// Makes the atomic additions that were left for later.
#include "kernel/sums.h"

#include "base/util.h"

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

static void vacate(rh_pending_sums *table, uint32_t slot) {
    rh_sums *sums = RH_CONTAINER(table, rh_sums, table);
    if (table->slots[slot].type != RH_SUM_NONE)
        settle(&table->slots[slot]);
    else
        sums->used[sums->used_count++] = (uint16_t)slot;
}

void rh_sums_init(rh_sums *sums) {
    sums->table.vacate = vacate;
}

void rh_sums_settle(rh_sums *sums) {
    for (uint32_t i = 0; i < sums->used_count; i++)
        settle(&sums->table.slots[sums->used[i]]);
}

void rh_sums_drop(rh_sums *sums) {
    while (sums->used_count > 0)
        sums->table.slots[sums->used[--sums->used_count]].type = RH_SUM_NONE;
}
