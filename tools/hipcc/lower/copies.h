// On NVIDIA, LLVM 19 copies or fills a large object byte by byte, however it is aligned, and a
// float4 in two halves.
#pragma once

#include "lower/ir.h"

// After optimising. Moves whole words instead. True if it has added calls of primitives.
bool copies_widen(LLVMModuleRef module);
