// The set of a device's lanes.
#include "copy/lane.h"

#include "base/clock.h"
#include "base/wait.h"

// With the timer's slack, the last copy of a series waits 200 us for a call that never comes.
#define FLUSH_PERIOD (50 * RH_MICROSECOND)

void rh_lanes_init(rh_lanes *lanes, const rh_backend *backend, int unit, const atomic_bool *sleeps,
                   rh_heap *staging) {
    *lanes = (rh_lanes){.backend = backend,
                        .unit = unit,
                        .sleeps = sleeps,
                        .staging = staging,
                        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                        .active = RH_LIST_INIT(lanes->active),
                        .warming_timer = {.run = rh_lanes_warm_staging, .slow = true},
                        .flush_timer = {.run = rh_lanes_flush_overdue, .delay = FLUSH_PERIOD}};
}

void rh_lanes_activate(rh_lane *lane) {
    rh_lanes *lanes = lane->lanes;
    pthread_mutex_lock(&lanes->lock);
    lane->active.activation = ++lanes->activations;
    rh_list_append(&lanes->active, &lane->active.link);
    lanes->active_count++;
    if (lane->group != NULL)
        (*lane->group)++;
    pthread_mutex_unlock(&lanes->lock);
}

void rh_lanes_deactivate(rh_lane *lane) {
    rh_lanes *lanes = lane->lanes;
    pthread_mutex_lock(&lanes->lock);
    rh_list_remove(&lane->active.link);
    lanes->active_count--;
    if (lane->group != NULL)
        (*lane->group)--;
    pthread_mutex_unlock(&lanes->lock);
}

// Moves the cursor past the next lane, and takes a reference to that.
static rh_lane *step_locked(rh_lanes *lanes, rh_link *cursor, uint64_t last_activation) {
    for (rh_link *link = cursor->next; link != &lanes->active; link = link->next) {
        rh_active_link *active = RH_CONTAINER(link, rh_active_link, link);
        if (active->activation > last_activation)
            break;
        if (active->activation == 0)
            continue;
        rh_list_remove(cursor);
        rh_list_insert_after(link, cursor);
        rh_lane *lane = RH_CONTAINER(active, rh_lane, active);
        lane->references++;
        return lane;
    }
    return NULL;
}

rh_status rh_lanes_each(rh_lanes *lanes, rh_status (*visit)(rh_lane *lane, void *context),
                        void *context) {
    if (lanes->active_count == 0)
        return RH_OK;
    rh_status status = RH_OK;
    rh_active_link cursor = {0};
    pthread_mutex_lock(&lanes->lock);
    const uint64_t last = lanes->activations;
    rh_list_insert_after(&lanes->active, &cursor.link);
    for (rh_lane *lane;
         status == RH_OK && (lane = step_locked(lanes, &cursor.link, last)) != NULL;) {
        pthread_mutex_unlock(&lanes->lock);
        status = visit(lane, context);
        rh_lane_release(lane);
        pthread_mutex_lock(&lanes->lock);
    }
    rh_list_remove(&cursor.link);
    pthread_mutex_unlock(&lanes->lock);
    return status;
}

static rh_status poll_all(rh_lane *lane, void *unused) {
    (void)unused;
    return rh_lane_peek(lane, lane->submitted);
}

static rh_status start_lane(rh_lane *lane, void *unused) {
    (void)unused;
    return rh_lane_flush(lane);
}

static rh_status wait_all(rh_lane *lane, void *unused) {
    (void)unused;
    return rh_lane_wait(lane, lane->submitted);
}

rh_status rh_lanes_wait(rh_lanes *lanes) {
    if (lanes->active_count > 1) // No lane's held copies should wait for the lanes before it.
        RH_TRY(rh_lanes_each(lanes, start_lane, NULL));
    return rh_lanes_each(lanes, wait_all, NULL);
}

static rh_status poll_stall(rh_lane *lane, void *unused) {
    (void)unused;
    return rh_lane_peek(lane, lane->last_stall);
}

bool rh_lanes_stalling(rh_lanes *lanes) {
    return lanes->stalling > 0 &&
           (rh_lanes_each(lanes, poll_stall, NULL) != RH_OK || lanes->stalling > 0);
}

bool rh_lanes_hold_idle(rh_lanes *lanes) {
    if (rh_lanes_each(lanes, poll_all, NULL) != RH_OK)
        return false;
    lanes->held_idle++;
    if (lanes->stalling == 0)
        return true;
    rh_lanes_release_idle(lanes);
    return false;
}

void rh_lanes_release_idle(rh_lanes *lanes) {
    lanes->held_idle--;
}

void rh_lanes_begin_stall(rh_lanes *lanes) {
    lanes->stalling++;
    rh_spin spin = {.nanoseconds = 100 * RH_MICROSECOND};
    while (lanes->held_idle > 0)
        rh_spin_or_nap(&spin);
}

void rh_lanes_end_stall(rh_lanes *lanes) {
    lanes->stalling--;
}
