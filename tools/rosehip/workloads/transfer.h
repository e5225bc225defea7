// The buffers that timed copies move between, and the proof that they arrived.
//
// Each kind of memory has a source ring, which holds the pattern, and a destination ring, which is
// all zeros between samples. Every transfer takes the next stretch of both, so that it meets cold
// memory, and a copy that was dropped or that overran shows.
#pragma once

#include "workloads/workload.h"

// `count` runs of `size` bytes, a pitch apart. Offsets count from the stretch's start.
typedef struct {
    size_t from;
    size_t to;
    size_t size;
    size_t count;
    size_t from_pitch;
    size_t to_pitch;
} piece;

#define TRANSFER_PIECES 512

typedef struct {
    piece pieces[TRANSFER_PIECES]; // In rising order of `to`.
    size_t piece_count;
    size_t span;  // Covers the pieces on both sides, and a guard after them.
    uint8_t fill; // What a memset leaves in the pieces, or 0 when they are copied.

    // Set by transfer_open.
    memory_kind to_kind;
    hipMemcpyKind direction;
    size_t start; // In the rings.
    char *source;
    char *destination;
} transfer;

// Adds a piece after the others, `from_skew` and `to_skew` bytes past a page's start.
void transfer_add_rows(transfer *move, piece rows, size_t from_skew, size_t to_skew);
// Adds a plain copy. One of a ragged size gets ragged offsets.
void transfer_add(transfer *move, size_t size);

// Gives each of `count` transfers, which run at once, a fresh stretch. kinds[i] is {from, to}.
// A kind may be KIND_NONE where the caller brings that side's memory.
rh_status transfer_open(const trial *run, transfer *moves, size_t count,
                        const memory_kind (*kinds)[2]);
rh_status transfer_open_one(const trial *run, transfer *move, memory_kind from, memory_kind to);

// Copies a piece of one row, with the blocking call.
static inline rh_status transfer_copy(const transfer *move, const piece *part) {
    return CALL(Memcpy, (move->destination + part->to, move->source + part->from, part->size,
                         move->direction));
}

// Checks the pieces and the gaps between them, and zeroes the destination.
rh_status transfer_check(const transfer *move);
