// Finds the lanes that take part in a warp's operation on NVIDIA, where the source names none.
//
// AMD's lanes run in lockstep, so those are all that the program sends there. NVIDIA's hardware can
// only say which have arrived so far.
#pragma once

#include "lower/target.h"

// Before optimising: sees to it that such operations end up in the kernels themselves.
void warps_prepare(LLVMModuleRef module);
// After it. Has the lanes of a kernel meet at each volatile access that may be to shared memory.
void warps_keep_in_step(LLVMValueRef kernel);
// After that. Names the whole warp wherever every lane that has not returned must arrive.
// Elsewhere, lanes wait for each other in program order, as they do on the CPU.
// True if it may have added calls of primitives.
bool warps_name_lanes(LLVMTargetMachineRef machine, LLVMModuleRef module);
