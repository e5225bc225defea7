// Keeps an allocation's notes as runs of pages that agree, so that their cost does not grow with
// its size.
#include "core/notes.h"

#include "alloc/intervals.h"
#include "base/util.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uintptr_t start; // A run ends where the next one starts.
    uint64_t values[RH_NOTE_COUNT];
} run;

typedef struct {
    rh_allocation allocation;
    run *runs; // In order, the first starting at 0.
    size_t count, capacity;
} sheet;

atomic_size_t rh_noted_allocations;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rh_intervals sheets; // Guarded by lock, with all that they hold.
static sheet pageable;      // For all the memory that is in no allocation.

static void drop_locked(sheet *notes) {
    rh_intervals_remove(&sheets, &notes->allocation);
    rh_noted_allocations--;
    free(notes->runs);
    free(notes);
}

// Memory can end without a free, as in a reset. Its notes then go when the addresses are reused.
static sheet *find_locked(const rh_allocation *allocation) {
    if (allocation->origin == RH_ORIGIN_NONE)
        return &pageable;
    for (;;) {
        sheet *notes = (sheet *)rh_intervals_find(&sheets, allocation->base, allocation->size);
        if (notes == NULL || notes->allocation.id == allocation->id)
            return notes;
        drop_locked(notes);
    }
}

// A write cuts at most two runs, and the first write adds the blank run too.
#define RUNS_PER_WRITE 3

static rh_status make_room(sheet *notes) {
    if (notes->count + RUNS_PER_WRITE <= notes->capacity)
        return RH_OK;
    const size_t capacity = 2 * notes->count + RUNS_PER_WRITE;
    run *runs = realloc(notes->runs, capacity * sizeof *runs);
    if (runs == NULL)
        return rh_out_of_records();
    notes->runs = runs;
    notes->capacity = capacity;
    if (notes->count == 0)
        runs[notes->count++] = (run){0};
    return RH_OK;
}

static rh_status open_locked(const rh_allocation *allocation, sheet **out) {
    if ((*out = find_locked(allocation)) != NULL)
        return make_room(*out);
    sheet *notes = malloc(sizeof *notes);
    if (notes == NULL)
        return rh_out_of_records();
    *notes = (sheet){.allocation = *allocation};
    rh_status status = make_room(notes);
    if (status == RH_OK)
        status = rh_intervals_insert(&sheets, &notes->allocation);
    if (status != RH_OK) {
        free(notes->runs);
        free(notes);
        return status;
    }
    rh_noted_allocations++;
    *out = notes;
    return RH_OK;
}

static size_t run_at(const sheet *notes, uintptr_t address) {
    size_t low = 0, high = notes->count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(notes->runs[middle].start <= address ? &low : &high) = middle;
    }
    return low;
}

// The index of the run that starts at `address`, which this makes if need be.
static size_t cut(sheet *notes, uintptr_t address) {
    const size_t index = run_at(notes, address);
    run *found = &notes->runs[index];
    if (found->start == address)
        return index;
    memmove(found + 1, found, (notes->count++ - index) * sizeof *found);
    found[1].start = address;
    return index + 1;
}

// Joins each run from `first` to `last` to the one before it, where the two agree.
static void join(sheet *notes, size_t first, size_t last) {
    run *runs = notes->runs;
    size_t kept = first;
    for (size_t i = first; i <= last; i++)
        if (kept == 0 || memcmp(runs[i].values, runs[kept - 1].values, sizeof runs->values) != 0)
            runs[kept++] = runs[i];
    memmove(runs + kept, runs + last + 1, (notes->count - last - 1) * sizeof *runs);
    notes->count -= last + 1 - kept;
}

rh_status rh_notes_write(const rh_allocation *allocation, const void *base, size_t size,
                         rh_note note, uint64_t clear, uint64_t set) {
    sheet *notes;
    pthread_mutex_lock(&lock);
    const rh_status status = open_locked(allocation, &notes);
    if (status == RH_OK) {
        const size_t first = cut(notes, rh_round_down((uintptr_t)base, RH_PAGE_BYTES));
        const size_t end = cut(notes, rh_round_up((uintptr_t)base + size, RH_PAGE_BYTES));
        for (run *next = notes->runs + first; next < notes->runs + end; next++)
            next->values[note] = (next->values[note] & ~clear) | set;
        join(notes, first, end);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

rh_note_summary rh_notes_read(const rh_allocation *allocation, const void *base, size_t size,
                              rh_note note) {
    rh_note_summary summary = {0};
    pthread_mutex_lock(&lock);
    const sheet *notes = find_locked(allocation);
    if (notes != NULL && notes->count > 0) {
        const size_t last = run_at(notes, (uintptr_t)base + size - 1);
        summary.common = UINT64_MAX;
        for (size_t i = run_at(notes, (uintptr_t)base); i <= last; i++) {
            summary.common &= notes->runs[i].values[note];
            summary.any |= notes->runs[i].values[note];
        }
    }
    pthread_mutex_unlock(&lock);
    return summary;
}

void rh_notes_drop(const rh_allocation *allocation) {
    pthread_mutex_lock(&lock);
    sheet *notes = find_locked(allocation);
    if (notes != NULL && notes != &pageable)
        drop_locked(notes);
    pthread_mutex_unlock(&lock);
}
