// Shares a launch's blocks out among threads.
#pragma once

#include "kernel/blocks.h"

// What a kernel's earlier launches say of the next. It starts zeroed, and is only a hint.
typedef struct {
    atomic_int brevity; // Above 0, the caller tries to run the grid alone.
    atomic_int doubt;   // Rises with each such try that fails, and falls with each that does not.
    atomic_int spared_pieces; // How many fewer than the most each worker gets.
} rh_history;

void rh_grid_share_out(rh_launch *launch, rh_history *history);

// Returns when all blocks are done. Failures go to the launch.
static inline void rh_grid_run(rh_launch *launch, rh_history *history) {
    if (launch->block_count == 1)
        rh_blocks_run(launch, (rh_block_range){0, 1}, NULL);
    else
        rh_grid_share_out(launch, history);
}
