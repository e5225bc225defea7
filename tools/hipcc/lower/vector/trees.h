// Lets the warps of a sized form share the steps of their reductions.
//
// Each step of a reduction by shuffles needs half the lanes of the one before, so the halves of two
// warps fit in one vector. Every sum is made of the same additions as before.
#pragma once

#include "lower/ir.h"

// For those whose results are stored side by side. `shared` is as for extents_find.
void trees_pack(LLVMValueRef shared);
