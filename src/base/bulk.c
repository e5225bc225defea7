#include "base/bulk.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/util.h"

#include <string.h>

// One thread copies this much from memory in about 6 us, which repays the 2 us of sharing it out.
#define SMALLEST_SHARED_BYTES (32 * RH_KIB)
#define SMALLEST_PIECE_BYTES (8 * RH_KIB)
// Small enough that a slow thread holds the others up by little.
#define LARGEST_PIECE_BYTES (64 * RH_KIB)
// Less is done before a sleeping worker has woken, and repays waking it only if more follows.
#define LEAST_WAKING_BYTES (256 * RH_KIB)
#define SERIES_GAP (150 * RH_MICROSECOND)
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

static bool follows_closely(void) {
    static _Thread_local uint64_t latest;
    const uint64_t before = latest;
    latest = rh_now();
    return latest - before < SERIES_GAP;
}

static uint32_t threads_for(size_t cost, rh_job_kind kind) {
    if (cost < SMALLEST_SHARED_BYTES || (cost < LEAST_WAKING_BYTES && !follows_closely()))
        return 1;
    return kind == RH_JOB_BRIEF ? rh_workers_at_hand() : rh_workers_width();
}

static rh_bulk_plan plan_as(const rh_box *box, rh_job_kind kind) {
    const size_t bytes = rh_box_bytes(box);
    const uint32_t threads = threads_for(bytes * weight_of(box), kind);
    const bool streamed = bytes >= LEAST_STREAMED_BYTES &&
                          (threads >= MANY_THREADS || bytes >= rh_host_shared_cache_bytes() / 2);
    return (rh_bulk_plan){threads, kind, streamed ? RH_LINES_STREAMED : RH_LINES_CACHED};
}

static rh_bulk_plan plan_whole(const rh_box *box) {
    const bool lasts = rh_box_bytes(box) * weight_of(box) >= LEAST_LONG_JOB_BYTES;
    return plan_as(box, lasts ? RH_JOB_LONG : RH_JOB_BRIEF);
}

rh_bulk_plan rh_bulk_plan_part(const rh_box *whole) {
    return plan_as(whole, RH_JOB_BRIEF);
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
    rh_bulk_start(&bulk, box, plan_whole(box));
    rh_bulk_finish(&bulk);
}

void rh_bulk_fill(const rh_box *box, rh_pattern pattern) {
    rh_bulk bulk = {.box = *box, .pattern = pattern};
    start(&bulk, plan_whole(box));
    rh_bulk_finish(&bulk);
}
