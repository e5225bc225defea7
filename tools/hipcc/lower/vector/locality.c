// Makes a GPU's order of visiting memory kind to a CPU's caches.
#include "lower/vector/locality.h"

#include "lower/order.h"
#include "lower/vector/flatten.h"

#define MAX_DEPTH 10
// A small block, or a round of one, takes about half as long as memory does to answer.
#define STEPS_AHEAD 4
// Rounds often lie a power of two apart, and then their lines share one set of the cache. This
// many ways leave room for the rounds in use, and for a second thread on the core.
#define CACHE_WAYS 4
// A block with a loop of its own takes longer than that.
#define LOOPING_BLOCKS_AHEAD 1

// What a kernel with more accesses fetched would leave the cache before its use.
#define MAX_FETCHES 48

// As LLVM numbers them. What a loop touches seldom fits in the first.
typedef enum { SECOND_LEVEL = 2, FIRST_LEVEL } cache_level;

// What moves on between now and the moment for which data is fetched.
typedef struct {
    LLVMValueRef counter; // NULL for blockIdx.x.
    LLVMValueRef step;
    unsigned steps;
} future;

static bool grows_with(LLVMValueRef value, size_t field, unsigned depth) {
    if (flatten_reads_field(value, field))
        return true;
    if (depth < MAX_DEPTH && (LLVMIsABinaryOperator(value) || LLVMIsACastInst(value)))
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            if (grows_with(LLVMGetOperand(value, i), field, depth + 1))
                return true;
    return false;
}

// The counter of a loop that steps by a multiple of one of the block's fields, if it has one.
static future find_counter(const block_order *order, const ordered_block *header, size_t field) {
    for (LLVMValueRef phi = LLVMGetFirstInstruction(header->block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        for (unsigned i = 0; i < ir_operand_count(phi); i++) {
            LLVMValueRef next = LLVMGetOperand(phi, i);
            if (LLVMGetInstructionOpcode(next) != LLVMAdd)
                continue;
            const unsigned own = LLVMGetOperand(next, 0) == phi ? 0 : 1;
            LLVMValueRef step = LLVMGetOperand(next, 1 - own);
            if (LLVMGetOperand(next, own) == phi &&
                order_is_before(order, step, header->position) && grows_with(step, field, 0))
                return (future){phi, step, STEPS_AHEAD};
        }
    }
    return (future){0};
}

// And cannot trap, whatever the first operand.
static bool scales(LLVMValueRef value) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMSDiv)
        return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
               LLVMTypeOf(value) == LLVMInt32Type() &&
               LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)) > 0;
    return opcode == LLVMMul || opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
}

// Builds a guess at what a value will be. It is the value itself if that does not seem to move.
static LLVMValueRef build_ahead(future when, LLVMValueRef value, unsigned depth) {
    if (when.counter != NULL ? value == when.counter
                             : flatten_reads_field(value, offsetof(rh_block, block_index))) {
        LLVMValueRef steps = LLVMConstInt(LLVMTypeOf(value), when.steps, false);
        return LLVMBuildAdd(builder, value, LLVMBuildMul(builder, when.step, steps, ""), "");
    }
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    const bool adds = ir_is_sum(value);
    if (depth == MAX_DEPTH ||
        !(adds || scales(value) || opcode == LLVMGetElementPtr || LLVMIsACastInst(value)))
        return value;
    LLVMValueRef *operands = NEW(LLVMValueRef, ir_operand_count(value));
    bool moves = false;
    for (unsigned i = 0; i < ir_operand_count(value); i++) {
        operands[i] = build_ahead(when, LLVMGetOperand(value, i), depth + 1);
        moves |= operands[i] != LLVMGetOperand(value, i);
    }
    if (!moves)
        return value;
    LLVMValueRef guess = ir_build_like(value, adds ? LLVMAdd : opcode, operands);
    if (adds) // If that is not so, the guess is merely wrong.
        LLVMSetNSW(guess, opcode == LLVMOr || LLVMGetNSW(value));
    return guess;
}

// Addresses a few bytes apart share a line.
static LLVMValueRef without_small_offset(LLVMValueRef address) {
    const bool is_near =
        LLVMIsAGetElementPtrInst(address) && ir_operand_count(address) == 2 &&
        LLVMIsAConstantInt(LLVMGetOperand(address, 1)) &&
        (uint64_t)(LLVMConstIntGetSExtValue(LLVMGetOperand(address, 1)) + 16) <= 32;
    return is_near ? LLVMGetOperand(address, 0) : address;
}

// So do the fields of one record. Returns whether this is the first of them.
static bool add_place(map *fetched, LLVMValueRef address) {
    address = without_small_offset(address);
    if (!LLVMIsAGetElementPtrInst(address) || ir_operand_count(address) < 3 ||
        LLVMGetTypeKind(LLVMGetGEPSourceElementType(address)) != LLVMStructTypeKind)
        return map_add(fetched, address);
    EACH (LLVMValueRef, earlier, &fetched->keys)
        if (LLVMIsAGetElementPtrInst(earlier) &&
            LLVMGetOperand(earlier, 0) == LLVMGetOperand(address, 0) &&
            LLVMGetOperand(earlier, 1) == LLVMGetOperand(address, 1))
            return false;
    return map_add(fetched, address);
}

typedef struct {
    map places;
    unsigned count; // Of those that move.
} fetches;

static void fetch_ahead(future when, cache_level cache, LLVMBasicBlockRef block, fetches *made) {
    EACH_IN_BLOCK (instruction, block) {
        LLVMValueRef address = ir_address_of(instruction);
        if (address == NULL || made->count == MAX_FETCHES || !add_place(&made->places, address))
            continue;
        ir_build_before(instruction);
        LLVMValueRef later = build_ahead(when, address, 0);
        if (later == address || ir_space(later) != SPACE_GENERIC)
            continue;
        IR_CALL("llvm.prefetch.p0", LLVMVoidType(), later, ir_i32(0), ir_i32(cache), ir_i32(1));
        made->count++;
    }
}

static size_t count_streams(const block_order *order, const ordered_block *header, future when) {
    size_t count = 0;
    const list instructions = order_loop_instructions(order, header);
    EACH (LLVMValueRef, instruction, &instructions) {
        LLVMValueRef address = ir_address_of(instruction);
        if (address != NULL) {
            ir_build_before(instruction);
            count += build_ahead(when, address, 0) != address;
        }
    }
    return rh_max(count, 1);
}

static void take_turns(const ordered_block *header) {
    ir_build_before(ir_after_phis(LLVMGetFirstInstruction(header->block)));
    IR_CALL(TURN_CALL, LLVMVoidType(), NULL);
}

// The block that ran next would wait for that lock for ever.
static bool may_hold_lock(const block_order *order, const ordered_block *header) {
    for (size_t position = 0; position < header->position; position++)
        EACH_IN_BLOCK (instruction, order_at(order, position)->block)
            if (LLVMIsAAtomicCmpXchgInst(instruction))
                return true;
    return false;
}

void locality_improve(LLVMValueRef flat) {
    const block_order order = order_blocks(flat);
    fetches fetched = {0};
    EACH (const ordered_block *, place, &order.blocks.values) {
        if (place->loop == NO_LOOP) {
            fetch_ahead((future){NULL, ir_i32(1), STEPS_AHEAD}, FIRST_LEVEL, place->block,
                        &fetched);
            continue;
        }
        const ordered_block *header = order_at(&order, place->loop);
        future round = find_counter(&order, header, offsetof(rh_block, grid_size));
        if (round.counter != NULL) {
            round.steps = (unsigned)rh_clamp(CACHE_WAYS / count_streams(&order, header, round), 1,
                                             STEPS_AHEAD);
            fetch_ahead(round, SECOND_LEVEL, place->block, &fetched);
            if (place == header && !may_hold_lock(&order, header))
                take_turns(header);
        } else if (find_counter(&order, header, offsetof(rh_block, block_size)).counter != NULL) {
            fetch_ahead((future){NULL, ir_i32(1), LOOPING_BLOCKS_AHEAD}, SECOND_LEVEL, place->block,
                        &fetched);
        }
    }
}
