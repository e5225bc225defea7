#include "check/order.h"

#include <stdlib.h>

typedef struct {
    rh_timeline *timeline;
    uint64_t time;
} point;

// Never changes once made, so ops and events share it. NULL is the empty one.
struct rh_clock {
    unsigned references;
    size_t count;
    point points[]; // By rising id of the timeline.
};

// Never freed, since clocks and ops outlive their stream.
struct rh_timeline {
    uint64_t id;
    const rh_device *device;
    rh_stream_kind kind;
    uint64_t latest, waited; // The host has waited for all up to the second.
    rh_clock *clock;
    rh_link ops;  // Those after `waited`, oldest first.
    rh_link link; // In `busy` while `latest` is above `waited`, and else in `idle`.
};

static uint64_t now;
static rh_link busy = RH_LIST_INIT(busy);
static rh_link idle = RH_LIST_INIT(idle); // Only so that LeakSanitizer can reach them.
static rh_timeline *null_timelines[RH_MAX_DEVICES];
// Stands for whoever ends a wait that the calls do not explain.
static rh_timeline outside = {.ops = RH_LIST_INIT(outside.ops), .link = RH_LIST_INIT(outside.link)};

uint64_t rh_order_now(void) {
    return now;
}

uint64_t rh_order_tick(void) {
    return ++now;
}

rh_check_rank rh_order_rank(void) {
    return (rh_check_rank){now, UINT64_MAX};
}

static size_t point_count(const rh_clock *clock) {
    return clock != NULL ? clock->count : 0;
}

static int compare_points(const void *left, const void *right) {
    const uint64_t a = ((const point *)left)->timeline->id;
    const uint64_t b = ((const point *)right)->timeline->id;
    return (a > b) - (a < b);
}

static uint64_t time_in(const rh_clock *clock, rh_timeline *timeline) {
    const point *found = clock == NULL ? NULL
                                       : bsearch(&(point){timeline, 0}, clock->points, clock->count,
                                                 sizeof(point), compare_points);
    return found != NULL ? found->time : 0;
}

static void release_clock(rh_clock *clock) {
    if (clock != NULL && --clock->references == 0)
        rh_check_free(clock);
}

static void append_point(rh_clock *clock, point added) {
    point *last = clock->count > 0 ? &clock->points[clock->count - 1] : NULL;
    if (last != NULL && last->timeline == added.timeline)
        last->time = rh_max(last->time, added.time);
    else if (added.time > added.timeline->waited)
        clock->points[clock->count++] = added;
}

static void join(rh_timeline *timeline, const point *points, size_t count) {
    rh_clock *old = timeline->clock;
    const size_t old_count = point_count(old);
    rh_clock *clock = rh_check_allocate(sizeof *clock + (old_count + count) * sizeof(point));
    clock->references = 1;
    for (size_t i = 0, j = 0; i < old_count || j < count;) {
        const bool from_old =
            j == count || (i < old_count && compare_points(&old->points[i], &points[j]) < 0);
        append_point(clock, from_old ? old->points[i++] : points[j++]);
    }
    timeline->clock = clock;
    release_clock(old);
}

static void move_to(rh_link *list, rh_timeline *timeline) {
    rh_list_remove(&timeline->link);
    rh_list_append(list, &timeline->link);
}

static void advance(rh_timeline *timeline) {
    if (timeline->latest == timeline->waited)
        move_to(&busy, timeline);
    timeline->latest = ++now;
}

static rh_moment end_of(rh_timeline *timeline) {
    return (rh_moment){timeline, timeline->latest, timeline->clock};
}

static void follow(rh_timeline *timeline, rh_moment moment) {
    if (moment.timeline == timeline || moment.time <= moment.timeline->waited ||
        moment.time <= time_in(timeline->clock, moment.timeline))
        return;
    if (moment.clock != NULL)
        join(timeline, moment.clock->points, moment.clock->count);
    join(timeline, &(point){moment.timeline, moment.time}, 1);
    advance(timeline);
}

static rh_timeline *timeline_of(rh_stream *stream) {
    if (stream->observed == NULL) {
        rh_timeline *made = stream->observed = rh_check_allocate(sizeof *made);
        *made = (rh_timeline){.id = stream->id,
                              .device = stream->device,
                              .kind = stream->kind,
                              .ops = RH_LIST_INIT(made->ops)};
        rh_list_append(&idle, &made->link);
        if (stream->kind == RH_STREAM_NULL)
            null_timelines[stream->device->ordinal] = made;
    }
    return stream->observed;
}

// Applies the null stream's rules, as comes before any new work.
static rh_timeline *prepare(rh_stream *stream) {
    rh_timeline *timeline = timeline_of(stream);
    rh_timeline *null = null_timelines[stream->device->ordinal];
    if (stream->kind == RH_STREAM_BLOCKING && null != NULL)
        follow(timeline, end_of(null));
    if (stream->kind != RH_STREAM_NULL)
        return timeline;
    RH_LIST_EACH (link, &busy) {
        rh_timeline *other = RH_CONTAINER(link, rh_timeline, link);
        if (other->kind == RH_STREAM_BLOCKING && other->device == stream->device)
            follow(timeline, end_of(other));
    }
    return timeline;
}

static rh_moment keep(rh_moment moment) {
    if (moment.clock != NULL)
        moment.clock->references++;
    return moment;
}

rh_moment rh_order_mark(rh_stream *stream) {
    return keep(end_of(prepare(stream)));
}

rh_moment rh_order_end(rh_stream *stream) {
    return keep(end_of(stream->kind == RH_STREAM_NULL ? prepare(stream) : timeline_of(stream)));
}

void rh_moment_release(rh_moment *moment) {
    release_clock(moment->clock);
    moment->clock = NULL;
}

void rh_order_follow(rh_stream *stream, const rh_moment *moment) {
    follow(prepare(stream), *moment);
}

void rh_order_await(rh_stream *stream) {
    follow(prepare(stream), (rh_moment){&outside, ++now, NULL});
}

rh_op *rh_op_create(rh_stream *stream, const char *name, const rh_stack *stack) {
    rh_timeline *timeline = prepare(stream);
    advance(timeline);
    rh_op *op = rh_check_allocate(sizeof *op);
    *op = (rh_op){.moment = keep(end_of(timeline)),
                  .name = name,
                  .stack = *stack,
                  .by_memory = time_in(timeline->clock, &outside) > outside.waited,
                  .references = 2, // The second is the timeline's.
                  .touches = RH_LIST_INIT(op->touches)};
    rh_list_append(&timeline->ops, &op->unwaited);
    return op;
}

void rh_op_release(rh_op *op) {
    if (--op->references > 0)
        return;
    rh_moment_release(&op->moment);
    rh_check_free(op);
}

bool rh_op_was_waited_for(const rh_op *op, const rh_op *later) {
    return op->waited_at != 0 && op->waited_at <= later->moment.time;
}

bool rh_op_precedes(const rh_op *op, const rh_op *later) {
    return op->moment.timeline == later->moment.timeline || rh_op_was_waited_for(op, later) ||
           op->moment.time <= time_in(later->moment.clock, op->moment.timeline);
}

static void note_waited(rh_timeline *timeline, uint64_t time) {
    if (time <= timeline->waited)
        return;
    timeline->waited = time;
    if (time == timeline->latest)
        move_to(&idle, timeline);
    RH_LIST_EACH (link, &timeline->ops) {
        rh_op *op = RH_CONTAINER(link, rh_op, unwaited);
        if (op->moment.time > time)
            break;
        rh_list_remove(link);
        op->waited_at = now + 1;
        if (op->waited != NULL)
            op->waited(op);
        rh_op_release(op);
    }
}

void rh_order_host_waited(const rh_moment *moment) {
    if (moment->time <= moment->timeline->waited)
        return;
    const bool unexplained = time_in(moment->clock, &outside) > outside.waited;
    for (size_t i = 0; i < point_count(moment->clock); i++)
        note_waited(moment->clock->points[i].timeline, moment->clock->points[i].time);
    note_waited(moment->timeline, moment->time);
    if (unexplained) // Any work may have ended that wait.
        rh_order_host_waited_device(NULL);
}

void rh_order_host_waited_device(const rh_device *device) {
    rh_link chosen = RH_LIST_INIT(chosen);
    RH_LIST_EACH (link, &busy) {
        rh_timeline *timeline = RH_CONTAINER(link, rh_timeline, link);
        if (device == NULL || timeline->device == device)
            move_to(&chosen, timeline);
    }
    while (!rh_list_empty(&chosen)) { // One wait may take several off the list.
        const rh_moment end = end_of(RH_CONTAINER(chosen.next, rh_timeline, link));
        rh_order_host_waited(&end);
    }
}
