// The bitcode libraries in the tree: the primitives and the maths of each target.
#pragma once

#include "lower/ir.h"

#define LIBRARY_PTX "builtins-ptx"
#define LIBRARY_PTX_MATHS "maths-ptx"
#define LIBRARY_CPU "builtins-cpu"
#define LIBRARY_CPU_THREADS "builtins-threads"
#define LIBRARY_CPU_GROUPS "builtins-groups"
#define LIBRARY_CPU_WATCH "builtins-watch"
#define LIBRARY_CPU_MATHS "maths-cpu"

// Links in, as internal, just what the module uses.
void library_link(LLVMModuleRef module, const char *library);
bool library_defines(const char *library, const char *function);

// The maths library's name for one of libm's functions or of LLVM's, where NVIDIA has no
// instruction for it. NULL for any other function.
const char *library_maths_name(LLVMValueRef function);
// Turns calls of such functions into calls of the library's.
void library_redirect_maths(LLVMModuleRef module);
// Whether the name is that of such a function of LLVM's, for halves, vectors or another odd type.
bool library_lacks_type(const char *name);
