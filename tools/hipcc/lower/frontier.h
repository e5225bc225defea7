// Where lanes may be waiting while each block runs.
//
// A group always goes on with the earliest block at which a lane waits. If nothing can be waiting
// before a branch's target, and all lanes agree on that target, the branch stays a plain jump.
#pragma once

#include "lower/order.h"

// Each block has a set of blocks, so the cost grows with the square.
#define FRONTIER_MAX_BLOCKS 4096

// Blocks go by their positions. The position after the last stands for having returned.
typedef struct {
    uint64_t *waiting; // A set of positions.
    bool diverges;     // Its lanes may take different branches. The caller sets this.
    bool joins;        // Lanes may reach it at different times, or by different edges.
    bool may_be_empty; // The group may come to it when no lane has.
} frontier_block;

typedef struct {
    const block_order *order;
    frontier_block *blocks;
    size_t end;
} frontier;

frontier frontier_create(const block_order *order);
// Catches up with the blocks that diverge. True if anything changed.
bool frontier_update(frontier *self);

unsigned frontier_target_count(const frontier *self, size_t position);
size_t frontier_target(const frontier *self, size_t position, unsigned index);
bool frontier_waits(const frontier *self, size_t position, size_t other);
// SIZE_MAX if nothing can be waiting.
size_t frontier_first_waiting(const frontier *self, size_t position);
// Whether every lane runs the block, except those that have nothing left to do but return.
bool frontier_is_whole(const frontier *self, size_t position);
