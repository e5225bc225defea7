// An ordered set of address ranges that do not overlap. The caller does the locking.
#pragma once

#include "alloc/allocation.h"
#include "base/status.h"

// Starts as all zeros. Its items belong to the caller, and stay in place.
typedef struct {
    void *root;
} rh_intervals;

// `item` overlaps no other.
rh_status rh_intervals_insert(rh_intervals *set, rh_allocation *item);
void rh_intervals_remove(rh_intervals *set, const rh_allocation *item);
// Any item that overlaps the range, or NULL.
rh_allocation *rh_intervals_find(const rh_intervals *set, const void *base, size_t size);
