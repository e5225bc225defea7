// Clang copies `float *tiles[] = {a, b}` from a constant, even where `a` is shared memory or
// `threadIdx`, whose addresses only code can compute. This has each function build such values.
#pragma once

#include "lower/ir.h"

void local_values_build(LLVMModuleRef module);
