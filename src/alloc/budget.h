// Counts bytes against the size of a device that has no driver to count them. Takes no lock.
#pragma once

#include "base/status.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    size_t size;
    atomic_size_t used;
    atomic_ptrdiff_t *published; // Follows each change of `used`, for other processes. Or NULL.
} rh_budget;

static inline size_t rh_budget_left(const rh_budget *budget) {
    return budget->size - budget->used;
}

static inline void rh_budget_publish(rh_budget *budget, ptrdiff_t change) {
    if (budget->published != NULL)
        atomic_fetch_add_explicit(budget->published, change, memory_order_relaxed);
}

// In both of these, NULL stands for a budget with no limit.

static inline rh_status rh_budget_take(rh_budget *budget, size_t bytes) {
    if (budget == NULL)
        return RH_OK;
    size_t used = atomic_load_explicit(&budget->used, memory_order_relaxed);
    do {
        if (bytes > budget->size - used)
            return rh_fail(RH_NO_MEMORY,
                           "%zu bytes were asked for, and %zu of the device's %zu are free "
                           "(ROSEHIP_DEVICE_MEMORY sets its size)",
                           bytes, budget->size - used, budget->size);
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + bytes));
    rh_budget_publish(budget, (ptrdiff_t)bytes);
    return RH_OK;
}

static inline void rh_budget_give(rh_budget *budget, size_t bytes) {
    if (budget == NULL)
        return;
    budget->used -= bytes;
    rh_budget_publish(budget, -(ptrdiff_t)bytes);
}
