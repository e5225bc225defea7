// Leaves out of each shuffle the lanes that nothing goes on to read.
//
// A warp's reduction is read in one lane, so each step needs half as many as the last. LLVM sees
// that only where each value has one use, and every step has two.
#pragma once

#include "lower/ir.h"

void demand_trim_shuffles(LLVMModuleRef module);
