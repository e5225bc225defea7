// Times traced work with events, and puts their times on the host's clock.
#include "core/trace.h"

#include "base/clock.h"
#include "base/util.h"

#include <pthread.h>
#include <stdlib.h>

struct rh_span {
    rh_trace_entry entry; // Until it is collected, `start` is when the work was submitted.
    rh_event *before;
    rh_event *after;
    rh_span *next;
};

// A device's latest collected event, and when it happened. Each span is measured from here, since
// HIP gives intervals only as floats, whose error grows with their length.
typedef struct {
    rh_event *event;
    uint64_t time;
} anchor;

typedef struct {
    pthread_mutex_t lock; // Guards the rest.
    rh_span *first;       // Submitted and not yet collected, oldest first.
    rh_span *last;
    anchor anchors[RH_MAX_DEVICES];
} pending_spans;

static pending_spans pending = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void destroy(rh_span *span) {
    if (span->before != NULL)
        (void)rh_event_destroy(span->before);
    if (span->after != NULL)
        (void)rh_event_destroy(span->after);
    free(span);
}

static int64_t nanoseconds_between(rh_event *first, rh_event *second) {
    float milliseconds = 0;
    (void)rh_event_elapsed(first, second, &milliseconds);
    return (int64_t)((double)milliseconds * (double)RH_MILLISECOND);
}

// The device's clock drifts from the host's, but work runs after it was submitted and before now.
static void write_locked(rh_span *span) {
    anchor *known = &pending.anchors[span->entry.device];
    rh_trace_entry *entry = &span->entry;
    const uint64_t now = rh_now();
    const int64_t measured = nanoseconds_between(span->before, span->after);
    const uint64_t length = rh_min(measured > 0 ? (uint64_t)measured : 0, now - entry->start);
    if (known->event != NULL)
        entry->start =
            rh_clamp(known->time + (uint64_t)nanoseconds_between(known->event, span->before),
                     entry->start, now - length);
    entry->end = entry->start + length;
    rh_trace_write(RH_TRACE_WORK, entry);
    rh_event *previous = known->event;
    *known = (anchor){span->after, entry->end};
    span->after = previous;
}

// A stalled stream holds back the spans behind it, so that each call costs constant time.
static void collect(bool past_unfinished) {
    pthread_mutex_lock(&pending.lock);
    while (pending.first != NULL) {
        rh_span *span = pending.first;
        const rh_status status = rh_event_query(span->after);
        if (status == RH_NOT_READY && !past_unfinished)
            break;
        pending.first = span->next;
        if (status == RH_OK)
            write_locked(span);
        destroy(span);
    }
    pthread_mutex_unlock(&pending.lock);
}

void rh_spans_collect(void) {
    collect(false);
}

static void collect_at_exit(void) {
    collect(true);
}

static void forget_in_child(void) {
    pending = (pending_spans){.lock = PTHREAD_MUTEX_INITIALIZER};
}

// This comes after the device has started, so the exit handler runs before the driver's.
static void install_handlers(void) {
    (void)atexit(collect_at_exit);
    pthread_atfork(NULL, NULL, forget_in_child);
}

rh_span *rh_span_begin(rh_stream *stream, const rh_trace_entry *entry) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    rh_span *span = calloc(1, sizeof *span);
    if (span == NULL)
        return NULL;
    span->entry = *entry;
    span->entry.start = rh_now(); // After its call began, or Perfetto would drop their arrow.
    if (rh_event_create(stream->device, RH_MARKER_TIMED, &span->before) == RH_OK &&
        rh_event_create(stream->device, RH_MARKER_TIMED, &span->after) == RH_OK &&
        rh_event_record(span->before, stream) == RH_OK)
        return span;
    destroy(span);
    return NULL;
}

void rh_span_end(rh_span *span, rh_stream *stream, bool submitted) {
    if (span == NULL)
        return;
    if (!submitted || rh_event_record(span->after, stream) != RH_OK) {
        destroy(span);
        return;
    }
    pthread_mutex_lock(&pending.lock);
    *(pending.first != NULL ? &pending.last->next : &pending.first) = span;
    pending.last = span;
    pthread_mutex_unlock(&pending.lock);
}
