// Keeps LLVM 19's code generator for AVX-512 out of an endless loop (its issue 123333).
//
// Where a block has two masks both as integers and as vectors, one rule moves their `or` or `xor`
// to the integers, and another moves it back. So this hides where one of the two came from.
#pragma once

#include "lower/ir.h"

void masks_settle_unions(LLVMModuleRef module);
