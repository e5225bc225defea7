// One thread's part of a soak: rounds of random copies, each checked byte for byte.
#pragma once

#include "common/memory.h"

typedef struct {
    kind_set kinds;
    size_t largest; // The most bytes that one copy spans.
} soak_plan;

typedef struct {
    const soak_plan *plan;
    uint64_t seed; // Decides the next round, and all that follow it.
    hipStream_t stream;
    void *buffers[KIND_COUNT][2]; // A source and a destination, obtained on first need.
    void *window;                 // Pinned: the way to and from a device's buffers.
    uint64_t rounds;
    uint64_t bytes;
    double copy_seconds;
} soak;

// The most host memory that one thread takes, if its device is the CPU.
size_t soak_footprint(const soak_plan *plan);

// A mismatch is RH_WRONG_BYTES. A round that fails leaves `seed` as it was.
rh_status soak_round(soak *self);
rh_status soak_finish(soak *self);
