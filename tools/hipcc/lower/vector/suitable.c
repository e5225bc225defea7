// Whether a flat function can be run as vectors.
#include "lower/vector/suitable.h"

#include "lower/vector/flatten.h"

#include <stdlib.h>

// A group's frame holds this for each lane.
#define MAX_PRIVATE_BYTES (16 * RH_KIB)

// A gather costs about as much, for each lane, as this many scalar instructions.
#define GATHER_COST 8
// Lanes whose addresses lie more bytes apart than this are seldom served by whole vectors.
#define MAX_DENSE_STRIDE 32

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

static bool changes_each_round(const block_order *order, LLVMValueRef value, LLVMValueRef user) {
    const ordered_block *place = order_of(order, LLVMGetInstructionParent(user));
    return place != NULL && place->loop != NO_LOOP && LLVMIsAInstruction(value) &&
           order_of(order, LLVMGetInstructionParent(value))->position >= place->loop;
}

// A swap that expects what it last saw only retries; one that expects the same each time waits for
// it.
static bool may_watch_others(const block_order *order, LLVMValueRef instruction) {
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return !changes_each_round(order, LLVMGetOperand(instruction, 1), instruction);
    if (ir_address_of(instruction) != NULL)
        return ir_is_watched(instruction);
    return text_among(ir_callee_name(instruction), GROUP_CALLS);
}

// It may look at another block's flag or lock. Taking a number from a counter never waits.
static bool may_look_outside(LLVMValueRef instruction) {
    if (ir_address_of(instruction) == NULL || flatten_is_shared(ir_address_of(instruction)))
        return false;
    return !LLVMIsAAtomicRMWInst(instruction) || LLVMIsNull(LLVMGetOperand(instruction, 1)) ||
           LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
}

// One thread often looks for its whole block, and tells the others through shared memory.
static void add_readers(const block_order *order, const ordered_block *place, map *affected) {
    const ordered_block *header = order_at(order, order_outermost(order, place->position));
    for (size_t i = header->position; i <= header->loop_end; i++)
        EACH_IN_BLOCK (load, order_at(order, i)->block)
            if (LLVMIsALoadInst(load) && flatten_is_shared(ir_address_of(load)))
                map_add(affected, load);
}

static bool writes(LLVMValueRef instruction) {
    return ir_address_of(instruction) != NULL && !LLVMIsALoadInst(instruction);
}

// In a loop that writes nothing, a fence can only serve to read a flag anew.
static bool refreshes_flag(const block_order *order, LLVMValueRef fence) {
    const ordered_block *place = order_of(order, LLVMGetInstructionParent(fence));
    if (LLVMIsAtomicSingleThread(fence) || place == NULL || place->loop == NO_LOOP)
        return false;
    for (size_t i = place->loop; i <= order_at(order, place->loop)->loop_end; i++)
        EACH_IN_BLOCK (instruction, order_at(order, i)->block)
            if (writes(instruction))
                return false;
    return true;
}

// Groups take turns only at barriers, and blocks run in no set order, so one that waited for
// another might wait for ever.
static bool polls(const block_order *order, LLVMValueRef instruction) {
    if (LLVMIsAFenceInst(instruction))
        return refreshes_flag(order, instruction);
    if (!may_watch_others(order, instruction))
        return false;
    map affected = {0};
    map_add(&affected, instruction);
    EACH (LLVMValueRef, value, &affected.keys) {
        const ordered_block *place = order_of(order, LLVMGetInstructionParent(value));
        if (place == NULL || place->loop == NO_LOOP)
            continue;
        if (LLVMIsATerminatorInst(value))
            return true;
        if (writes(value) && flatten_is_shared(ir_address_of(value)) &&
            may_look_outside(instruction))
            add_readers(order, place, &affected);
        const list users = ir_users(value);
        EACH (LLVMValueRef, user, &users)
            map_add(&affected, user);
    }
    return false;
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
        if (polls(&order, instruction))
            return "it may wait in a loop for another thread";
        if (*ir_callee_name(instruction) != '\0' &&
            !LLVMIsDeclaration(LLVMGetCalledValue(instruction)) &&
            !text_among(ir_callee_name(instruction), GROUP_CALLS))
            return "it calls a function that cannot be inlined";
        if (!LLVMIsAAllocaInst(instruction))
            continue;
        if (LLVMGetOperand(instruction, 0) != ir_i32(1) &&
            LLVMGetOperand(instruction, 0) != ir_i64(1))
            return "it has an array of varying length";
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
