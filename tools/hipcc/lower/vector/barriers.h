// Moves barriers down, past branches that all threads take alike, to the code that needs them.
//
// Each piece between barriers becomes a loop over groups. A barrier at the end of a round would put
// the next round and the loop's exit into one piece, with a copy of both for each way in.
#pragma once

#include "lower/ir.h"

void barriers_sink(LLVMValueRef flat);
