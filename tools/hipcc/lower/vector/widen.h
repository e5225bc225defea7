// The state that the parts of the vectoriser share while they build a kernel's step function, and
// what each part offers the others.
#pragma once

#include "lower/shapes.h"

#include "kernel/cpu_code.h"
#include "lower/vector/bundles.h"
#include "lower/vector/locality.h"
#include "lower/vector/together.h"

// The parameters of an rh_step_fn.
enum {
    STEP_BLOCK,
    STEP_PARAMS,
    STEP_FRAME,
    STEP_X,
    STEP_Y,
    STEP_Z,
    STEP_MASK,
    STEP_STATE,
    STEP_COMMON,
    STEP_GROUP,
    STEP_PARAMETER_COUNT
};

// A linear value has only a base, a varying one only a vector, and a guarded one all three.
typedef enum { PART_BASE, PART_VECTOR, PART_GUARD, PART_COUNT } part;

typedef struct {
    LLVMValueRef parts[PART_COUNT];
} wide;

typedef struct {
    map sums;      // The atomic additions that can wait.
    map witnesses; // The accesses that might see one of them.
} pending_plan;

typedef struct {
    const analysis *facts;
    togetherness together;
    LLVMModuleRef module;
    rh_vector_isa isa;
    unsigned lanes;
    rh_cut cut;
    unsigned threads; // In a block, for a sized form. Otherwise 0.
    bool is_whole;    // Every group has all its lanes.
    bool skips_idle;  // A sweep ends at the first of the groups that have nothing to do.
    map bundles;
    pending_plan pending;
    LLVMValueRef step;
    size_t position;           // Of the block that is being widened.
    LLVMValueRef mask;         // Its active lanes, as an integer that is never 0.
    LLVMBasicBlockRef *starts; // For each position, where its code starts
    LLVMBasicBlockRef *tails;  // and the block where its branch does.
    map values;
    list scratch;
    uint64_t frame_bytes;
    uint64_t frame_alignment;
} widener;

// control.c: builds the whole step function, with its barriers still calls.
void control_widen(widener *self);

// values.c
LLVMTypeRef values_wide_type(const widener *self, LLVMTypeRef type);
LLVMTypeRef values_part_type(const widener *self, LLVMValueRef value, part which);
bool values_has_part(const widener *self, LLVMValueRef value, part which);
void values_define(widener *self, LLVMValueRef value, wide result);
// For one whose vector is built anew at each use, and so only where one is needed. `cost` counts
// the instructions for that.
void values_defer(widener *self, LLVMValueRef value, wide result, unsigned cost);
// 0 unless it is deferred.
unsigned values_cost(const widener *self, LLVMValueRef value);
// Any value has a vector, and any that is not varying has a base and a guard.
LLVMValueRef values_get(widener *self, LLVMValueRef value, part which);
LLVMValueRef values_vector(widener *self, LLVMValueRef value);
// The base of a uniform value, and otherwise the vector.
LLVMValueRef values_natural(widener *self, LLVMValueRef value);
LLVMValueRef values_splat(const widener *self, LLVMValueRef scalar);
LLVMValueRef values_advance(LLVMValueRef base, LLVMValueRef distance);
// Lane i has the base plus i times the stride.
LLVMValueRef values_spread(const widener *self, LLVMValueRef base, int64_t stride);
// The mask as a vector.
LLVMValueRef values_active(const widener *self);
// Element i is that of lane `lanes[i]`, or false where that is not a lane.
LLVMValueRef values_active_at(const widener *self, const unsigned *lanes, unsigned count);
LLVMValueRef values_all_active(const widener *self);
// A vector of truth values as an integer.
LLVMValueRef values_to_bits(const widener *self, LLVMValueRef truths);
// The active lanes in which it holds, as 64 bits.
LLVMValueRef values_active_where(const widener *self, LLVMValueRef truths);
// `vector` in the active lanes, and `otherwise` in the rest.
LLVMValueRef values_or_else(const widener *self, LLVMValueRef vector, LLVMValueRef otherwise);
// Element i of the result is element first + i * step of a, followed by b or else zeros.
LLVMValueRef values_shuffle(LLVMValueRef a, LLVMValueRef b, unsigned count, unsigned first,
                            unsigned step);
// Likewise, with element `places[i]`.
LLVMValueRef values_pick(LLVMValueRef a, LLVMValueRef b, const unsigned *places, unsigned count);
// Notes whether later groups are sure to come this way too, and to do as little.
void values_note_idle(const widener *self, LLVMValueRef holds);
// Where a value that all groups share is kept, or NULL.
LLVMValueRef values_common_slot(const widener *self, LLVMValueRef value, bool next);
// Room in each group's frame. Returns its offset.
uint64_t values_reserve(widener *self, uint64_t bytes, uint64_t alignment);
// Stack memory for a value that is defined at `position`, and that no other round of its loop
// needs.
LLVMValueRef values_variable(widener *self, LLVMTypeRef type, size_t position);

// arithmetic.c: for instructions that touch no memory.
void arithmetic_widen(widener *self, LLVMValueRef instruction);
LLVMValueRef arithmetic_vector(widener *self, LLVMValueRef instruction);

// linear.c: the base and guard of such an instruction.
wide linear_build(widener *self, LLVMValueRef instruction);
// All parts of a guess, from its vector.
wide linear_check(widener *self, LLVMValueRef guess, LLVMValueRef vector);
// Whether a condition is sure to hold in all lanes, or in none, judged by the first and the last.
// All are NULL for a condition that cannot be judged so.
typedef struct {
    LLVMValueRef here;
    LLVMValueRef onwards; // It is so for the later groups of the row as well.
} certainty;
typedef struct {
    certainty all;
    certainty none;
} verdict;
verdict linear_judge(widener *self, LLVMValueRef condition);
// The lanes in which it holds, as an integer, where neither part of the verdict does. NULL if only
// its vector can tell.
LLVMValueRef linear_split(widener *self, LLVMValueRef condition);
// A copy of any instruction, on its operands' bases.
LLVMValueRef linear_copy(widener *self, LLVMValueRef instruction);

// memory.c and atomics.c
void memory_widen_local(widener *self, LLVMValueRef local);
void memory_widen_access(widener *self, LLVMValueRef access);
void atomics_widen(widener *self, LLVMValueRef atomic);

// pending.c
pending_plan pending_find(const togetherness *together);
LLVMValueRef pending_add(widener *self, LLVMValueRef atomic, LLVMValueRef *operands);
void pending_settle_before(widener *self, LLVMValueRef access);

// spaced.c: moves a bundle as whole vectors. `fields` has a vector for each access, to store or to
// be loaded.
typedef enum {
    IDLE_NONE,      // All lanes are active, and a store has no gaps.
    IDLE_MASKED,    // The memory of idle lanes and of gaps is not touched.
    IDLE_REWRITTEN, // It is read, and written back as it was.
} idle_memory;
void spaced_move(widener *self, const bundle *what, idle_memory idle, LLVMValueRef *fields);

// calls.c
void calls_widen(widener *self, LLVMValueRef call);
LLVMValueRef calls_vector(widener *self, LLVMValueRef call);
// Idle lanes get 0.
LLVMValueRef calls_gather(const widener *self, LLVMTypeRef element, LLVMValueRef addresses,
                          unsigned alignment);

// maths.c: for one of LIBMVEC_CALLS.
LLVMValueRef maths_vector(widener *self, LLVMValueRef call);

// serial.c: runs an instruction once for each active lane, and returns the results as a vector.
// `build` makes one lane's result from its operands; NULL stands for a copy of the instruction.
typedef LLVMValueRef lane_fn(widener *self, LLVMValueRef instruction, LLVMValueRef *operands);
LLVMValueRef serial_run(widener *self, LLVMValueRef instruction, lane_fn *build);
// One loop for all its accesses.
void serial_run_bundle(widener *self, const bundle *what, wide *results);
// Like serial_run, but faster where all lanes are active. For an instruction of a cycle or two,
// whose result is not used.
void serial_run_unrolled(widener *self, LLVMValueRef instruction, lane_fn *build);
LLVMValueRef serial_copy(widener *self, LLVMValueRef instruction, LLVMValueRef *operands);
// Room for any vector, until the next instruction is widened.
LLVMValueRef serial_scratch(widener *self, size_t index);
