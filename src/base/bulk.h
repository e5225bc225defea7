// Copies and fills host memory, on as many threads as the size repays.
#pragma once

#include "base/rows.h"
#include "base/workers.h"

typedef struct {
    uint32_t threads;
    rh_job_kind kind;
    rh_lines lines;
} rh_bulk_plan;

typedef struct {
    rh_box box;
    rh_pattern pattern;
    rh_lines lines;
    size_t piece_bytes;
    rh_job job;
} rh_bulk;

// How to pack a staged copy's source, or unpack into its destination, a few MiB at a time. Calls in
// quick succession count as a series of copies.
rh_bulk_plan rh_bulk_plan_part(const rh_box *whole, bool unpacks);

// A copy in two halves, so that the caller can do something else meanwhile. `bulk` stays in place.
void rh_bulk_start(rh_bulk *bulk, const rh_box *box, rh_bulk_plan plan);
void rh_bulk_finish(rh_bulk *bulk);

typedef enum {
    RH_PREFETCH_EARLY, // So few lines that it returns at once, and other work hides their fetch.
    RH_PREFETCH_NOW,   // The copy follows.
    RH_PREFETCH_WHILE_IDLE, // All of it, since the thread has to wait anyway.
} rh_prefetch;

// Starts to fetch a short range, since its copy is over before the processor's own prefetchers have
// noticed it. Any address is fine.
void rh_bulk_prefetch(const char *base, size_t size, rh_prefetch when);

// Linear ranges may overlap.
void rh_bulk_copy(const rh_box *box);
void rh_bulk_fill(const rh_box *box, rh_pattern pattern);
