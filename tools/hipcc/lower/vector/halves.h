// Joins the two shuffles that take the halves of a 64-bit value across lanes.
//
// The kernel language moves words, as GPUs do. On the CPU, taking a vector of doubles apart and
// putting it together again costs far more than the shuffle.
#pragma once

#include "lower/ir.h"

void halves_join(LLVMValueRef flat);
