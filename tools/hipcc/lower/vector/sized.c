// Gives a short kernel with barriers a form for its likeliest size of block.
#include "lower/vector/sized.h"

#include "lower/vector/flatten.h"
#include "lower/vector/together.h"

#define USUAL_THREADS 256
// Whole groups, even of the widest warps.
#define THREADS_UNIT RH_MAX_WARP_LANES
// Instructions times threads. Such a form takes about as long to compile as the others together.
#define MAX_WORK (300 * USUAL_THREADS)

// In instructions.
#define MAX_TEST_SIZE 16

static bool is_plausible(uint64_t threads) {
    return threads >= 2 * THREADS_UNIT && threads <= RH_MAX_BLOCK_THREADS &&
           threads % THREADS_UNIT == 0;
}

static unsigned plausible_length(LLVMValueRef global) {
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    const bool fits = ir_space(global) == SPACE_SHARED &&
                      LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
                      is_plausible(LLVMGetArrayLength2(type));
    return fits ? (unsigned)LLVMGetArrayLength2(type) : UINT32_MAX;
}

// A shared array mostly has an element or two for each thread, or one for each warp.
unsigned sized_guess(const kernel *entry) {
    unsigned shortest = UINT32_MAX;
    bool has_barrier = false;
    EACH (LLVMValueRef, global, &entry->reach) {
        const index_variable *index = program_index_variable(global);
        if (index != NULL && index->block_offset == offsetof(rh_block, grid_size))
            return 0; // A grid-stride loop would remain.
        has_barrier |= text_equals(ir_name(global), "__rh_barrier");
        shortest = (unsigned)rh_min(shortest, plausible_length(global));
    }
    if (!has_barrier)
        return 0;
    if (is_plausible(entry->info.max_threads))
        return entry->info.max_threads;
    return shortest != UINT32_MAX ? shortest : USUAL_THREADS;
}

// What an expression is made of.
typedef struct {
    unsigned size;
    unsigned counters; // How often threadIdx.x is added in.
    bool has_block_index;
} makeup;

// False unless it can be worked out before the block runs.
static bool survey(LLVMValueRef value, bool is_summand, makeup *found) {
    if (LLVMIsAArgument(value) && ir_parameter_index(value) >= FLAT_X) {
        found->counters++;
        return is_summand && ir_parameter_index(value) == FLAT_X;
    }
    if (!LLVMIsAInstruction(value))
        return LLVMIsAArgument(value) || LLVMIsAConstantInt(value);
    found->has_block_index |= flatten_reads_field(value, offsetof(rh_block, block_index));
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    const bool passes_on = ir_is_sum(value) || opcode == LLVMSExt || opcode == LLVMZExt;
    const bool scales =
        opcode == LLVMMul || (opcode == LLVMShl && LLVMIsAConstantInt(LLVMGetOperand(value, 1)));
    const bool reads_input = (opcode == LLVMLoad && flatten_is_input(ir_address_of(value))) ||
                             (opcode == LLVMGetElementPtr && ir_operand_count(value) == 2 &&
                              LLVMIsAConstantInt(LLVMGetOperand(value, 1)));
    if (++found->size > MAX_TEST_SIZE || !(passes_on || scales || reads_input))
        return false;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!survey(LLVMGetOperand(value, i), is_summand && passes_on, found))
            return false;
    return true;
}

static LLVMValueRef build_for_thread(LLVMValueRef test, LLVMValueRef value, unsigned thread) {
    if (LLVMIsAArgument(value))
        return ir_parameter_index(value) == FLAT_X ? ir_i32(thread)
                                                   : LLVMGetParam(test, ir_parameter_index(value));
    if (!LLVMIsAInstruction(value))
        return value;
    LLVMValueRef operands[2] = {0};
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        operands[i] = build_for_thread(test, LLVMGetOperand(value, i), thread);
    if (LLVMIsALoadInst(value)) {
        LLVMValueRef loaded = LLVMBuildLoad2(builder, LLVMTypeOf(value), operands[0], "");
        LLVMSetAlignment(loaded, LLVMGetAlignment(value));
        return loaded;
    }
    return ir_build_like(value, ir_is_sum(value) ? LLVMAdd : LLVMGetInstructionOpcode(value),
                         operands);
}

// The operand that is a thread's index in the grid, if the other is an end for it. Otherwise -1.
static int find_index(LLVMValueRef comparison) {
    for (unsigned i = 0; i < 2 && LLVMGetICmpPredicate(comparison) > LLVMIntNE; i++) {
        LLVMValueRef end = LLVMGetOperand(comparison, 1 - i);
        makeup of_index = {0};
        makeup of_end = {0};
        if (LLVMGetTypeKind(LLVMTypeOf(end)) == LLVMIntegerTypeKind &&
            survey(LLVMGetOperand(comparison, i), true, &of_index) && of_index.counters == 1 &&
            of_index.has_block_index && survey(end, false, &of_end) &&
            !(LLVMIsAConstantInt(end) && LLVMConstIntGetSExtValue(end) < RH_MAX_BLOCK_THREADS))
            return (int)i;
    }
    return -1;
}

// Settles a comparison as for an index before the end. Returns whether that is so in all threads.
static LLVMValueRef assume_before_end(LLVMValueRef test, LLVMValueRef comparison, unsigned side,
                                      unsigned threads) {
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef index = LLVMGetOperand(comparison, side);
    LLVMValueRef first = build_for_thread(test, index, 0);
    LLVMValueRef last[2];
    for (unsigned i = 0; i < 2; i++)
        last[i] = build_for_thread(test, LLVMGetOperand(comparison, i), threads - 1);
    LLVMValueRef expected =
        LLVMConstInt(LLVMInt1Type(), ir_wants_less(predicate) == (side == 0), false);
    LLVMValueRef in_order = LLVMBuildICmp(
        builder, predicate >= LLVMIntSGT ? LLVMIntSLT : LLVMIntULT, first, last[side], "");
    LLVMValueRef unwrapped =
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildSub(builder, last[side], first, ""),
                      LLVMConstInt(LLVMTypeOf(index), threads - 1, false), "");
    LLVMValueRef last_agrees = LLVMBuildICmp(
        builder, LLVMIntEQ, LLVMBuildICmp(builder, predicate, last[0], last[1], ""), expected, "");
    LLVMReplaceAllUsesWith(comparison, expected);
    return LLVMBuildAnd(builder, LLVMBuildAnd(builder, in_order, unwrapped, ""), last_agrees, "");
}

static void assume_size(LLVMValueRef load, unsigned threads) {
    for (size_t axis = 0; axis < 3 && LLVMTypeOf(load) == LLVMInt32Type(); axis++)
        if (flatten_reads_field(load, offsetof(rh_block, block_size) + axis * sizeof(uint32_t)))
            LLVMReplaceAllUsesWith(load, ir_i32(axis == 0 ? threads : 1));
}

LLVMValueRef sized_assume(LLVMValueRef flat, unsigned threads) {
    const list instructions = ir_instructions(flat);
    EACH (LLVMValueRef, load, &instructions)
        assume_size(load, threads);
    LLVMTypeRef inputs[] = {ir_pointer_type(), ir_pointer_type()};
    LLVMValueRef test = LLVMAddFunction(LLVMGetGlobalParent(flat), "is_inside",
                                        LLVMFunctionType(LLVMInt1Type(), inputs, 2, false));
    ir_begin(test);
    LLVMValueRef all = LLVMConstAllOnes(LLVMInt1Type());
    EACH (LLVMValueRef, comparison, &instructions) {
        const int side = LLVMIsAICmpInst(comparison) ? find_index(comparison) : -1;
        if (side >= 0)
            all = LLVMBuildAnd(builder, all,
                               assume_before_end(test, comparison, (unsigned)side, threads), "");
    }
    LLVMBuildRet(builder, all);
    return test;
}

bool sized_pays(LLVMValueRef flat, unsigned threads) {
    const list instructions = ir_instructions(flat);
    if (instructions.count * threads > MAX_WORK || LLVMIsAAllocaInst(instructions.items[0]))
        return false;
    const togetherness together = together_analyse(flat);
    EACH (const ordered_block *, place, &together.facts->order.blocks.values)
        if (place->loop != NO_LOOP)
            return false;
    return together.holds && !together.may_thin_out;
}
