// Interleaves the lanes' copies of local arrays, so that the same element of each lies side by
// side.
#pragma once

#include "lower/ir.h"

// Changes the arrays whose accesses all have one size, and returns them. Each is then one array for
// the whole group.
map locals_interleave(LLVMValueRef flat, unsigned lanes);
