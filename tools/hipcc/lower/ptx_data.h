// Puts variables in the forms that PTX can hold.
#pragma once

#include "lower/ir.h"

// AMD has no limit on constants. This moves those to global memory that NVIDIA's bank cannot hold.
void ptx_data_fit_constants(LLVMModuleRef module);
// After optimising. Respells the initial values that LLVM 19 would write wrongly.
void ptx_data_mend_values(LLVMModuleRef module);
