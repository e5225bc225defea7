// Makes each kernel one optimised function with no calls of the program's own functions.
#pragma once

#include "lower/program.h"

// A flat function's parameters.
enum { FLAT_BLOCK, FLAT_PARAMS, FLAT_X, FLAT_Y, FLAT_Z, FLAT_LANE, FLAT_PARAMETER_COUNT };

// Clocks and sleeps, which one call does for a whole group.
#define GROUP_CALLS "__rh_wall_clock __rh_sleep llvm.readcyclecounter"

// For each kernel its flat function, or NULL if it is recursive, takes a function's address, or
// would grow too large. Then, for each again, its form for warps that span rows, if it needs one.
list flatten_kernels(const program *self);

// Says that the first two parameters, a block and packed parameters, never change.
void flatten_mark_inputs(LLVMValueRef function);
// Whether a value in a flat function is the rh_block's field at this offset.
bool flatten_reads_field(LLVMValueRef value, size_t offset);
// Whether an address is known to be in memory that only its own block sees.
bool flatten_is_shared(LLVMValueRef address);
