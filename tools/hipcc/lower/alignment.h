// Programs read arrays of float as float4, and AMD's GPUs do not mind where such an array starts.
#pragma once

#include "lower/ir.h"

// Aligns each variable, local or not, as the accesses that can be traced to it assume.
// It traces only pointers that are in registers.
void alignment_follow_accesses(LLVMModuleRef module);
// Clang takes `((double *)bytes)[i]` to be no better aligned than `extern __shared__ char bytes[]`,
// so LLVM would read it byte by byte. This goes by the offset instead. Call it before the above.
void alignment_infer_in_dynamic_bytes(LLVMModuleRef module);
