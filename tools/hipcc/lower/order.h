// Program order: each block comes after all that lead to it, back edges aside, and the blocks of a
// loop lie together. Lanes that have diverged join again if the earliest block always runs first.
#pragma once

#include "lower/ir.h"

#define NO_LOOP SIZE_MAX

typedef struct {
    LLVMBasicBlockRef block;
    size_t position;
    size_t loop;     // The position of its innermost loop's header, or NO_LOOP.
    size_t loop_end; // For a header, the position of the loop's last block. Else NO_LOOP.
} ordered_block;

typedef struct {
    map blocks;     // From each reachable block to its ordered_block, in order.
    bool reducible; // If not, some cycle has two entries and is not known as a loop.
} block_order;

block_order order_blocks(LLVMValueRef function);
const ordered_block *order_at(const block_order *order, size_t position);
const ordered_block *order_of(const block_order *order, LLVMBasicBlockRef block);
// Like order_of, NULL for code that nothing leads to.
const ordered_block *order_place(const block_order *order, LLVMValueRef instruction);
// Whether a value is there before the block at this position, as constants and parameters are.
bool order_is_before(const block_order *order, LLVMValueRef value, size_t position);
list order_loop_instructions(const block_order *order, const ordered_block *header);
list order_predecessors(LLVMBasicBlockRef block);
// The header of the outermost loop around a position, or else that position.
size_t order_outermost(const block_order *order, size_t position);
// The branch at the end of the loop with this header.
LLVMValueRef order_back_edge(const block_order *order, size_t header);

// As `#pragma unroll` would, for the loop with this header. One copy forbids unrolling.
void order_unroll(const block_order *order, size_t header, unsigned copies);
bool order_has_unroll_pragma(const block_order *order, size_t header);
