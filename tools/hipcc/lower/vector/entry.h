// Builds the function that runs a whole block, from a step function and the loops over groups.
#pragma once

#include "lower/vector/widen.h"

// `states` has the state of each stop, as a constant.
LLVMValueRef entry_build(const widener *self, const char *name, const list *states);
