// Rewrites casts between a program's own vectors and single numbers as shifts of their elements.
//
// LLVM's scalarizer leaves these casts, and one would cost the kernel its vector code.
#pragma once

#include "lower/ir.h"

// The vectors themselves go when the code is next simplified.
void packing_spell_out(LLVMModuleRef module);
