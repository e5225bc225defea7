// What both routes to CPU code have in common.
#pragma once

#include "lower/addresses.h"
#include "lower/program.h"
#include "lower/target.h"

// They leave a third of what clang wrote.
#define CPU_FIRST_PASSES "function(sroa,early-cse,simplifycfg)"

// Turns variables into addresses within the running block's memory, and gives traps, printing and
// division the meaning that they have on a GPU.
void cpu_prepare(const program *self, LLVMTargetMachineRef machine);

// Builds a call of the kernel, with its parameters from the packed block.
void cpu_call_kernel(const kernel *entry, LLVMValueRef params);

// Links the maths, the primitives, and a route's own library unless that is NULL.
void cpu_link(const program *self, LLVMTargetMachineRef machine, const char *route_library);
