// Which bytes of shared memory each load and store of a sized form touches.
#pragma once

#include "lower/ir.h"

// Bytes at a constant distance from a pointer.
typedef struct {
    LLVMValueRef root;
    int64_t start, end;
} extent;

// `shared` is a parameter, from which its function derives every pointer into that memory. Returns
// a map from each access to its extent. It is empty if such a pointer has any other use.
map extents_find(LLVMValueRef shared);
