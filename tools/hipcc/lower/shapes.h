// How each value of a kernel differs between the active lanes of a group.
#pragma once

#include "lower/frontier.h"

typedef enum {
    SHAPE_UNKNOWN, // Only during the analysis.
    SHAPE_LINEAR,  // Lane i has a base plus i times the stride, wrapping around.
    SHAPE_GUARDED, // Likewise, as long as a test at run time holds. It nearly always does.
    SHAPE_VARYING,
} shape_kind;

typedef struct {
    shape_kind kind;
    int64_t stride;
    unsigned zeros; // So many low bits of the base are known to be 0.
} shape;

// How a result's base follows from those of the operands.
typedef enum {
    RULE_NONE,
    RULE_SAME,      // The instruction itself gives it.
    RULE_EXTEND,    // Likewise, unless the lanes wrap around.
    RULE_QUOTIENT,  // A shift right or a division, if all lanes have the same result, or it divides
                    // the stride.
    RULE_REMAINDER, // A mask or a remainder, if all lanes have the same quotient.
    RULE_CLAMP,     // A minimum or maximum that leaves all lanes alone.
} linear_rule;

// What makes lanes differ in the first place, besides atomics and local variables.
typedef struct {
    unsigned lanes;                     // 0 where there are no counters.
    LLVMValueRef counters[2];           // Parameters that count up from lane to lane, or NULL.
    bool (*varies)(LLVMValueRef value); // Of parameters and instructions. May be NULL.
    map whole_locals;                   // Those that all lanes share.
} shape_sources;

typedef struct {
    LLVMValueRef function;
    shape_sources sources;
    block_order order;
    frontier flow;
    map shapes;
    map guesses;
} analysis;

analysis *shapes_analyse(LLVMValueRef function, shape_sources sources);

shape shapes_of(const analysis *self, LLVMValueRef value);
bool shapes_is_uniform(const analysis *self, LLVMValueRef value);
// Whether it is linear or guarded, and spans so little of its type that a wrap can be told.
bool shapes_is_narrow(const analysis *self, LLVMValueRef value);
// Whether it is known that no lane's value has wrapped around from the base.
bool shapes_never_wraps(const analysis *self, LLVMValueRef value);
// Whether it is a small multiple of the first counter, plus a small constant.
bool shapes_rises_with_counter(const analysis *self, LLVMValueRef value);
// Promises that no lane of a value is near wrapping around; or, of an extension, that none of its
// operand is, wherever the extension is used.
void shapes_mark_small(LLVMValueRef instruction);
bool shapes_is_marked_small(LLVMValueRef value);
bool shapes_has_uniform_operands(const analysis *self, LLVMValueRef instruction);
// Whether it is guarded only because its lanes likely all chose alike, which its vector must tell.
bool shapes_is_guess(const analysis *self, LLVMValueRef instruction);
// For an instruction that is linear or guarded, and is neither a guess, a phi nor an access.
linear_rule shapes_rule(const analysis *self, LLVMValueRef instruction);
// For RULE_CLAMP, the operand that comes through.
unsigned shapes_clamped_operand(const analysis *self, LLVMValueRef call);
// The bytes that one lane's copy of a local variable takes.
uint64_t shapes_local_stride(LLVMValueRef local);
