// Queues copies that the device can reach as they are: on the engines, or in copy kernels.
//
// A copy kernel runs only while no lane of the device has stalling work, and its own has no slow
// copy ahead of it. So it ends soon whatever the program does, and later kernels can wait for it.
#include "copy/routes.h"

#include "base/clock.h"

#include <stdlib.h>

// Copies this close together are a series, and more are likely to follow.
#define SERIES_GAP (20 * RH_MICROSECOND)
// A kernel takes 3 us longer to start than the engines, which pays from this many copies.
#define SMALLEST_BATCH 4
// Waking the flush timer takes as long as the engines do for three copies, and most series are
// short.
#define COPIES_BEFORE_TIMER 4
// Asking the device whether the work ahead is done costs a fifth of an engine copy.
#define COPIES_PER_CHECK 16
#define FIRST_CHECKED_COPY 4
// For a batch that is still growing; a full one takes half as long to gather.
#define LONGEST_HOLD (400 * RH_MICROSECOND)
// The flush timer keeps going for this long after a series, so the next one need not wake it.
#define TIMER_LINGER (2 * RH_MILLISECOND)
// Over the link, this takes some 20 us.
#define SLOW_COPY_BYTES RH_MIB

static bool kernels_allowed(const rh_lane *lane) {
    return lane->lanes->stalling == 0 && lane->last_slow_copy == 0;
}

static void check_work_ahead(rh_lane *lane) {
    if (!rh_lanes_stalling(lane->lanes))
        (void)rh_lane_poll(lane, lane->last_slow_copy);
}

// The copy has its ticket. Returns false when the engines must take it. Short of a fault, it has
// then queued nothing.
static bool send_kernel_locked(rh_lane *lane, const rh_command *command) {
    const bool first = lane->last_copy_kernel == 0;
    if (first) // Before the check: a launch raises `stalling`, and then looks at this.
        lane->lanes->copying++;
    if (!kernels_allowed(lane) || rh_lane_send_locked(lane, command) != RH_OK) {
        if (first)
            lane->lanes->copying--;
        return false;
    }
    atomic_store_explicit(&lane->last_copy_kernel, lane->submitted, memory_order_release);
    // Now, since a later checkpoint might lie behind stalling work.
    rh_checkpoint *checkpoint;
    (void)rh_lane_checkpoint_locked(lane, lane->submitted, &checkpoint);
    return true;
}

static rh_status send_to_engines_locked(rh_lane *lane, const rh_box *box) {
    return rh_lane_send_locked(lane, &(rh_command){.type = RH_COMMAND_COPY, .box = *box});
}

rh_status rh_lane_send_batch_locked(rh_lane *lane) {
    if (lane->held_since == 0)
        return RH_OK;
    atomic_store_explicit(&lane->held_since, 0, memory_order_relaxed);
    const rh_copy_chains *chains = &lane->batch->chains;
    const rh_command command = {.type = RH_COMMAND_KERNEL_CHAINS, .chains = chains};
    if (lane->batch->count >= SMALLEST_BATCH) {
        if (send_kernel_locked(lane, &command))
            return RH_OK;
        RH_TRY(rh_fault()); // Some of the copies may be on their way.
    }
    for (uint32_t i = 0; i < lane->batch->count; i++) {
        const rh_box box = rh_box_linear(chains->dst[i], chains->src[i], chains->size[i]);
        if (send_to_engines_locked(lane, &box) != RH_OK)
            return rh_fault_note(RH_DEVICE_FAULT); // Its call has already said that it will run.
    }
    return RH_OK;
}

rh_status rh_lane_flush(rh_lane *lane) {
    if (lane->held_since == 0)
        return RH_OK;
    rh_lock_take(&lane->lock);
    const rh_status status = rh_lane_flush_locked(lane);
    rh_lock_release(&lane->lock);
    return status;
}

static rh_status flush_if_overdue(rh_lane *lane, void *context) {
    const uint64_t since = lane->held_since;
    if (since == 0)
        return RH_OK;
    *(bool *)context = true;
    // Taking the lock from a thread that is still adding copies may cost it its CPU.
    const rh_ticket ticket = lane->submitted;
    const bool overdue = ticket == lane->ticket_at_last_tick || since + LONGEST_HOLD <= rh_now();
    lane->ticket_at_last_tick = ticket;
    // A lane that is locked may be waiting in the driver, and the other lanes must not wait with
    // it.
    if (overdue && rh_lock_try(&lane->lock)) {
        (void)rh_lane_send_batch_locked(lane);
        rh_lock_release(&lane->lock);
    }
    return RH_OK;
}

void rh_lanes_flush_overdue(rh_timer *timer) {
    rh_lanes *lanes = RH_CONTAINER(timer, rh_lanes, flush_timer);
    bool any_held = false;
    (void)rh_lanes_each(lanes, flush_if_overdue, &any_held);
    if (any_held || rh_now() < lanes->latest_hold + TIMER_LINGER)
        rh_timer_arm(timer);
}

static bool add_to_batch_locked(rh_lane *lane, const rh_box *box, rh_reach reach) {
    if (!rh_batch_add(lane->batch, box->dst.base, box->src.base, (uint32_t)box->width))
        return false;
    if (reach == RH_REACH_FLAG)
        rh_batch_delay_latest(lane->batch);
    rh_lane_take_ticket_locked(lane);
    return true;
}

static bool start_holding_locked(rh_lane *lane, const rh_box *box, rh_reach reach, uint64_t now) {
    if (!kernels_allowed(lane) ||
        (lane->batch == NULL && (lane->batch = malloc(sizeof *lane->batch)) == NULL))
        return false;
    rh_batch_clear(lane->batch);
    add_to_batch_locked(lane, box, reach);
    lane->held_since = now;
    atomic_store_explicit(&lane->lanes->latest_hold, now, memory_order_relaxed);
    return true;
}

static rh_status small_copy_locked(rh_lane *lane, const rh_box *box, rh_reach reach) {
    const bool holding = lane->held_since != 0;
    if (holding && add_to_batch_locked(lane, box, reach))
        return RH_OK;
    RH_TRY(rh_lane_send_batch_locked(lane));
    const uint64_t now = rh_now();
    const bool in_series = holding || (lane->series > 0 && now - lane->series_time < SERIES_GAP);
    atomic_store_explicit(&lane->series, in_series ? lane->series + 1 : 1, memory_order_relaxed);
    rh_timer *timer = &lane->lanes->flush_timer;
    const bool holds = in_series && (timer->armed || holding || lane->series > COPIES_BEFORE_TIMER);
    if (holds && start_holding_locked(lane, box, reach, now))
        return rh_timer_arm(timer) ? RH_OK : rh_lane_send_batch_locked(lane);
    lane->series_time = now;
    rh_lane_take_ticket_locked(lane);
    return send_to_engines_locked(lane, box);
}

static rh_status lone_copy_locked(rh_lane *lane, const rh_box *box, rh_reach reach,
                                  rh_carrier carrier) {
    RH_TRY(rh_lane_flush_locked(lane));
    const rh_ticket ticket = rh_lane_take_ticket_locked(lane);
    if (carrier == RH_CARRIER_KERNEL &&
        send_kernel_locked(lane, &(rh_command){.type = RH_COMMAND_KERNEL_COPY, .box = *box}))
        return RH_OK;
    if (reach != RH_REACH_DEVICE && rh_box_bytes(box) >= SLOW_COPY_BYTES)
        atomic_store_explicit(&lane->last_slow_copy, ticket, memory_order_release);
    return send_to_engines_locked(lane, box);
}

rh_status rh_copy_direct(rh_lane *lane, const rh_box *box, rh_reach reach) {
    const rh_carrier carrier = rh_copy_carrier(box, reach);
    if (!kernels_allowed(lane) &&
        (carrier == RH_CARRIER_KERNEL ||
         (carrier == RH_CARRIER_BATCH && lane->series % COPIES_PER_CHECK == FIRST_CHECKED_COPY)))
        check_work_ahead(lane);
    rh_lock_take(&lane->lock);
    const rh_status status = carrier == RH_CARRIER_BATCH
                                 ? small_copy_locked(lane, box, reach)
                                 : lone_copy_locked(lane, box, reach, carrier);
    rh_lock_release(&lane->lock);
    return status;
}
