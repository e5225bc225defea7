// Tells a debugger where threadIdx and its kin are.
#pragma once

#include "lower/ir.h"

// `enter` is the function that each thread first calls with its rh_block.
void debugger_track_indices(LLVMValueRef enter);
