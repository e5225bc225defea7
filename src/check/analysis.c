#include "check/analysis.h"

// How many touches of one allocation a stream is remembered for, until the host waits for it.
#define TRAIL_LENGTH 1024
// How far back in a trail a touch looks for one that it repeats.
#define REPEAT_DEPTH 64
// An unwritten stretch shorter than this may be the padding of a struct.
#define PADDING_BYTES 16
// But not at one end of a download of this size that has no other.
#define ARRAY_BYTES 64

// One stream's judged touches of one allocation, oldest first.
typedef struct {
    const rh_timeline *timeline;
    rh_link touches;
    size_t count;
    rh_link link; // In its record.
} trail;

static rh_link queue = RH_LIST_INIT(queue);
static uint64_t unwatched_at; // Of the latest such kernel that has been judged.

void rh_analysis_begin(rh_op *op) {
    rh_list_append(&queue, &op->queued);
}

rh_touch *rh_touch_create(rh_op *op, rh_record *record, rh_access_mode mode, rh_footprint bytes) {
    rh_touch *touch = rh_check_allocate(sizeof *touch);
    *touch = (rh_touch){.op = op, .record = record, .mode = mode, .bytes = bytes};
    rh_list_append(&op->touches, &touch->in_op);
    rh_list_init(&touch->link);
    return touch;
}

rh_touch *rh_touch_at_site(rh_op *op, rh_record *record, rh_access_mode mode, const void *site) {
    RH_LIST_EACH (link, &record->open_touches) {
        rh_touch *touch = RH_CONTAINER(link, rh_touch, link);
        if (touch->op == op && touch->site == site && touch->mode == mode)
            return touch;
    }
    const rh_footprint none = {.set = rh_bytes_create(record->allocation.size)};
    rh_touch *touch = rh_touch_create(op, record, mode, none);
    touch->site = site;
    rh_list_append(&record->open_touches, &touch->link);
    return touch;
}

static void drop(trail *from, rh_touch *touch) {
    rh_list_remove(&touch->link);
    from->count--;
    rh_bytes_destroy(touch->bytes.set);
    rh_op_release(touch->op);
    rh_check_free(touch);
}

// Drops the touches that the host had waited for before `op`; with NULL, all.
static void prune(rh_record *record, const rh_op *op) {
    RH_LIST_EACH (each, &record->trails) {
        trail *old = RH_CONTAINER(each, trail, link);
        RH_LIST_EACH (link, &old->touches) {
            rh_touch *touch = RH_CONTAINER(link, rh_touch, link);
            if (op != NULL && !rh_op_was_waited_for(touch->op, op))
                break;
            drop(old, touch);
        }
        if (old->count == 0) {
            rh_list_remove(each);
            rh_check_free(old);
        }
    }
}

static void clear(rh_record *record) {
    prune(record, NULL);
    rh_bytes_destroy(record->written);
    record->written = NULL;
}

static void free_displaced(void) {
    const rh_op *next = RH_CONTAINER(queue.next, rh_op, queued);
    const uint64_t time = rh_list_empty(&queue) ? UINT64_MAX : next->moment.time;
    for (rh_record *record; (record = rh_records_take_displaced(time)) != NULL;) {
        clear(record);
        rh_check_free(record);
    }
}

void rh_analysis_forget(rh_record *record) {
    if (rh_list_empty(&queue))
        clear(record);
    free_displaced();
}

static bool writes(const rh_touch *touch) {
    return touch->mode == RH_MODE_WRITE || touch->mode == RH_MODE_ATOMIC;
}

static bool conflict(const rh_touch *a, const rh_touch *b) {
    return (writes(a) || writes(b)) && !a->op->by_memory && !b->op->by_memory &&
           (a->mode != RH_MODE_ATOMIC || b->mode != RH_MODE_ATOMIC);
}

static const char *verb_of(const rh_touch *touch) {
    return touch->op->frees ? "releases" : writes(touch) ? "writes" : "reads";
}

static void report_race(const rh_touch *earlier, const rh_touch *later, rh_run common) {
    const rh_finding finding = {
        .mistake = RH_MISTAKE_RACE,
        .rank = {later->op->moment.time, common.start},
        .places = {{"accessed", .site = later->site},
                   {"queued", .stack = &later->op->stack},
                   {"other access", .site = earlier->site},
                   {"other queued", .stack = &earlier->op->stack},
                   rh_record_place(later->record)},
        .extra_keys = 3,
    };
    rh_report(&finding,
              "a %s %s bytes %zu to %zu of %s, which a %s in another stream %s, and nothing "
              "orders the two",
              later->op->name, verb_of(later), common.start, common.end - 1,
              rh_record_describe(later->record, false).text, earlier->op->name, verb_of(earlier));
}

static void find_races(const rh_touch *touch) {
    RH_LIST_EACH (each, &touch->record->trails) {
        const rh_link *touches = &RH_CONTAINER(each, trail, link)->touches;
        for (const rh_link *link = touches->prev; link != touches; link = link->prev) {
            const rh_touch *earlier = RH_CONTAINER(link, rh_touch, link);
            if (rh_op_precedes(earlier->op, touch->op))
                break;
            if (!conflict(earlier, touch))
                continue;
            const rh_run common = rh_footprint_common(&earlier->bytes, &touch->bytes);
            if (common.start < common.end)
                report_race(earlier, touch, common);
        }
    }
}

static trail *trail_of(const rh_touch *touch) {
    RH_LIST_EACH (link, &touch->record->trails) {
        trail *found = RH_CONTAINER(link, trail, link);
        if (found->timeline == touch->op->moment.timeline)
            return found;
    }
    trail *made = rh_check_allocate(sizeof *made);
    *made = (trail){touch->op->moment.timeline, .touches = RH_LIST_INIT(made->touches)};
    rh_list_append(&touch->record->trails, &made->link);
    return made;
}

// Whatever would race with a touch also races with its repeat, so a loop leaves a short trail.
static void remember(rh_touch *touch) {
    trail *own = trail_of(touch);
    rh_link *link = own->touches.prev;
    for (size_t depth = 0; link != &own->touches && depth < REPEAT_DEPTH; depth++) {
        rh_touch *old = RH_CONTAINER(link, rh_touch, link);
        link = link->prev;
        if (old->site == touch->site && old->mode == touch->mode &&
            rh_footprint_covers(&touch->bytes, &old->bytes)) {
            drop(own, old);
            break;
        }
    }
    if (own->count == TRAIL_LENGTH)
        drop(own, RH_CONTAINER(own->touches.next, rh_touch, link));
    rh_list_remove(&touch->link);
    rh_list_append(&own->touches, &touch->link);
    own->count++;
    touch->op->references++;
}

// NULL where every byte has to count as written.
static rh_bytes *written_of(rh_record *record) {
    if (record->allocation.kind != RH_MEM_DEVICE || record->written_unseen ||
        record->made_at < unwatched_at)
        return NULL;
    if (record->written == NULL)
        record->written = rh_bytes_create(record->allocation.size);
    return record->written;
}

static void check_download(const rh_touch *source, const rh_bytes *written) {
    const rh_run all = source->bytes.bounds;
    rh_run first = {0, 0};
    size_t gaps = 0;
    bool wide = false;
    RH_EACH_RUN (row, &source->bytes) {
        rh_run gap = {row.start, row.start};
        while (!wide && (gap.start = rh_bytes_next(written, gap.end, row.end, false)) < row.end) {
            gap.end = rh_bytes_next(written, gap.start, row.end, true);
            wide = gap.end - gap.start >= rh_min(PADDING_BYTES, row.end - row.start);
            if (gaps++ == 0 || wide)
                first = gap;
        }
    }
    const bool at_one_end = gaps == 1 && all.end - all.start >= ARRAY_BYTES &&
                            (first.start == all.start || first.end == all.end);
    if (!wide && !at_one_end)
        return;
    const rh_finding finding = {
        .mistake = RH_MISTAKE_UNWRITTEN,
        .rank = {source->op->moment.time, 0},
        .places = {{"queued", .stack = &source->op->stack}, rh_record_place(source->record)}};
    rh_report(&finding, "a download reads bytes %zu to %zu of %s, which nothing wrote", first.start,
              first.end - 1, rh_record_describe(source->record, false).text);
}

// A copy within devices passes on only what was written. Where its sides have different rows, the
// whole destination counts.
static void note_written(const rh_touch *touch, const rh_touch *source) {
    rh_bytes *written = written_of(touch->record);
    if (written == NULL)
        return;
    const size_t size = touch->bytes.bounds.end - touch->bytes.bounds.start;
    rh_footprint known = {.set = NULL};
    if (source != NULL && touch->bytes.width == size && source->bytes.width == size &&
        source->record != touch->record)
        known = (rh_footprint){source->bytes.bounds, .set = written_of(source->record)};
    if (known.set == NULL)
        known = touch->bytes;
    const size_t shift = touch->bytes.bounds.start - known.bounds.start;
    RH_EACH_RUN (run, &known)
        rh_bytes_add(written, run.start + shift, run.end + shift);
}

static void follow_values(const rh_op *op) {
    const rh_touch *source = NULL;
    RH_LIST_EACH (link, &op->touches) {
        const rh_touch *touch = RH_CONTAINER(link, rh_touch, in_op);
        if (writes(touch))
            note_written(touch, source);
        else if (touch->site == NULL)
            source = touch;
    }
    const rh_bytes *written = source != NULL && op->download ? written_of(source->record) : NULL;
    if (written != NULL && !op->by_memory)
        check_download(source, written);
}

static void judge(rh_op *op) {
    if (op->unwatched)
        unwatched_at = op->moment.time;
    if (!op->frees)
        follow_values(op);
    RH_LIST_EACH (link, &op->touches) {
        rh_touch *touch = RH_CONTAINER(link, rh_touch, in_op);
        prune(touch->record, op);
        find_races(touch);
    }
    RH_LIST_EACH (link, &op->touches) {
        rh_touch *touch = RH_CONTAINER(link, rh_touch, in_op);
        rh_record *record = touch->record;
        remember(touch);
        if (op->frees)
            clear(record);
    }
    rh_list_remove(&op->queued);
    rh_op_release(op);
}

void rh_analysis_complete(rh_op *op) {
    op->complete = true;
    RH_LIST_EACH (link, &op->touches)
        rh_footprint_seal(&RH_CONTAINER(link, rh_touch, in_op)->bytes);
    RH_LIST_EACH (link, &queue) {
        rh_op *next = RH_CONTAINER(link, rh_op, queued);
        if (!next->complete)
            break;
        judge(next);
    }
    free_displaced();
}

void rh_analysis_finish(void) {
    RH_LIST_EACH (link, &queue) {
        rh_op *op = RH_CONTAINER(link, rh_op, queued);
        if (op->complete)
            judge(op);
        else
            unwatched_at = op->moment.time;
    }
}
