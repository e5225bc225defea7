// Tells LLVM's optimiser what holds on a GPU, once it has inlined and simplified the code.
#pragma once

#include "lower/program.h"
#include "lower/target.h"

void ptx_hints_give(const program *self, LLVMTargetMachineRef machine);
