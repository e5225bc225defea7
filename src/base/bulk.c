#include "base/bulk.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/probe.h"
#include "base/util.h"

#include <string.h>

// One thread copies this much from memory in about 6 us, which repays the 2 us of sharing it out.
#define SMALLEST_SHARED_BYTES (32 * RH_KIB)
#define SMALLEST_PIECE_BYTES (8 * RH_KIB)
// Small enough that a slow thread holds the others up by little.
#define LARGEST_PIECE_BYTES (64 * RH_KIB)
// Waking the workers costs the caller 30 us, and they come after 50 to 100. Less is done by then.
#define LEAST_WAKING_BYTES (768 * RH_KIB)
// A thread copies what is in its own cache up to this much faster. Other threads copy that slowly,
// and streaming stores even more so.
#define NEAR_SPEED_UP 8
#define MOST_NEAR_BYTES (4 * RH_MIB)
#define MOST_SAMPLES 3
// Between two copies of a series, even if one thread makes them at a slow core's rate.
#define SERIES_GAP (150 * RH_MICROSECOND)
#define SLOW_BYTES_A_NANOSECOND 4
// One thread takes more than a time slice over this.
#define LEAST_LONG_JOB_BYTES (32 * RH_MIB)
// With fewer threads than this, the shared cache outruns them all until a copy no longer fits in
// it.
#define MANY_THREADS 8
#define LEAST_STREAMED_BYTES (128 * RH_KIB)
// A row costs at least a cache line's time, however narrow it is.
#define LEAST_ROW_COST RH_CACHE_LINE
#define PREFETCHED_BYTES (8 * RH_KIB)
#define LINES_IN_FLIGHT 12

static void fill_row(char *row, size_t size, rh_pattern pattern) {
    if (pattern.bytes == 1) {
        memset(row, (int)pattern.value, size);
        return;
    }
    const uint32_t word = pattern.bytes == 2 ? (pattern.value & 0xFFFF) * 0x10001 : pattern.value;
    size_t done = 0;
    for (; size - done >= sizeof word; done += sizeof word)
        memcpy(row + done, &word, sizeof word);
    memcpy(row + done, &word, size - done);
}

static void run_part(const rh_bulk *bulk, const rh_box *part) {
    for (size_t z = 0; z < part->depth; z++) {
        rh_side dst = part->dst;
        rh_side src = part->src;
        dst.base += z * dst.slice;
        if (bulk->pattern.bytes == 0) {
            src.base += z * src.slice;
            rh_rows_copy(dst, src, part->width, part->height, bulk->lines);
            continue;
        }
        for (size_t y = 0; y < part->height; y++)
            fill_row(dst.base + y * dst.pitch, part->width, bulk->pattern);
    }
}

static void run_piece(void *context, uint32_t piece) {
    const rh_bulk *bulk = context;
    size_t offset = piece * bulk->piece_bytes;
    const size_t end = rh_min(offset + bulk->piece_bytes, rh_box_bytes(&bulk->box));
    while (offset < end) {
        const rh_box part = rh_box_part(&bulk->box, offset, end - offset);
        run_part(bulk, &part);
        offset += rh_box_bytes(&part);
    }
}

void rh_bulk_prefetch(const char *base, size_t size, rh_prefetch when) {
    static const size_t most[] = {[RH_PREFETCH_EARLY] = LINES_IN_FLIGHT * RH_CACHE_LINE,
                                  [RH_PREFETCH_NOW] = PREFETCHED_BYTES,
                                  [RH_PREFETCH_WHILE_IDLE] = SIZE_MAX};
    if (size >= SMALLEST_SHARED_BYTES) // Other threads would have to take the lines from this one.
        return;
    __builtin_prefetch(base + size - 1, 0, 2); // Its page must be looked up too.
    for (size_t at = 0; at < rh_min(size, most[when]); at += RH_CACHE_LINE)
        __builtin_prefetch(base + at, 0, 2);
}

static size_t weight_of(const rh_box *box) {
    return rh_max(LEAST_ROW_COST / box->width, 1);
}

// Of a box, as bits.
typedef enum { SIDES_NONE, SIDE_SOURCE, SIDE_DESTINATION, SIDES_BOTH } sides;

// A cache that a copy just fits in has lost some of its lines, so a long one has several chances.
// They lie in its first half, since a cache keeps the end of what does not fit.
static bool is_near(const rh_box *box, sides probed) {
    const size_t bytes = rh_box_bytes(box);
    const size_t samples = bytes >= LEAST_WAKING_BYTES ? MOST_SAMPLES : 1;
    unsigned far = probed;
    for (size_t i = 0; i < samples && far != SIDES_NONE && bytes <= MOST_NEAR_BYTES; i++) {
        const rh_box sample = rh_box_part(box, bytes / (2 + i), 1);
        if ((far & SIDE_DESTINATION) && rh_destination_is_near(sample.dst.base))
            far &= ~(unsigned)SIDE_DESTINATION;
        if (far == SIDE_SOURCE && rh_source_is_near(sample.src.base))
            far = SIDES_NONE;
    }
    return far == SIDES_NONE;
}

typedef struct {
    bool shared, near;
} estimate;

// Copies in quick succession are a series, and their costs add up to what repays waking the
// workers.
static estimate estimate_of(const rh_box *box, sides probed) {
    static _Thread_local uint64_t series_end;
    static _Thread_local size_t series_cost;
    const size_t cost = rh_box_bytes(box) * weight_of(box);
    if (cost < SMALLEST_SHARED_BYTES)
        return (estimate){0};
    const uint64_t now = rh_now();
    if (now >= series_end)
        series_cost = 0;
    series_end = now + rh_min(cost, LEAST_WAKING_BYTES) / SLOW_BYTES_A_NANOSECOND + SERIES_GAP;
    const bool near = probed != SIDES_NONE &&
                      (series_cost < LEAST_WAKING_BYTES || !rh_workers_awake()) &&
                      is_near(box, probed);
    const size_t own_cost = near ? cost / NEAR_SPEED_UP : cost;
    series_cost += own_cost;
    if (own_cost >= LEAST_WAKING_BYTES)
        return (estimate){true, near};
    if (series_cost >= LEAST_WAKING_BYTES)
        return (estimate){rh_workers_gather(), near};
    return (estimate){!near && rh_workers_awake(), near};
}

static rh_bulk_plan plan_whole(const rh_box *box, sides probed) {
    const size_t bytes = rh_box_bytes(box);
    const estimate guess = estimate_of(box, probed);
    rh_bulk_plan plan = {.threads = 1, .kind = RH_JOB_BRIEF};
    if (bytes * weight_of(box) >= LEAST_LONG_JOB_BYTES)
        plan = (rh_bulk_plan){.threads = rh_workers_width(), .kind = RH_JOB_LONG};
    else if (guess.shared)
        plan.threads = rh_workers_at_hand();
    const size_t least_streamed =
        plan.threads >= MANY_THREADS ? LEAST_STREAMED_BYTES : rh_host_shared_cache_bytes() / 2;
    plan.lines = !guess.near && bytes >= least_streamed ? RH_LINES_STREAMED : RH_LINES_CACHED;
    return plan;
}

rh_bulk_plan rh_bulk_plan_part(const rh_box *whole, bool unpacks) {
    const estimate guess = estimate_of(whole, unpacks ? SIDE_DESTINATION : SIDES_NONE);
    const bool streamed = !guess.near && rh_box_bytes(whole) >= SMALLEST_SHARED_BYTES;
    return (rh_bulk_plan){guess.shared ? rh_workers_at_hand() : 1, RH_JOB_BRIEF,
                          streamed ? RH_LINES_STREAMED : RH_LINES_CACHED};
}

static void start(rh_bulk *bulk, rh_bulk_plan plan) {
    if (plan.threads == 1) {
        run_part(bulk, &bulk->box);
        return;
    }
    const size_t bytes = rh_box_bytes(&bulk->box);
    const size_t weight = weight_of(&bulk->box);
    const size_t share = rh_divide_up(bytes * weight, plan.threads);
    // A whole number of pieces for each thread.
    const size_t even = rh_divide_up(share, rh_divide_up(share, LARGEST_PIECE_BYTES));
    // Whole lines, which also keeps a fill's pattern in step.
    bulk->piece_bytes =
        rh_round_up(rh_divide_up(rh_max(even, SMALLEST_PIECE_BYTES), weight), RH_CACHE_LINE);
    const uint32_t pieces = (uint32_t)rh_divide_up(bytes, bulk->piece_bytes);
    bulk->job = rh_job_start(run_piece, bulk, pieces, plan.kind);
}

void rh_bulk_start(rh_bulk *bulk, const rh_box *box, rh_bulk_plan plan) {
    *bulk = (rh_bulk){.box = *box, .lines = plan.lines};
    start(bulk, plan);
}

void rh_bulk_finish(rh_bulk *bulk) {
    rh_job_finish(&bulk->job);
}

void rh_bulk_copy(const rh_box *box) {
    if (rh_box_is_linear(box) && rh_overlap(box->dst.base, box->width, box->src.base, box->width)) {
        memmove(box->dst.base, box->src.base, box->width);
        return;
    }
    rh_bulk bulk;
    rh_bulk_start(&bulk, box, plan_whole(box, SIDES_BOTH));
    rh_bulk_finish(&bulk);
}

void rh_bulk_fill(const rh_box *box, rh_pattern pattern) {
    rh_bulk bulk = {.box = *box, .pattern = pattern};
    start(&bulk, plan_whole(box, SIDE_DESTINATION));
    rh_bulk_finish(&bulk);
}
