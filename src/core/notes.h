// What a program has said about an allocation since it was made. Few allocations have any notes,
// so they are kept apart, and cost the others nothing.
#pragma once

#include "alloc/allocation.h"
#include "base/status.h"

#include <stdatomic.h>

// The pages' values in one field: 0 until it is set.
typedef enum {
    RH_NOTE_READ_MOSTLY,
    RH_NOTE_COARSE,
    RH_NOTE_PREFERRED,
    RH_NOTE_PREFETCHED,
    RH_NOTE_HOST_ACCESSES,
    RH_NOTE_DEVICES_ACCESS,
    RH_NOTE_ALWAYS_BLOCK, // Plain copies wait for the bytes to move, whatever their kind.
    RH_NOTE_COUNT,
} rh_note;

typedef struct {
    uint64_t common; // The bits that every page has,
    uint64_t any;    // and those that some page has. The two are equal when all pages agree.
} rh_note_summary;

extern atomic_size_t rh_noted_allocations;

// Ranges lie within `allocation`, are not empty, and grow to whole pages.
// Writing clears the bits of `clear`, and then sets those of `set`.
rh_status rh_notes_write(const rh_allocation *allocation, const void *base, size_t size,
                         rh_note note, uint64_t clear, uint64_t set);
rh_note_summary rh_notes_read(const rh_allocation *allocation, const void *base, size_t size,
                              rh_note note);

void rh_notes_drop(const rh_allocation *allocation);

// Whether any allocation has notes.
static inline bool rh_notes_exist(void) {
    return atomic_load_explicit(&rh_noted_allocations, memory_order_relaxed) != 0;
}

static inline bool rh_notes_always_block(const rh_allocation *allocation) {
    return rh_notes_exist() &&
           rh_notes_read(allocation, allocation->base, 1, RH_NOTE_ALWAYS_BLOCK).any != 0;
}
