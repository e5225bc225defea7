// Puts work into streams, and waits for it, in the order that the null stream's rules demand.
#include "core/modules.h"
#include "core/observer.h"
#include "core/state.h"

// Asking a GPU about a stream takes as long as this many passes over it.
#define PASSES_PER_PEEK 24

__attribute__((noinline)) static rh_status
follow_and_note(rh_lane *lane, rh_lane *other, rh_ticket ticket, _Atomic rh_ticket *followed) {
    RH_TRY(rh_lane_follow_unasked(lane, other, ticket));
    atomic_store_explicit(followed, ticket, memory_order_release);
    return RH_OK;
}

static rh_status follow_once(rh_lane *lane, rh_lane *other, _Atomic rh_ticket *followed) {
    const rh_ticket ticket = other->submitted;
    if (ticket <= *followed || ticket <= other->completed)
        return RH_OK;
    return follow_and_note(lane, other, ticket, followed);
}

static rh_status follow_blocking(rh_lane *other, void *context) {
    rh_stream_state *state = rh_stream_state_of(other);
    if (other->group == NULL)
        return RH_OK;
    // A stream that nobody waits for would stay active, and slow each of the null stream's calls.
    if (state->followed_by_null != other->submitted)
        atomic_store_explicit(&state->passes, 0, memory_order_relaxed);
    else if (++state->passes % PASSES_PER_PEEK == 0)
        (void)rh_lane_peek(other, state->followed_by_null);
    return follow_once(context, other, &state->followed_by_null);
}

// Visits the blocking streams that have work, if `stream` is the null stream.
static rh_status each_covered(rh_stream *stream, rh_status (*visit)(rh_lane *, void *)) {
    rh_device_state *owner = rh_device_state_of(stream->device);
    if (stream->kind != RH_STREAM_NULL || owner->active_blocking_streams == 0)
        return RH_OK;
    return rh_lanes_each(&owner->lanes, visit, rh_stream_lane(stream));
}

rh_status rh_stream_order(rh_stream *stream) {
    rh_stream_state *state = (rh_stream_state *)stream;
    rh_stream_state *null = rh_device_state_of(stream->device)->null_stream;
    if (stream->kind == RH_STREAM_BLOCKING && null != NULL)
        return follow_once(&state->lane, &null->lane, &state->null_followed);
    return each_covered(stream, follow_blocking);
}

// A point is a stream's id above a ticket. Where either does not fit, there is no point.
#define POINT_TICKET_BITS 40

rh_stream_point rh_stream_end(rh_stream *stream) {
    const rh_ticket ticket = rh_stream_lane(stream)->submitted;
    const bool fits =
        ticket >> POINT_TICKET_BITS == 0 && stream->id >> (64 - POINT_TICKET_BITS) == 0;
    return fits ? stream->id << POINT_TICKET_BITS | ticket : 0;
}

void rh_stream_note_followed(rh_stream *stream, rh_stream_point point) {
    ((rh_stream_state *)stream)->followed[(point >> POINT_TICKET_BITS) % RH_FOLLOWED_SLOTS] = point;
}

rh_ticket rh_stream_followed(const rh_stream *stream, rh_lane *other) {
    const uint64_t id = rh_stream_state_of(other)->public.id;
    const rh_stream_point point =
        ((const rh_stream_state *)stream)->followed[id % RH_FOLLOWED_SLOTS];
    return point >> POINT_TICKET_BITS == id ? point - (id << POINT_TICKET_BITS) : 0;
}

static rh_status poll_blocking(rh_lane *lane, void *unused) {
    (void)unused;
    return lane->group != NULL ? rh_lane_poll(lane, lane->submitted) : RH_OK;
}

static rh_status wait_blocking(rh_lane *lane, void *unused) {
    (void)unused;
    return lane->group != NULL ? rh_lane_wait(lane, lane->submitted) : RH_OK;
}

rh_status rh_stream_query(rh_stream *stream) {
    rh_lane *lane = rh_stream_lane(stream);
    RH_TRY(rh_lane_poll(lane, lane->submitted));
    RH_TRY(each_covered(stream, poll_blocking));
    RH_NOTIFY(RH_NOTICE_STREAM_DONE, .stream = stream);
    return RH_OK;
}

static rh_status synchronize(rh_stream *stream) {
    rh_lane *lane = rh_stream_lane(stream);
    RH_TRY(rh_lane_wait(lane, lane->submitted));
    RH_TRY(each_covered(stream, wait_blocking));
    RH_NOTIFY(RH_NOTICE_STREAM_DONE, .stream = stream);
    rh_pools_settle(stream->device);
    return RH_OK;
}

rh_status rh_stream_synchronize(rh_stream *stream) {
    rh_lane *lane = rh_stream_lane(stream);
    if (stream->handle == NULL || rh_lane_known_idle(lane))
        return synchronize(stream);
    lane->references++; // Another thread may destroy the stream meanwhile.
    const rh_status status = synchronize(stream);
    rh_lane_release(lane);
    return status;
}

rh_status rh_stream_submit(rh_stream *stream, const rh_command *command) {
    RH_TRY(rh_stream_order(stream));
    return rh_lane_submit(rh_stream_lane(stream), command);
}

rh_status rh_stream_follow(rh_stream *later, rh_stream *earlier) {
    if (later == earlier)
        return RH_OK;
    RH_TRY(rh_stream_order(earlier));
    rh_lane *lane = rh_stream_lane(earlier);
    if (later->device != earlier->device && lane->last_stall != 0)
        rh_modules_load_all(later->device);
    RH_TRY(rh_lane_follow(rh_stream_lane(later), lane, lane->submitted));
    RH_NOTIFY(RH_NOTICE_STREAM_FOLLOWED, .stream = later, .other = earlier);
    return RH_OK;
}

rh_status rh_stream_call(rh_stream *stream, rh_call call) {
    rh_modules_load_all(stream->device);
    RH_NOTIFY(RH_NOTICE_CALL, .stream = stream, .call = &call);
    return rh_stream_submit(stream, &(rh_command){.type = RH_COMMAND_CALL, .call = call});
}
