// Brings together the loads, or the stores, of the fields of one record. Where consecutive lanes
// have consecutive records, a few whole vectors and some shuffles then move them all.
#pragma once

#include "lower/shapes.h"

#define BUNDLE_MAX_FIELDS 8

typedef struct {
    uint64_t size;    // Of each field.
    unsigned spacing; // From one lane's record to the next, in fields. 0 if they lie anywhere.
    bool descends;    // Higher lanes have lower addresses.
    // Only hints: lane 0 lies `offset` bytes past an address that is a multiple of `grain`.
    uint64_t grain, offset;
    unsigned count;
    // They follow each other in the code, and all their operands come before them.
    LLVMValueRef accesses[BUNDLE_MAX_FIELDS];
    unsigned fields[BUNDLE_MAX_FIELDS]; // Of each access. They rise, from 0.
} bundle;

// Returns a map from each access that is worth moving so to its bundle, which may
// have no other. The analysis is out of date afterwards.
map bundles_form(const analysis *facts);

// Whether one loop over the lanes is as fast as a gather or a scatter for each field. It is also
// far quicker to compile.
bool bundles_beat_gathers(const bundle *what);

// What a load gives, or a store takes.
LLVMValueRef bundles_moved_value(LLVMValueRef access);
// 0 for an access that no vector instruction can make.
uint64_t bundles_element_size(LLVMValueRef access);
