// One lane: its tickets, and the checkpoints that tell how far the device has come.
#include "copy/lane.h"

#include <stdlib.h>

// As many as a staged copy has in flight.
#define MOST_SPARE_CHECKPOINTS 8

rh_status rh_lane_init(rh_lane *lane, rh_lanes *lanes, int priority,
                       void (*destroy)(rh_lane *lane)) {
    *lane = (rh_lane){.lanes = lanes,
                      .destroy = destroy,
                      .references = 1,
                      .checkpoints = RH_LIST_INIT(lane->checkpoints),
                      .spare_checkpoints = RH_LIST_INIT(lane->spare_checkpoints),
                      .deferred = RH_LIST_INIT(lane->deferred)};
    return lanes->backend->queue_create(lanes->unit, priority, &lane->queue);
}

static rh_checkpoint *checkpoint_at(rh_link *link) {
    return RH_CONTAINER(link, rh_checkpoint, link);
}

static void destroy_checkpoint(const rh_lane *lane, rh_checkpoint *checkpoint) {
    lane->lanes->backend->marker_destroy(checkpoint->marker);
    free(checkpoint);
}

void rh_lane_release(rh_lane *lane) {
    if (atomic_fetch_sub(&lane->references, 1) != 1)
        return;
    RH_LIST_EACH (link, &lane->spare_checkpoints)
        destroy_checkpoint(lane, checkpoint_at(link));
    lane->lanes->backend->queue_destroy(lane->queue);
    free(lane->batch);
    lane->destroy(lane);
}

static void recycle_locked(rh_lane *lane, rh_checkpoint *checkpoint) {
    if (lane->spare_count == MOST_SPARE_CHECKPOINTS) {
        destroy_checkpoint(lane, checkpoint);
        return;
    }
    rh_list_insert_after(&lane->spare_checkpoints, &checkpoint->link);
    lane->spare_count++;
}

static void forget_if_done(_Atomic rh_ticket *last, rh_ticket reached, atomic_uint *lane_count) {
    if (*last == 0 || *last > reached)
        return;
    atomic_store_explicit(last, 0, memory_order_relaxed);
    if (lane_count != NULL)
        (*lane_count)--;
}

static void advance_locked(rh_lane *lane, rh_ticket reached) {
    if (reached <= lane->completed)
        return;
    RH_LIST_EACH (link, &lane->checkpoints) {
        if (checkpoint_at(link)->ticket > reached)
            break;
        rh_list_remove(link);
        if (checkpoint_at(link)->users == 0)
            recycle_locked(lane, checkpoint_at(link));
    }
    RH_LIST_EACH (link, &lane->deferred) {
        rh_deferred *deferred = RH_CONTAINER(link, rh_deferred, link);
        if (deferred->ticket > reached)
            break;
        rh_list_remove(link);
        deferred->run(deferred);
    }
    forget_if_done(&lane->last_stall, reached, &lane->lanes->stalling);
    forget_if_done(&lane->last_copy_kernel, reached, &lane->lanes->copying);
    forget_if_done(&lane->last_slow_copy, reached, NULL);
    if (reached == lane->submitted)
        rh_lanes_deactivate(lane);
    atomic_store_explicit(&lane->completed, reached, memory_order_release);
}

static rh_status retire_reached_locked(rh_lane *lane) {
    while (!rh_list_empty(&lane->checkpoints)) {
        const rh_checkpoint *oldest = checkpoint_at(lane->checkpoints.next);
        RH_TRY(lane->lanes->backend->marker_query(oldest->marker));
        advance_locked(lane, oldest->ticket);
    }
    return RH_OK;
}

static rh_status take_checkpoint_locked(rh_lane *lane, rh_checkpoint **out) {
    const rh_lanes *lanes = lane->lanes;
    const rh_marker_flags flags = *lanes->sleeps ? RH_MARKER_SLEEPS : 0;
    if (lane->spare_count == 0)
        (void)retire_reached_locked(lane);
    if (lane->spare_count > 0) {
        *out = checkpoint_at(rh_list_take_first(&lane->spare_checkpoints));
        lane->spare_count--;
        if ((*out)->flags == flags)
            return RH_OK;
        destroy_checkpoint(lane, *out);
    }
    rh_marker *marker;
    RH_TRY(lanes->backend->marker_create(lanes->unit, flags, &marker));
    if ((*out = malloc(sizeof **out)) == NULL) {
        lanes->backend->marker_destroy(marker);
        return rh_out_of_records();
    }
    **out = (rh_checkpoint){.marker = marker, .flags = flags};
    return RH_OK;
}

static rh_checkpoint *covering_locked(rh_lane *lane, rh_ticket ticket) {
    if (rh_list_empty(&lane->checkpoints) || checkpoint_at(lane->checkpoints.prev)->ticket < ticket)
        return NULL;
    rh_link *link = checkpoint_at(lane->checkpoints.prev)->ticket == ticket
                        ? lane->checkpoints.prev
                        : lane->checkpoints.next;
    while (checkpoint_at(link)->ticket < ticket)
        link = link->next;
    return checkpoint_at(link);
}

// Asking a GPU about a checkpoint takes 1.4 us, seven times as long as recording it. So one that
// was only followed moves on with no question asked.
static void recycle_latest_if_unneeded_locked(rh_lane *lane) {
    if (rh_list_empty(&lane->checkpoints))
        return;
    rh_checkpoint *latest = checkpoint_at(lane->checkpoints.prev);
    if (latest->users > 0 || latest->is_kept)
        return;
    rh_list_remove(&latest->link);
    recycle_locked(lane, latest);
}

static rh_status find_or_record_locked(rh_lane *lane, rh_ticket ticket, rh_checkpoint **out) {
    if (lane->held_since != 0 && covering_locked(lane, ticket) == NULL)
        RH_TRY(rh_lane_flush_locked(lane));
    if ((*out = covering_locked(lane, ticket)) != NULL)
        return RH_OK;
    recycle_latest_if_unneeded_locked(lane);
    RH_TRY(take_checkpoint_locked(lane, out));
    const rh_command record = {.type = RH_COMMAND_RECORD, .marker = (*out)->marker};
    const rh_status status = rh_lane_send_locked(lane, &record);
    if (status != RH_OK) {
        recycle_locked(lane, *out);
        return status;
    }
    (*out)->ticket = lane->submitted;
    // Otherwise memory that waits for the lane would not come back while it is only followed.
    (*out)->is_kept = !rh_list_empty(&lane->deferred);
    atomic_store_explicit(&lane->marked, (*out)->ticket, memory_order_relaxed);
    rh_list_append(&lane->checkpoints, &(*out)->link);
    lane->unchecked_staged_bytes = 0;
    return RH_OK;
}

rh_status rh_lane_checkpoint_locked(rh_lane *lane, rh_ticket ticket, rh_checkpoint **out) {
    RH_TRY(find_or_record_locked(lane, ticket, out));
    (*out)->is_kept = true;
    return RH_OK;
}

rh_status rh_lane_poll_locked(rh_lane *lane, rh_ticket ticket) {
    rh_checkpoint *checkpoint;
    if (lane->completed >= ticket)
        return RH_OK;
    RH_TRY(rh_lane_checkpoint_locked(lane, ticket, &checkpoint));
    const rh_status status = retire_reached_locked(lane);
    return lane->completed >= ticket ? RH_OK : status;
}

rh_status rh_lane_poll(rh_lane *lane, rh_ticket ticket) {
    if (lane->completed >= ticket)
        return RH_OK;
    rh_lock_take(&lane->lock);
    const rh_status status = rh_lane_poll_locked(lane, ticket);
    rh_lock_release(&lane->lock);
    return status;
}

rh_status rh_lane_peek(rh_lane *lane, rh_ticket ticket) {
    if (lane->completed >= ticket || lane->last_stall == 0)
        return rh_lane_poll(lane, ticket);
    if (!rh_lock_try(&lane->lock))
        return RH_NOT_READY;
    const rh_status status = rh_lane_poll_locked(lane, ticket);
    rh_lock_release(&lane->lock);
    return status;
}

// Gives NULL when the ticket is known to be reached.
static rh_status borrow_checkpoint(rh_lane *lane, rh_ticket ticket, rh_checkpoint **out) {
    *out = NULL;
    if (lane->completed >= ticket)
        return RH_OK;
    rh_status status = RH_OK;
    rh_lock_take(&lane->lock);
    if (lane->completed < ticket && (status = find_or_record_locked(lane, ticket, out)) == RH_OK)
        (*out)->users++;
    atomic_store_explicit(&lane->series, 0, memory_order_relaxed);
    rh_lock_release(&lane->lock);
    return status;
}

static void return_checkpoint(rh_lane *lane, rh_checkpoint *checkpoint, bool reached) {
    rh_lock_take(&lane->lock);
    if (reached)
        advance_locked(lane, checkpoint->ticket);
    if (--checkpoint->users == 0 && checkpoint->ticket <= lane->completed)
        recycle_locked(lane, checkpoint);
    rh_lock_release(&lane->lock);
}

rh_status rh_lane_wait(rh_lane *lane, rh_ticket ticket) {
    rh_checkpoint *checkpoint;
    RH_TRY(borrow_checkpoint(lane, ticket, &checkpoint));
    if (checkpoint == NULL)
        return RH_OK;
    const rh_status status = lane->lanes->backend->marker_wait(checkpoint->marker);
    return_checkpoint(lane, checkpoint, status == RH_OK);
    return status;
}

rh_status rh_lane_follow_unasked(rh_lane *lane, rh_lane *other, rh_ticket ticket) {
    rh_checkpoint *checkpoint;
    RH_TRY(borrow_checkpoint(other, ticket, &checkpoint));
    if (checkpoint == NULL)
        return RH_OK;
    const rh_command follow = {.type = RH_COMMAND_FOLLOW, .marker = checkpoint->marker};
    const rh_status status = rh_lane_submit(lane, &follow);
    return_checkpoint(other, checkpoint, false);
    return status;
}

// Work that has no checkpoint yet is seldom done, so it is not worth asking about.
rh_status rh_lane_follow(rh_lane *lane, rh_lane *other, rh_ticket ticket) {
    const rh_status status = other->marked >= ticket ? rh_lane_peek(other, ticket) : RH_NOT_READY;
    return status == RH_NOT_READY ? rh_lane_follow_unasked(lane, other, ticket) : status;
}

rh_ticket rh_lane_take_ticket_locked(rh_lane *lane) {
    if (rh_lane_known_idle(lane))
        rh_lanes_activate(lane);
    const rh_ticket ticket = lane->submitted + 1;
    atomic_store_explicit(&lane->submitted, ticket, memory_order_release);
    return ticket;
}

rh_status rh_lane_send_locked(rh_lane *lane, const rh_command *command) {
    return lane->lanes->backend->submit(lane->queue, command);
}

static inline rh_status submit(rh_lane *lane, const rh_command *command, bool stalls) {
    rh_lock_take(&lane->lock);
    rh_status status = rh_lane_flush_locked(lane);
    if (status == RH_OK) {
        // First, so that nobody finds the lane idle once the work shows its effects.
        const rh_ticket ticket = rh_lane_take_ticket_locked(lane);
        if (stalls && lane->last_stall == 0)
            lane->lanes->stalling++;
        if (stalls)
            atomic_store_explicit(&lane->last_stall, ticket, memory_order_release);
        status = rh_lane_send_locked(lane, command);
    }
    rh_lock_release(&lane->lock);
    return status;
}

// A kernel may fill the device and then poll for a copy. If that copy is a kernel too, it could
// never start; so it goes first. No stalling work is ever ahead of it.
static rh_status follow_copy_kernel(rh_lane *other, void *context) {
    rh_lane *lane = context;
    // None is on its way to a stalled lane, whose lock may be held for as long as the stall.
    if (other == lane || (other->last_stall != 0 && other->last_copy_kernel == 0))
        return RH_OK;
    rh_lock_take(&other->lock); // One may be on its way to the queue.
    const rh_ticket ticket = other->last_copy_kernel;
    rh_lock_release(&other->lock);
    return rh_lane_follow(lane, other, ticket);
}

static bool stalls(rh_command_type type) {
    return type == RH_COMMAND_LAUNCH || type == RH_COMMAND_FOLLOW || type == RH_COMMAND_CALL ||
           type == RH_COMMAND_AWAIT_WORD;
}

__attribute__((noinline)) static rh_status submit_announced(rh_lane *lane,
                                                            const rh_command *command) {
    RH_TRY(rh_lane_flush(lane));
    rh_status status = RH_OK;
    rh_lanes_begin_stall(lane->lanes);
    if (command->type == RH_COMMAND_LAUNCH && lane->lanes->copying > 0)
        status = rh_lanes_each(lane->lanes, follow_copy_kernel, lane);
    if (status == RH_OK)
        status = submit(lane, command, true);
    rh_lanes_end_stall(lane->lanes);
    return status;
}

// The host has no copy kernels and is never held idle, so its stalls need no announcing.
rh_status rh_lane_submit(rh_lane *lane, const rh_command *command) {
    if (!lane->lanes->backend->is_host && stalls(command->type))
        return submit_announced(lane, command);
    return submit(lane, command, stalls(command->type));
}

void rh_lane_defer_locked(rh_lane *lane, rh_deferred *deferred) {
    deferred->ticket = lane->submitted;
    if (rh_lane_known_idle(lane))
        deferred->run(deferred);
    else
        rh_list_append(&lane->deferred, &deferred->link);
}

void rh_lane_defer(rh_lane *lane, rh_deferred *deferred) {
    rh_lock_take(&lane->lock);
    rh_lane_defer_locked(lane, deferred);
    rh_lock_release(&lane->lock);
}

rh_deferred *rh_lane_recall(rh_lane *lane, bool (*match)(const rh_deferred *, const void *context),
                            const void *context, unsigned most) {
    rh_deferred *found = NULL;
    rh_lock_take(&lane->lock);
    for (rh_link *link = lane->deferred.prev; link != &lane->deferred && most-- > 0;
         link = link->prev) {
        if (match(RH_CONTAINER(link, rh_deferred, link), context)) {
            found = RH_CONTAINER(link, rh_deferred, link);
            rh_list_remove(link);
            break;
        }
    }
    rh_lock_release(&lane->lock);
    return found;
}
