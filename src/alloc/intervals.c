#include "alloc/intervals.h"

#include "base/util.h"

#include <search.h>

static int compare(const void *left, const void *right) {
    const rh_allocation *a = left;
    const rh_allocation *b = right;
    if (rh_overlap(a->base, a->size, b->base, b->size))
        return 0;
    return (uintptr_t)a->base < (uintptr_t)b->base ? -1 : 1;
}

rh_status rh_intervals_insert(rh_intervals *set, rh_allocation *item) {
    return tsearch(item, &set->root, compare) != NULL ? RH_OK : rh_out_of_records();
}

void rh_intervals_remove(rh_intervals *set, const rh_allocation *item) {
    tdelete(item, &set->root, compare);
}

rh_allocation *rh_intervals_find(const rh_intervals *set, const void *base, size_t size) {
    const rh_allocation key = {.base = (char *)base, .size = size};
    rh_allocation *const *found = tfind(&key, &set->root, compare);
    return found != NULL ? *found : NULL;
}
