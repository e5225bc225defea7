// Chooses instructions where LLVM 19's code generator would choose slow or wrong ones.
#pragma once

#include "lower/ir.h"

// Comes last, since the optimiser does not see into what it chooses.
void ptx_choice_make(LLVMModuleRef module);
