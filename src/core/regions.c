#include "core/regions.h"

#include "alloc/intervals.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static rh_intervals regions; // Guarded by lock.
static atomic_size_t count;  // Lets most programs' pageable pointers skip the lock.

uint64_t rh_regions_next_id(void) {
    static _Atomic uint64_t ids_given; // The heaps' ids start far above.
    return ++ids_given;
}

rh_status rh_regions_insert(rh_allocation *region) {
    region->id = rh_regions_next_id();
    pthread_rwlock_wrlock(&lock);
    const rh_allocation *older = rh_intervals_find(&regions, region->base, region->size);
    const rh_status status =
        older == NULL
            ? rh_intervals_insert(&regions, region)
            : rh_fail(RH_ALREADY_REGISTERED, "%zu bytes at %p overlap the %zu bytes known at %p",
                      region->size, (void *)region->base, older->size, (void *)older->base);
    count += status == RH_OK;
    pthread_rwlock_unlock(&lock);
    return status;
}

rh_allocation *rh_regions_remove(const void *base, rh_origin origin) {
    pthread_rwlock_wrlock(&lock);
    rh_allocation *region = rh_intervals_find(&regions, base, 1);
    if (region != NULL && region->base == base && region->origin == origin) {
        rh_intervals_remove(&regions, region);
        count--;
    } else {
        region = NULL;
    }
    pthread_rwlock_unlock(&lock);
    return region;
}

bool rh_regions_find(const void *base, size_t size, rh_allocation *out) {
    if (count == 0)
        return false;
    pthread_rwlock_rdlock(&lock);
    const rh_allocation *region = rh_intervals_find(&regions, base, size);
    if (region != NULL)
        *out = *region;
    pthread_rwlock_unlock(&lock);
    return region != NULL;
}

void rh_regions_add_borrowers(const void *address, uint64_t borrowers) {
    pthread_rwlock_wrlock(&lock);
    rh_allocation *region = rh_intervals_find(&regions, address, 1);
    if (region != NULL)
        region->borrowers |= borrowers;
    pthread_rwlock_unlock(&lock);
}
