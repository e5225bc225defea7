// Positions in pitched memory, as both APIs give them for a side of a 2D or 3D copy.
#pragma once

#include "base/box.h"
#include "base/util.h"
#include "core/memory.h"

typedef struct {
    size_t x, y, z; // In bytes, rows and slices.
} rh_position;

static inline rh_status rh_position_check_span(const char *name, const char *unit, size_t start,
                                               size_t length, size_t limit) {
    if (start <= limit && length <= limit - start)
        return RH_OK;
    return rh_fail(RH_BAD_ARGUMENT, "%zu %s from %zu on run past the %s's %zu", length, unit, start,
                   name, limit);
}

// At least RH_MAX_BYTES when it would overflow.
static inline size_t rh_position_offset(rh_position at, const rh_side *side) {
    const size_t rows = rh_min(rh_saturating_product(at.y, side->pitch), RH_MAX_BYTES);
    const size_t slices = rh_min(rh_saturating_product(at.z, side->slice), RH_MAX_BYTES);
    return rh_min(at.x, RH_MAX_BYTES) + rows + slices;
}

// A copy judges a side by its first byte, so an offset must not carry that into a neighbour.
// Programs do join neighbouring reservations into one buffer.
static inline bool rh_position_is_inside(const void *base, size_t offset) {
    const rh_allocation memory = rh_memory_find(base);
    return offset < RH_MAX_BYTES &&
           (memory.origin == RH_ORIGIN_NONE || memory.origin == RH_ORIGIN_RESERVATION ||
            memory.origin == RH_ORIGIN_MAPPING || rh_allocation_holds(&memory, base, offset + 1));
}

// Moves `side` to the position, if rows and slices of the box's shape fit there. The box is not
// empty. `name` is for the failure's text.
static inline rh_status rh_position_apply(const char *name, rh_position at, const rh_box *box,
                                          rh_side *side) {
    if (side->base == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "the %s is NULL", name);
    RH_TRY(rh_position_check_span(name, "bytes", at.x, box->width, side->pitch));
    if (box->depth > 1 || at.z > 0)
        RH_TRY(rh_position_check_span(name, "rows", at.y, box->height, side->slice / side->pitch));
    const size_t offset = rh_position_offset(at, side);
    if (offset != 0 && !rh_position_is_inside(side->base, offset))
        return rh_fail(RH_BAD_ARGUMENT, "the %s's position lies outside the memory at %p", name,
                       (void *)side->base);
    side->base += offset;
    return RH_OK;
}
