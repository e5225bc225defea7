#include "base/box.h"

#include "base/util.h"

size_t rh_box_extent(const rh_box *box, const rh_side *side) {
    size_t rows;
    size_t slices;
    size_t extent;
    if (__builtin_mul_overflow(box->height - 1, side->pitch, &rows) ||
        __builtin_mul_overflow(box->depth - 1, side->slice, &slices) ||
        __builtin_add_overflow(rows, slices, &extent) ||
        __builtin_add_overflow(extent, box->width, &extent))
        return SIZE_MAX;
    return extent;
}

rh_side rh_box_packed(const rh_box *box, void *base) {
    return (rh_side){base, box->width, box->width * box->height};
}

static void turn_slices_into_rows(rh_box *box) {
    box->height = box->depth;
    box->depth = 1;
    box->dst.pitch = box->dst.slice;
    box->src.pitch = box->src.slice;
}

void rh_box_simplify(rh_box *box) {
    if (box->dst.slice == box->dst.pitch * box->height &&
        box->src.slice == box->src.pitch * box->height) {
        box->height *= box->depth;
        box->depth = 1;
    }
    if (box->height == 1 || (box->dst.pitch == box->width && box->src.pitch == box->width)) {
        box->width *= box->height;
        turn_slices_into_rows(box);
    }
}

static void advance(rh_side *side, size_t x, size_t y, size_t z) {
    if (side->base != NULL)
        side->base += x + y * side->pitch + z * side->slice;
}

rh_box rh_box_part(const rh_box *box, size_t offset, size_t most) {
    const size_t row = offset / box->width;
    const size_t x = offset % box->width;
    const size_t y = row % box->height;
    const size_t z = row / box->height;
    const size_t rows = most / box->width;
    rh_box part = *box;
    advance(&part.dst, x, y, z);
    advance(&part.src, x, y, z);
    if (x > 0 || rows == 0) {
        part.width = rh_min(box->width - x, most);
        part.height = part.depth = 1;
    } else if (y > 0 || rows < box->height) {
        part.height = rh_min(box->height - y, rows);
        part.depth = 1;
    } else {
        part.depth = rh_min(box->depth - z, rows / box->height);
    }
    return part;
}
