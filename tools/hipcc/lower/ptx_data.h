// Puts variables in the forms that PTX can hold.
#pragma once

#include "lower/ir.h"

// The __constant__ variables that a module defines.
list ptx_data_constants(LLVMModuleRef module);
// AMD has no limit on constants. This moves those of `own` to global memory that NVIDIA's bank
// cannot hold beside the module's others, which are the maths library's tables.
void ptx_data_fit_constants(LLVMModuleRef module, const list *own);
// After optimising. Respells the initial values that LLVM 19 would write wrongly.
void ptx_data_mend_values(LLVMModuleRef module);
