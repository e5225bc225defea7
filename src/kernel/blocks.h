// Runs blocks on the calling thread, which keeps their memory for its next launch.
#pragma once

#include "kernel/launch.h"

// Runs the blocks from `first` up to `end`, counted along x first. Failures go to the launch.
void rh_blocks_run(rh_launch *launch, uint64_t first, uint64_t end);
