// Builds the rh_vector_fn that runs a whole block, from the loops over groups.
#pragma once

#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

// A sized form is an rh_sized_fn instead. This parameter is its shared memory.
enum { SIZED_SHARED = 2 };

// `states` has the state of each stop, as a constant.
LLVMValueRef entry_build(const widener *self, const char *name, const list *states);
// Whether that function may pause.
bool entry_pauses(const widener *self, const list *states);
// One that gives each block to the sized form if that can run it, and otherwise to the general one.
LLVMValueRef entry_build_choice(const char *name, const flat_forms *flat, LLVMValueRef sized,
                                LLVMValueRef general);
// One that calls a flat function for each thread.
LLVMValueRef entry_build_serial(LLVMValueRef flat, const char *name);
