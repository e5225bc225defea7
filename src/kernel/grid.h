// Shares a launch's blocks out among threads.
#pragma once

#include "kernel/launch.h"

// What a kernel's earlier launches say of the next. It starts zeroed, and is only a hint.
typedef struct {
    atomic_int brevity;        // Above 0, the caller tries to run the grid alone.
    atomic_uint spared_pieces; // How many fewer than the most each worker gets.
} rh_history;

// Returns when all blocks are done. Failures go to the launch.
void rh_grid_run(rh_launch *launch, rh_history *history);
