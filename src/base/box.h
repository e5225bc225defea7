// The shape of a copy or a fill: `depth` slices of `height` rows of `width` bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *base;
    size_t pitch; // From one row to the next.
    size_t slice; // From one slice to the next.
} rh_side;

typedef struct {
    rh_side dst, src; // A fill has no src.
    size_t width, height, depth;
} rh_box;

typedef struct {
    uint32_t value;
    uint32_t bytes; // 1, 2 or 4.
} rh_pattern;

static inline rh_box rh_box_linear(void *dst, const void *src, size_t size) {
    return (rh_box){{dst, size, size}, {(char *)src, size, size}, size, 1, 1};
}

static inline bool rh_box_is_linear(const rh_box *box) {
    return box->height == 1 && box->depth == 1;
}

static inline size_t rh_box_bytes(const rh_box *box) {
    return box->width * box->height * box->depth;
}

// The distance from a side's first byte to the end of its last row; SIZE_MAX when that overflows.
// The box is not empty.
size_t rh_box_extent(const rh_box *box, const rh_side *side);

// The side that holds the box's rows back to back at `base`.
rh_side rh_box_packed(const rh_box *box, void *base);

// Joins rows, and slices, that follow each other without a gap on both sides.
void rh_box_simplify(rh_box *box);

// The largest part that starts `offset` bytes into the box, is a box itself, and has at most `most`
// bytes. Taking parts one after another covers the box.
rh_box rh_box_part(const rh_box *box, size_t offset, size_t most);
