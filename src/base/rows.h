// One thread's copy of rows of host memory, which may all be far from its caches.
#pragma once

#include "base/box.h"

// Where a copy leaves the cache lines that it touches. A device moves lines that sit in a core's
// own cache at half the link's rate.
typedef enum {
    RH_LINES_CACHED,
    RH_LINES_STREAMED,    // Stores pass the caches, which spares reading each line first.
    RH_LINES_DST_DEMOTED, // The destination, which is packed, goes to the cache that devices share.
    RH_LINES_SRC_DEMOTED, // Streamed, and the same for the source.
} rh_lines;

// The two sides are apart.
void rh_rows_copy(rh_side dst, rh_side src, size_t width, size_t height, rh_lines lines);
