#include "copy/staging.h"

#include "base/clock.h"
#include "base/wait.h"
#include "copy/plan.h"

#include <sched.h>
#include <stdlib.h>

// Taking memory back this often lets a series of small uploads stay within the caches.
#define BYTES_PER_CHECK RH_MIB
#define SHARED_LEASE_BYTES (128 * RH_KIB)
// A program that copies less than this never repays the pinning. Any copy counts for a sixteenth.
#define WARMING_BYTES (256 * RH_KIB)
#define LEAST_MISSED_BYTES (WARMING_BYTES / 16)
#define LONGEST_WARMING (5 * RH_MILLISECOND)

rh_status rh_staging_alloc(const rh_lanes *lanes, size_t bytes, char **out) {
    rh_allocation block = {.size = bytes, .kind = RH_MEM_PINNED, .origin = RH_ORIGIN_FREED};
    RH_TRY(rh_heap_alloc(lanes->staging, &block));
    *out = block.base;
    return RH_OK;
}

static bool is_warming(const rh_lanes *lanes) {
    return lanes->missed_bytes >= WARMING_BYTES;
}

rh_lease *rh_lease_take(rh_lane *lane, size_t bytes) {
    // Pinning more beside it would take longer than waiting.
    rh_spin spin = {.nanoseconds = LONGEST_WARMING};
    while (is_warming(lane->lanes) && rh_spin_again(&spin))
        sched_yield();
    rh_lease *taken = malloc(sizeof *taken);
    char *block = NULL;
    if (taken == NULL || rh_staging_alloc(lane->lanes, bytes, &block) != RH_OK) {
        free(taken);
        return NULL;
    }
    *taken = (rh_lease){
        .lane = lane, .block = block, .bytes = bytes, .staging = block, .unused = block + bytes};
    return taken;
}

void rh_lease_end(rh_lease *lease) {
    rh_heap_free(lease->block);
    free(lease);
}

static void end_queued_lease(rh_deferred *deferred) {
    rh_lease *lease = RH_CONTAINER(deferred, rh_lease, deferred);
    lease->lane->staged_bytes -= lease->bytes;
    rh_lease_end(lease);
}

void rh_lease_end_after_work(rh_lease *lease) {
    rh_lane *lane = lease->lane;
    lease->deferred.run = end_queued_lease;
    rh_lock_take(&lane->lock);
    if (!lease->counted)
        lane->staged_bytes += lease->bytes;
    lease->counted = true;
    lane->unchecked_staged_bytes += (size_t)(lease->unused - lease->staging);
    rh_lane_defer_locked(lane, &lease->deferred);
    if (lane->unchecked_staged_bytes >= BYTES_PER_CHECK)
        (void)rh_lane_poll_locked(lane, lane->submitted);
    rh_lock_release(&lane->lock);
}

static bool has_room(const rh_deferred *deferred, const void *bytes) {
    const rh_lease *lease = (const rh_lease *)deferred;
    return deferred->run == end_queued_lease &&
           *(const size_t *)bytes <= (size_t)(lease->block + lease->bytes - lease->unused);
}

rh_lease *rh_lease_share(rh_lane *lane, size_t bytes) {
    bytes = rh_round_up(bytes, RH_CACHE_LINE);
    rh_lease *shared = (rh_lease *)rh_lane_recall(lane, has_room, &bytes, 1);
    if (shared != NULL)
        shared->staging = shared->unused;
    else if ((shared = rh_lease_take(lane, SHARED_LEASE_BYTES)) == NULL)
        return NULL;
    shared->unused = shared->staging + bytes;
    return shared;
}

bool rh_staging_is_cold(const rh_lanes *lanes) {
    return is_warming(lanes) || rh_heap_reserved(lanes->staging) == 0;
}

void rh_lanes_warm_staging(rh_timer *timer) {
    rh_lanes *lanes = RH_CONTAINER(timer, rh_lanes, warming_timer);
    char *block = NULL;
    if (rh_staging_alloc(lanes, rh_segment_bytes(lanes->missed_bytes), &block) == RH_OK)
        rh_heap_free(block);
    lanes->missed_bytes = 0;
}

void rh_staging_note_missed(rh_lanes *lanes, size_t bytes) {
    bytes = rh_max(bytes, LEAST_MISSED_BYTES);
    const size_t before = atomic_fetch_add(&lanes->missed_bytes, bytes);
    const bool first_past = before < WARMING_BYTES && before + bytes >= WARMING_BYTES;
    if (first_past && !rh_timer_arm(&lanes->warming_timer))
        lanes->missed_bytes = 0;
}
