// The checker's record of each allocation, which lasts beyond its free until its addresses are
// used again.
#pragma once

#include "alloc/allocation.h"
#include "base/list.h"
#include "check/bytes.h"
#include "check/report.h"

typedef struct rh_record {
    rh_allocation allocation; // Of RH_ORIGIN_NONE for a block from a kernel's malloc.
    uint64_t made_at, freed_at, displaced_at; // The last two are 0 until then.
    rh_stack made, freed;
    bool adopted;        // The checker did not see the call that made it, and will not see it end.
    bool written_unseen; // HSA, another process or a stream's write may have changed it.
    bool outlived_reset; // Programs count on a reset to free it, so it is no leak.
    rh_link link;        // Among the current records, or the displaced ones.
    rh_bytes *written;   // This and the next two are of the analysis.
    rh_link open_touches, trails;
    rh_link guards[2]; // This and the rest are of the guards. Destinations, then sources.
    rh_link unmarked;
    char *mark_end; // Where the bytes end that a guard may poison.
    uint64_t overwritten_at;
    bool given_to_kernel;
} rh_record;

// Displaces the records that it overlaps. `stack` is NULL to adopt the memory.
rh_record *rh_record_create(const rh_allocation *allocation, const rh_stack *stack);
// From now on only earlier work can find it.
void rh_record_displace(rh_record *record);
// The oldest record that was displaced before `time`, which the caller frees; or NULL.
rh_record *rh_records_take_displaced(uint64_t time);

// Any current record that overlaps the range, freed or not.
rh_record *rh_record_find(const void *base, size_t size);
// One that is closest to an address that none holds, if within `reach` bytes.
rh_record *rh_record_near(const void *address, size_t reach);
// The one that work queued at `time` means by an address, of which `found` is the core's account.
rh_record *rh_record_resolve(const void *address, const rh_allocation *found, uint64_t time);
// The current ones, oldest first.
void rh_records_each(void (*visit)(rh_record *record, const void *context), const void *context);

static inline ptrdiff_t rh_record_offset(const rh_record *record, const void *address) {
    return (ptrdiff_t)((uintptr_t)address - (uintptr_t)record->allocation.base);
}

// Such as "a freed device allocation of 400 bytes".
typedef struct {
    char text[80];
} rh_record_name;

rh_record_name rh_record_describe(const rh_record *record, bool freed);
// Where it was allocated or registered.
rh_place rh_record_place(const rh_record *record);
// Reports an access to a freed record, or else one beyond it. `finding` has its rank and up to two
// places, and `action` is such as "the host writes".
void rh_record_report_stray(const rh_record *record, bool freed, rh_finding *finding,
                            const char *action, const void *address, size_t size);
