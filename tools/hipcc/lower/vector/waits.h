// Finds the loops in which a thread may wait for another.
//
// Groups take turns only at barriers, and blocks run in no set order, so in vector code such a
// thread might wait for ever.
#pragma once

#include "lower/order.h"

// Whether a loop may go on until this instruction has seen some other thread at work.
bool waits_on(const block_order *order, LLVMValueRef instruction);
// That finds the ways in which programs are known to wait. This is true only where there is no way
// to wait for another block: no loop depends on anything that it reads from global memory.
bool waits_are_impossible(LLVMValueRef flat);
