// Whether a flat function can be run as vectors.
#pragma once

#include "lower/ir.h"

// NULL if it can, and otherwise why not.
const char *suitable_objection(LLVMValueRef flat);
