// Makes each kernel one optimised function with no calls of the program's own functions.
#pragma once

#include "lower/program.h"

// A flat function's parameters.
enum { FLAT_BLOCK, FLAT_PARAMS, FLAT_X, FLAT_Y, FLAT_Z, FLAT_LANE, FLAT_PARAMETER_COUNT };

// Clocks and sleeps, which one call does for a whole group.
#define GROUP_CALLS "__rh_wall_clock __rh_sleep llvm.readcyclecounter"
// Inlined, these would be no faster than libmvec's, and take up to ten times as long to compile.
#define LIBMVEC_CALLS "__rh_pow __rh_erf __rh_erfc"
// The calls that remain in a flat function: those above, and the maths library's rare paths.
#define KEPT_CALLS GROUP_CALLS " " LIBMVEC_CALLS " __rare_*"

// A kernel's flat functions. It has none if it is recursive, takes a function's address, or would
// grow too large.
typedef struct {
    LLVMValueRef by_rows;
    LLVMValueRef across_rows; // For warps that span rows, if it may have those.
    LLVMValueRef sized;       // For blocks of just `threads`, if that may pay.
    LLVMValueRef is_inside;   // No flat function: it tells which of those blocks `sized` can run.
    unsigned threads;
} flat_forms;

// Returns them for each kernel.
flat_forms *flatten_kernels(const program *self);
// Those that it has.
list flatten_functions(const flat_forms *forms);

// Says that the first two parameters, a block and packed parameters, never change.
void flatten_mark_inputs(LLVMValueRef function);
// Whether it tells the rows of a block apart.
bool flatten_has_rows(LLVMValueRef flat);
// Whether a value in a flat function is the rh_block's field at this offset.
bool flatten_reads_field(LLVMValueRef value, size_t offset);
// Whether an address is in the block or the parameters, which never change.
bool flatten_is_input(LLVMValueRef address);
// Whether it is known to be in memory that only its own block sees.
bool flatten_is_shared(LLVMValueRef address);
// Whether it is known to be in memory that outlasts the block.
bool flatten_is_global(LLVMValueRef address);
