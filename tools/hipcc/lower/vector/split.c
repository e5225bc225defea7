// Cuts a step function at its barriers.
#include "lower/vector/split.h"

#include "builtins/groups.h"

// Computing a value anew beats keeping it, up to this many instructions. Most of them depend on
// the block alone, and LLVM moves those out of the loop over groups.
#define MAX_REBUILD_COST 12

typedef struct {
    list predecessors;
    LLVMValueRef last_visitor;
    bool resumes; // It follows a barrier.
} block_facts;

typedef struct {
    widener *out;
    map blocks;
} splitter;

static LLVMBasicBlockRef place_of_use(LLVMValueRef user, unsigned index) {
    return LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, index)
                                : LLVMGetInstructionParent(user);
}

// Walks back from each use to the definition.
static bool outlives_barrier(const splitter *self, LLVMValueRef value, const list *users) {
    list pending = {0};
    EACH (LLVMValueRef, user, users)
        for (unsigned i = 0; i < ir_operand_count(user); i++)
            if (LLVMGetOperand(user, i) == value)
                list_add(&pending, place_of_use(user, i));
    while (pending.count > 0) {
        LLVMBasicBlockRef block = pending.items[--pending.count];
        block_facts *facts = map_get(&self->blocks, block);
        if (block == LLVMGetInstructionParent(value) || facts->last_visitor == value)
            continue;
        if (facts->resumes)
            return true;
        facts->last_visitor = value;
        list_extend(&pending, &facts->predecessors);
    }
    return false;
}

static bool can_repeat(const splitter *self, LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction)) {
        LLVMValueRef base = ir_base_of(LLVMGetOperand(instruction, 0));
        return base == LLVMGetParam(self->out->step, STEP_BLOCK) ||
               base == LLVMGetParam(self->out->step, STEP_PARAMS);
    }
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const bool slow = ir_is_division(opcode) || opcode == LLVMFDiv || opcode == LLVMFRem;
    return (LLVMIsABinaryOperator(instruction) && !slow) || LLVMIsACastInst(instruction) ||
           LLVMIsACmpInst(instruction) || opcode == LLVMGetElementPtr || opcode == LLVMSelect ||
           opcode == LLVMInsertElement || opcode == LLVMShuffleVector;
}

// Takes the cost from the budget. False if that runs out.
static bool can_rebuild(const splitter *self, LLVMValueRef value, int *budget) {
    if (!LLVMIsAInstruction(value))
        return true;
    if (!can_repeat(self, value) || --*budget < 0)
        return false;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!can_rebuild(self, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

static LLVMValueRef rebuild(LLVMValueRef value) {
    if (!LLVMIsAInstruction(value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        LLVMSetOperand(copy, i, rebuild(LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

typedef struct {
    uint64_t offset;
    unsigned alignment;
} frame_slot;

static LLVMValueRef slot_address(const splitter *self, frame_slot slot) {
    return ir_offset(LLVMGetParam(self->out->step, STEP_FRAME), slot.offset);
}

static frame_slot save_in_frame(const splitter *self, LLVMValueRef value) {
    widener *out = self->out;
    LLVMTypeRef type = LLVMTypeOf(value);
    const unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(out->module), type);
    frame_slot slot = {.alignment = (unsigned)rh_min(natural, RH_CACHE_LINE)};
    slot.offset = values_reserve(out, ir_size(out->module, type), slot.alignment);
    ir_build_before(ir_after_phis(LLVMGetNextInstruction(value)));
    LLVMSetAlignment(LLVMBuildStore(builder, value, slot_address(self, slot)), slot.alignment);
    return slot;
}

static LLVMValueRef load_from_frame(const splitter *self, LLVMTypeRef type, frame_slot slot) {
    LLVMValueRef loaded = LLVMBuildLoad2(builder, type, slot_address(self, slot), "");
    LLVMSetAlignment(loaded, slot.alignment);
    return loaded;
}

static void carry_over(const splitter *self, LLVMValueRef value, const list *users) {
    const bool rebuilds = can_rebuild(self, value, &(int){MAX_REBUILD_COST});
    const frame_slot slot = rebuilds ? (frame_slot){0} : save_in_frame(self, value);
    EACH (LLVMValueRef, user, users) {
        map made = {0}; // A phi that names a block twice must give the same value both times.
        for (unsigned i = 0; i < ir_operand_count(user); i++) {
            LLVMBasicBlockRef place = place_of_use(user, i);
            if (LLVMGetOperand(user, i) != value || place == LLVMGetInstructionParent(value))
                continue;
            ir_build_before(LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(place) : user);
            if (!map_has(&made, place))
                map_put(&made, place,
                        rebuilds ? rebuild(value) : load_from_frame(self, LLVMTypeOf(value), slot));
            LLVMSetOperand(user, i, map_get(&made, place));
        }
    }
}

static LLVMBasicBlockRef block_after(LLVMValueRef barrier) {
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(barrier)), 0);
}

static list cut(const widener *out, const list *barriers) {
    LLVMValueRef start = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(out->step));
    LLVMBasicBlockRef impossible = ir_new_block(out->step);
    ir_build_before(start);
    LLVMValueRef dispatch =
        LLVMBuildSwitch(builder, LLVMGetParam(out->step, STEP_STATE), impossible, 0);
    LLVMAddCase(dispatch, ir_i32(RH_STEP_START), LLVMGetSuccessor(start, 0));
    LLVMInstructionEraseFromParent(start);
    LLVMPositionBuilderAtEnd(builder, impossible);
    LLVMBuildUnreachable(builder);
    list states = {0};
    EACH (LLVMValueRef, barrier, barriers) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(barrier));
        const bool waits = !text_equals(ir_callee_name(barrier), TURN_CALL);
        LLVMValueRef state = ir_i32(RH_STEP_FIRST_STOP + 2 * states.count + waits);
        list_add(&states, state);
        LLVMAddCase(dispatch, state, block_after(barrier));
        ir_build_before(branch);
        LLVMBuildRet(builder, state);
        LLVMInstructionEraseFromParent(branch);
        LLVMInstructionEraseFromParent(barrier);
    }
    return states;
}

static bool has_effect(const widener *out, LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction)) {
        LLVMValueRef base = ir_base_of(ir_address_of(instruction));
        return !LLVMIsAAllocaInst(base) && base != LLVMGetParam(out->step, STEP_COMMON);
    }
    if (LLVMIsACallInst(instruction))
        return LLVMTypeOf(instruction) == LLVMVoidType() ||
               !text_starts(ir_callee_name(instruction), "llvm.");
    // An atomic that would change nothing for this group is only a load, and says nothing of
    // others.
    return ir_address_of(instruction) != NULL && ir_is_watched(instruction);
}

// Only now is it known which blocks store into the frame.
static void note_effects(const widener *out) {
    EACH_BLOCK (block, out->step) {
        EACH_IN_BLOCK (instruction, block) {
            if (has_effect(out, instruction)) {
                ir_build_before(instruction);
                values_note_idle(out, LLVMConstNull(LLVMInt1Type()));
                break;
            }
        }
    }
}

list split_at_barriers(widener *out) {
    splitter self = {.out = out};
    EACH_BLOCK (block, out->step) {
        block_facts *facts = NEW(block_facts, 1);
        facts->predecessors = order_predecessors(block);
        map_put(&self.blocks, block, facts);
    }
    list barriers = {0};
    const list instructions = ir_instructions(out->step);
    EACH (LLVMValueRef, instruction, &instructions) {
        if (text_among(ir_callee_name(instruction), STOP_CALLS)) {
            list_add(&barriers, instruction);
            ((block_facts *)map_get(&self.blocks, block_after(instruction)))->resumes = true;
        }
    }
    if (barriers.count == 0) {
        note_effects(out);
        return barriers;
    }
    EACH (LLVMValueRef, instruction, &instructions) {
        const list users = ir_users(instruction);
        if (!LLVMIsAAllocaInst(instruction) && outlives_barrier(&self, instruction, &users))
            carry_over(&self, instruction, &users);
    }
    const list states = cut(out, &barriers);
    note_effects(out);
    return states;
}
