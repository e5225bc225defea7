// Settles the races in shared memory that kernels get away with on a GPU.
#pragma once

#include "lower/program.h"
#include "lower/shapes.h"

// Whether lanes may pass values with no barrier. That works on AMD, where a warp runs in lockstep.
// So does vector code, as long as a group is a whole warp.
bool exchange_is_likely(const kernel *entry, const analysis *facts);

// A GPU's warps leave a barrier together, so all have read a result such as `cells[0]` long before
// one writes there again. Groups run one after another, so this adds a barrier after such a read.
void exchange_finish_broadcasts(const kernel *entry, LLVMValueRef flat);
