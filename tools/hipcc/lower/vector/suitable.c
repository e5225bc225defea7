// Whether a flat function can be run as vectors.
#include "lower/vector/suitable.h"

#include "lower/vector/flatten.h"
#include "lower/vector/locality.h"
#include "lower/vector/together.h"
#include "lower/vector/waits.h"

#include <stdlib.h>

// A group's frame holds this for each lane.
#define MAX_PRIVATE_BYTES (16 * RH_KIB)

// A gather costs about as much, for each lane, as this many scalar instructions.
#define GATHER_COST 8
// Lanes whose addresses lie more bytes apart than this are seldom served by whole vectors.
#define MAX_DENSE_STRIDE 32

// In instructions.
#define MAX_SHORT_SIZE 60

static bool is_scalar(LLVMTypeRef type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind != LLVMVectorTypeKind && kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind &&
           (kind != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) <= 128);
}

// Such as the result of a compare-and-swap.
static bool is_scalar_or_tuple(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return is_scalar(type);
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (!is_scalar(LLVMStructGetTypeAtIndex(type, i)))
            return false;
    return true;
}

static bool has_plain_types(LLVMValueRef instruction) {
    const bool takes_tuple = LLVMIsAExtractValueInst(instruction) != NULL;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!is_scalar(LLVMTypeOf(operand)) && !(takes_tuple && LLVMIsAInstruction(operand)))
            return false;
    }
    return is_scalar_or_tuple(LLVMTypeOf(instruction));
}

const char *suitable_objection(LLVMValueRef flat) {
    const block_order order = order_blocks(flat);
    if (!order.reducible)
        return "it jumps into a loop";
    if (order.blocks.keys.count > FRONTIER_MAX_BLOCKS)
        return "it has too many branches";
    uint64_t private_bytes = 0;
    const list instructions = ir_instructions(flat);
    EACH (LLVMValueRef, instruction, &instructions) {
        if (!has_plain_types(instruction) || LLVMIsAIndirectBrInst(instruction))
            return "it computes with vectors, whole structures or labels";
        if (waits_on(&order, instruction))
            return "it may wait in a loop for another thread";
        if (*ir_callee_name(instruction) != '\0' &&
            !LLVMIsDeclaration(LLVMGetCalledValue(instruction)) &&
            !text_among(ir_callee_name(instruction), KEPT_CALLS))
            return "it calls a function that cannot be inlined";
        if (!LLVMIsAAllocaInst(instruction))
            continue;
        if (LLVMGetOperand(instruction, 0) != ir_i32(1) &&
            LLVMGetOperand(instruction, 0) != ir_i64(1))
            return "it has an array of varying length";
        const ordered_block *place = order_place(&order, instruction);
        if (place != NULL && place->loop != NO_LOOP) // A frame has room for one round's.
            return "it calls alloca in a loop";
        private_bytes += ir_size(LLVMGetGlobalParent(flat), LLVMGetAllocatedType(instruction));
    }
    return private_bytes > MAX_PRIVATE_BYTES ? "its local arrays are too large" : NULL;
}

static bool is_scattered(shape address) {
    return address.kind == SHAPE_VARYING || llabs(address.stride) > MAX_DENSE_STRIDE;
}

// Such as a sparse product with a row for each thread: half the lanes idle, and the rest gather.
bool suitable_is_slower(const analysis *facts) {
    size_t gathers = 0;
    size_t looped = 0;
    bool ragged = false;
    EACH (const ordered_block *, place, &facts->order.blocks.values) {
        EACH_IN_BLOCK (instruction, place->block) {
            if (text_equals(ir_callee_name(instruction), "__rh_barrier"))
                return false;
            LLVMValueRef address = ir_address_of(instruction);
            if (place->loop == NO_LOOP)
                continue;
            looped += LLVMIsACallInst(instruction) ? GATHER_COST : 1;
            gathers += address != NULL && is_scattered(shapes_of(facts, address));
        }
        ragged |= place->loop != NO_LOOP && facts->flow.blocks[place->position].diverges;
    }
    return ragged && gathers > 1 && gathers * GATHER_COST > looped;
}

// Its time goes to a grid-stride loop, or to other loops, or else to its body. Where lanes may be
// elsewhere a mask is needed anyway, and in a long body one costs little.
bool suitable_gains_by_whole_groups(const analysis *facts) {
    enum { BODY, LOOP, STRIDING_LOOP } hottest = BODY;
    bool gains[] = {
        [BODY] = ir_instructions(facts->function).count <= MAX_SHORT_SIZE, [STRIDING_LOOP] = false};
    EACH (const ordered_block *, place, &facts->order.blocks.values) {
        if (place->loop == NO_LOOP)
            continue;
        const size_t header = order_outermost(&facts->order, place->position);
        const bool strides = ir_block_calls(order_at(&facts->order, header)->block, TURN_CALL);
        hottest = strides || hottest == STRIDING_LOOP ? STRIDING_LOOP : LOOP;
        gains[strides ? STRIDING_LOOP : LOOP] |=
            frontier_first_waiting(&facts->flow, place->position) == SIZE_MAX;
    }
    return gains[hottest] || together_analyse(facts->function).holds;
}
