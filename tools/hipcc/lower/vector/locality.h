// Makes a GPU's order of visiting memory kind to a CPU's caches.
//
// A GPU hides memory's delay behind other blocks, so here a block fetches a later one's data. And
// left alone, one group would run a grid-stride loop to its end, touching a line or two in each of
// many distant pages; so the groups take turns at each round, and fetch a later round's data.
#pragma once

#include "lower/ir.h"

// Lets the next group run. Unlike a barrier, it waits for nobody.
#define TURN_CALL "__rh_take_turns"
// Where a step function returns, to go on later.
#define STOP_CALLS "__rh_barrier " TURN_CALL

void locality_improve(LLVMValueRef flat);
