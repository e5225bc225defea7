// Positions and sizes in pitched memory and arrays.
#pragma once

#include <stddef.h>

// Widths and x positions count elements where an array takes part, and bytes elsewhere.
typedef struct hipExtent {
    size_t width, height, depth;
} hipExtent;

typedef struct hipPos {
    size_t x, y, z;
} hipPos;

typedef struct hipPitchedPtr {
    void *ptr;
    size_t pitch; // Bytes from one row to the next.
    size_t xsize;
    size_t ysize; // Rows from one slice to the next.
} hipPitchedPtr;

static __inline__ hipExtent make_hipExtent(size_t width, size_t height, size_t depth) {
    const hipExtent extent = {width, height, depth};
    return extent;
}

static __inline__ hipPos make_hipPos(size_t x, size_t y, size_t z) {
    const hipPos position = {x, y, z};
    return position;
}

static __inline__ hipPitchedPtr make_hipPitchedPtr(void *ptr, size_t pitch, size_t xsize,
                                                   size_t ysize) {
    const hipPitchedPtr pitched = {ptr, pitch, xsize, ysize};
    return pitched;
}
