// Copies, fills and work on single words: their checks, and the rules for when they block the host.
#pragma once

#include "base/box.h"
#include "core/stream.h"

// What the caller says of the two sides. The pointers decide; this only makes some calls errors.
typedef enum {
    RH_DIRECTION_HOST_TO_HOST,
    RH_DIRECTION_HOST_TO_DEVICE,
    RH_DIRECTION_DEVICE_TO_HOST,
    RH_DIRECTION_DEVICE_TO_DEVICE,
    RH_DIRECTION_ANY,
} rh_direction;

typedef enum { RH_CALL_PLAIN, RH_CALL_ASYNC } rh_call_mode;

// Whether the host waits until the work is done.
bool rh_copy_blocks(const rh_allocation *dst, const rh_allocation *src, rh_call_mode mode);
bool rh_fill_blocks(const rh_allocation *dst, const rh_box *box, rh_call_mode mode);

// An empty box succeeds at once. These check null, pitches, bounds and access. Where there are
// several slices, a side's slice is a multiple of its pitch.
rh_status rh_copy(rh_stream *stream, const rh_box *box, rh_direction direction, rh_call_mode mode);
// The box's src is ignored. Its width is in bytes, and a multiple of the pattern's.
rh_status rh_fill(rh_stream *stream, const rh_box *box, rh_pattern pattern, rh_call_mode mode);

// The word is checked as a side of a copy is. It must also be aligned, and not pageable.
rh_status rh_stream_write_word(rh_stream *stream, const rh_word *word);
rh_status rh_stream_await_word(rh_stream *stream, const rh_word *word);
