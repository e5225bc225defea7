// Finds the kernels whose lanes may pass values through shared memory with no barrier.
//
// That is a race, but it works on AMD, where a warp runs in lockstep. So does vector code, as long
// as a group is a whole warp.
#pragma once

#include "lower/program.h"
#include "lower/shapes.h"

bool exchange_is_likely(const kernel *entry, const analysis *facts);
