#include "check/footprint.h"

#include "base/util.h"

rh_footprint rh_footprint_linear(size_t start, size_t size) {
    return (rh_footprint){{start, start + size}, NULL, size, size, 1, size};
}

rh_footprint rh_footprint_of(const rh_box *box, const rh_side *side, const char *base) {
    const size_t start = (size_t)(side->base - base);
    const size_t extent = rh_box_extent(box, side);
    if (extent == rh_box_bytes(box))
        return rh_footprint_linear(start, extent);
    const size_t slice = box->depth > 1 ? side->slice : side->pitch * box->height;
    return (rh_footprint){
        {start, start + extent}, NULL, box->width, side->pitch, box->height, slice};
}

void rh_footprint_seal(rh_footprint *footprint) {
    if (footprint->set == NULL)
        return;
    const size_t end = rh_bytes_end(footprint->set);
    footprint->bounds = (rh_run){rh_bytes_next(footprint->set, 0, end, true), end};
}

static rh_run next_row(const rh_footprint *rows, size_t from) {
    const size_t in_slice = (from - rows->bounds.start) % rows->slice;
    const size_t slice_start = from - in_slice;
    const size_t row = in_slice / rows->pitch + (in_slice % rows->pitch >= rows->width);
    const size_t start = slice_start + (row < rows->height ? row * rows->pitch : rows->slice);
    return (rh_run){rh_max(start, from), rh_min(start + rows->width, rows->bounds.end)};
}

rh_run rh_footprint_next(const rh_footprint *footprint, size_t from) {
    const size_t end = footprint->bounds.end;
    from = rh_max(from, footprint->bounds.start);
    if (from >= end)
        return (rh_run){0, 0};
    if (footprint->set == NULL)
        return next_row(footprint, from);
    const size_t start = rh_bytes_next(footprint->set, from, end, true);
    return (rh_run){start, rh_bytes_next(footprint->set, start, end, false)};
}

rh_run rh_footprint_common(const rh_footprint *a, const rh_footprint *b) {
    if (a->bounds.end <= b->bounds.start || b->bounds.end <= a->bounds.start)
        return (rh_run){0, 0};
    rh_run in_a = rh_footprint_next(a, b->bounds.start);
    rh_run in_b = rh_footprint_next(b, in_a.start);
    while (in_a.start < in_a.end && in_b.start < in_b.end) {
        if (in_a.end <= in_b.start)
            in_a = rh_footprint_next(a, in_b.start);
        else if (in_b.end <= in_a.start)
            in_b = rh_footprint_next(b, in_a.start);
        else
            return (rh_run){rh_max(in_a.start, in_b.start), rh_min(in_a.end, in_b.end)};
    }
    return (rh_run){0, 0};
}

bool rh_footprint_covers(const rh_footprint *outer, const rh_footprint *inner) {
    if (inner->bounds.start < outer->bounds.start || inner->bounds.end > outer->bounds.end)
        return false;
    rh_run around = {0, 0};
    RH_EACH_RUN (run, inner) {
        if (around.end <= run.start)
            around = rh_footprint_next(outer, run.start);
        if (around.start > run.start || around.end < run.end)
            return false;
    }
    return true;
}
