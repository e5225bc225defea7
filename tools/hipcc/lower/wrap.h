// A GPU's shared addresses have 32 bits, so there `row[threadIdx.x - 1]` comes before `row[0]`.
#pragma once

#include "lower/ir.h"

// Gives that meaning to code that computes such addresses in 64 bits.
void wrap_shared_indices(LLVMModuleRef module, bool (*is_shared)(LLVMValueRef address));
