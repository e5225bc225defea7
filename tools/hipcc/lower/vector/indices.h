// Rewrites 32-bit indices so that a group's accesses need no test for one that wraps around.
#pragma once

#include "lower/shapes.h"

// Says that a block's rows are whole groups, so that a thread's index in the grid is aligned too.
void indices_align_rows(LLVMValueRef flat, unsigned lanes);
// Says that that index is small, wherever it has 32 bits. True if there is such a place, and then
// the code is only for grids of up to RH_MAX_SHORT_GRID threads.
bool indices_bound_grid(LLVMValueRef flat);
// Extends the terms of an index that cannot overflow, instead of their sum. The analysis is out of
// date afterwards.
void indices_extend_early(const analysis *facts);
