// Finds out whether all groups of a block are sure to pass the same barriers, as they mostly are.
// The counters of loops around those barriers are then kept once, not once for each group.
#pragma once

#include "lower/shapes.h"

typedef struct {
    const analysis *facts; // With the whole block as one group.
    bool has_stops;
    bool holds;
    bool may_thin_out; // Some groups may return before the last barrier.
    map common; // From each value that is kept once to its slot in an rh_common, as a constant.
    list slot_types; // A phi has a second slot, for its next value.
} togetherness;

togetherness together_analyse(LLVMValueRef flat);
// Whether all threads that compute a value at the same stage of the kernel get the same.
bool together_agree(const togetherness *self, LLVMValueRef value);
