// Runs blocks on the calling thread, which keeps their memory for its next launch.
#pragma once

#include "kernel/launch.h"

// Blocks are counted along x first. No range is empty.
typedef struct {
    uint64_t first, end;
} rh_block_range;

typedef struct rh_block_source {
    bool (*take)(struct rh_block_source *source, rh_block_range *out); // False when it has no more.
} rh_block_source;

// Runs the range, and then what `more` gives, unless that is NULL. Failures go to the launch.
void rh_blocks_run(rh_launch *launch, rh_block_range range, rh_block_source *more);
