// Whether a flat function can be run as vectors.
#pragma once

#include "lower/shapes.h"

// NULL if it can, and otherwise why not.
const char *suitable_objection(LLVMValueRef flat);
// Whether plain loops over threads would do better.
bool suitable_is_slower(const analysis *facts);
// Whether its code would be faster for knowing that every group has all its lanes.
bool suitable_gains_by_whole_groups(const analysis *facts);
