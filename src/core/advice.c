// Checks advice, notes it, and passes on what concerns managed memory.
#include "core/advice.h"

#include "base/mappings.h"
#include "core/memory.h"
#include "core/notes.h"
#include "core/state.h"

static rh_status find_range(const void *base, size_t size, rh_allocation *out) {
    *out = rh_memory_find(base);
    if (out->origin == RH_ORIGIN_NONE && rh_device_reaches_pageable(rh_device_at(0)) && size > 0) {
        rh_mapping_traits traits;
        return rh_mappings_inspect(base, size, &traits);
    }
    if (size == 0 || !rh_allocation_live(out) || !rh_allocation_holds(out, base, size))
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p are not part of an allocation", size,
                       base);
    return RH_OK;
}

static rh_status find_advisable(const void *base, size_t size, rh_allocation *out) {
    RH_TRY(find_range(base, size, out));
    if (out->kind == RH_MEM_DEVICE)
        return rh_fail(RH_BAD_ARGUMENT, "%p is device memory, and not managed", base);
    return RH_OK;
}

static rh_status unit_of(int place, int *unit) {
    rh_device *device;
    *unit = RH_HOST_UNIT;
    if (place == RH_PLACE_HOST)
        return RH_OK;
    RH_TRY(rh_device_get(place, &device));
    *unit = device->unit;
    return rh_device_open(device);
}

// A managed variable's memory is the host's own, so only a heap's has pages that move.
static bool can_move(const rh_allocation *allocation) {
    return allocation->kind == RH_MEM_MANAGED && allocation->origin == RH_ORIGIN_HEAP &&
           rh_device_at(allocation->device)->backend->advise != NULL;
}

static rh_status pass_on(const rh_allocation *allocation, const rh_pages_place *pages,
                         rh_advice advice, bool set) {
    const rh_device *owner = rh_device_at(allocation->device);
    return can_move(allocation) ? owner->backend->advise(owner->unit, pages, advice, set) : RH_OK;
}

// A place as a note holds it, where 0 is none.
static uint64_t place_note(int place) {
    return (uint64_t)(place - RH_PLACE_NONE);
}

static int noted_place(rh_note_summary note) {
    return note.common == note.any ? (int)note.common + RH_PLACE_NONE : RH_PLACE_NONE;
}

rh_status rh_advice_give(const void *base, size_t size, rh_advice advice, bool set, int place) {
    rh_allocation allocation;
    rh_pages_place pages = {.base = (void *)base, .size = size};
    RH_TRY(unit_of(place, &pages.unit));
    RH_TRY(find_advisable(base, size, &allocation));
    RH_TRY(pass_on(&allocation, &pages, advice, set));
    if (advice == RH_ADVICE_PREFERRED)
        return rh_notes_write(&allocation, base, size, RH_NOTE_PREFERRED, UINT64_MAX,
                              set ? place_note(place) : 0);
    if (advice == RH_ADVICE_READ_MOSTLY)
        return rh_notes_write(&allocation, base, size, RH_NOTE_READ_MOSTLY, 1, set);
    if (place == RH_PLACE_HOST)
        return rh_notes_write(&allocation, base, size, RH_NOTE_HOST_ACCESSES, 1, set);
    const uint64_t bit = UINT64_C(1) << place;
    return rh_notes_write(&allocation, base, size, RH_NOTE_DEVICES_ACCESS, bit, set ? bit : 0);
}

// Coarse grain only permits a device to be less coherent than it is.
rh_status rh_advice_set_coarse(const void *base, size_t size, bool coarse) {
    rh_allocation allocation;
    RH_TRY(find_advisable(base, size, &allocation));
    return rh_notes_write(&allocation, base, size, RH_NOTE_COARSE, 1, coarse);
}

rh_status rh_advice_prefetch(rh_stream *stream, const void *base, size_t size, int place) {
    rh_allocation allocation;
    rh_command command = {.type = RH_COMMAND_PREFETCH, .pages = {(void *)base, size, 0}};
    RH_TRY(find_range(base, size, &allocation));
    RH_TRY(unit_of(place, &command.pages.unit));
    if (allocation.kind == RH_MEM_DEVICE)
        return RH_OK;
    if (can_move(&allocation))
        RH_TRY(rh_stream_submit(stream, &command));
    return rh_notes_write(&allocation, base, size, RH_NOTE_PREFETCHED, UINT64_MAX,
                          place_note(place));
}

rh_status rh_advice_summarise(const void *base, size_t size, rh_advice_summary *out) {
    rh_allocation allocation;
    rh_note_summary notes[RH_NOTE_COUNT];
    RH_TRY(find_range(base, size, &allocation));
    for (rh_note note = 0; note < RH_NOTE_COUNT; note++)
        notes[note] = rh_notes_read(&allocation, base, size, note);
    *out = (rh_advice_summary){
        .allocation = allocation,
        .read_mostly = notes[RH_NOTE_READ_MOSTLY].common != 0,
        .some_coarse = notes[RH_NOTE_COARSE].any != 0,
        .all_coarse = notes[RH_NOTE_COARSE].common != 0,
        .preferred = noted_place(notes[RH_NOTE_PREFERRED]),
        .prefetched = noted_place(notes[RH_NOTE_PREFETCHED]),
        .host_accesses = notes[RH_NOTE_HOST_ACCESSES].common != 0,
        .devices_access = notes[RH_NOTE_DEVICES_ACCESS].common,
    };
    return RH_OK;
}

static uint64_t noted_anywhere(const rh_allocation *allocation, rh_note note) {
    return rh_notes_read(allocation, allocation->base, allocation->size, note).any;
}

// Advice that cannot be taken back only costs speed, so a failure here fails nothing.
void rh_advice_withdraw(const rh_allocation *allocation) {
    rh_pages_place pages = {allocation->base, allocation->size, RH_HOST_UNIT};
    if (noted_anywhere(allocation, RH_NOTE_READ_MOSTLY))
        (void)pass_on(allocation, &pages, RH_ADVICE_READ_MOSTLY, false);
    if (noted_anywhere(allocation, RH_NOTE_PREFERRED))
        (void)pass_on(allocation, &pages, RH_ADVICE_PREFERRED, false);
    if (noted_anywhere(allocation, RH_NOTE_HOST_ACCESSES))
        (void)pass_on(allocation, &pages, RH_ADVICE_ACCESSED_BY, false);
    for (uint64_t left = noted_anywhere(allocation, RH_NOTE_DEVICES_ACCESS); left != 0;
         left &= left - 1) {
        pages.unit = rh_device_at((int)rh_lowest_bit(left))->unit;
        (void)pass_on(allocation, &pages, RH_ADVICE_ACCESSED_BY, false);
    }
    rh_notes_drop(allocation);
}
