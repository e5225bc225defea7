// Rewrites 32-bit indices so that they need no guards.
#include "lower/vector/indices.h"

#include "lower/vector/flatten.h"

void indices_align_rows(LLVMValueRef flat, unsigned lanes) {
    const list instructions = ir_instructions(flat);
    EACH (LLVMValueRef, size, &instructions) {
        if (!flatten_reads_field(size, offsetof(rh_block, block_size)) ||
            LLVMTypeOf(size) != LLVMInt32Type())
            continue;
        ir_build_before(LLVMGetNextInstruction(size));
        LLVMValueRef aligned =
            LLVMBuildAnd(builder, size, ir_i32(~(uint64_t)(lanes - 1) & UINT32_MAX), "");
        LLVMReplaceAllUsesWith(size, aligned);
        LLVMSetOperand(aligned, 0, size);
    }
}

static bool is_block_start(LLVMValueRef value) {
    if (LLVMGetInstructionOpcode(value) != LLVMMul)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (flatten_reads_field(LLVMGetOperand(value, i), offsetof(rh_block, block_index)) &&
            flatten_reads_field(LLVMGetOperand(value, 1 - i), offsetof(rh_block, block_size)))
            return true;
    return false;
}

bool indices_bound_grid(LLVMValueRef flat) {
    bool found = false;
    LLVMValueRef x = LLVMGetParam(flat, FLAT_X);
    const list users = ir_users(x);
    EACH (LLVMValueRef, sum, &users)
        if (LLVMGetInstructionOpcode(sum) == LLVMAdd &&
            is_block_start(LLVMGetOperand(sum, LLVMGetOperand(sum, 0) == x))) {
            shapes_mark_small(sum);
            LLVMSetNSW(sum, true);
            LLVMSetNUW(sum, true);
            found = true;
        }
    return found;
}

typedef struct {
    const analysis *facts;
    map extended[2]; // From each value to its 64 bits, unsigned and signed.
} extender;

static bool is_linear(const analysis *facts, LLVMValueRef value) {
    return LLVMTypeOf(value) == LLVMInt32Type() && shapes_is_narrow(facts, value) &&
           !shapes_is_uniform(facts, value);
}

static bool cannot_overflow(LLVMValueRef value, bool is_signed) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMOr)
        return ir_is_sum(value);
    if (opcode == LLVMXor)
        return is_signed;
    const bool scales =
        (opcode == LLVMMul || opcode == LLVMShl) && LLVMIsAConstantInt(LLVMGetOperand(value, 1));
    return (opcode == LLVMAdd || opcode == LLVMSub || scales) &&
           (is_signed ? LLVMGetNSW(value) : LLVMGetNUW(value));
}

static LLVMValueRef distribute(extender *self, LLVMValueRef value, bool is_signed) {
    LLVMValueRef result = map_get(&self->extended[is_signed], value);
    if (result != NULL)
        return result;
    LLVMValueRef terms[2];
    for (unsigned i = 0; i < 2; i++) {
        terms[i] = LLVMGetOperand(value, i);
        if (is_linear(self->facts, terms[i]) && cannot_overflow(terms[i], is_signed))
            terms[i] = distribute(self, terms[i], is_signed);
        ir_build_before(value);
        terms[i] = LLVMBuildIntCast2(builder, terms[i], LLVMInt64Type(), is_signed, "");
    }
    result =
        ir_build_like(value, ir_is_sum(value) ? LLVMAdd : LLVMGetInstructionOpcode(value), terms);
    map_put(&self->extended[is_signed], value, result);
    return result;
}

static bool extends_index(const analysis *facts, LLVMValueRef value) {
    return (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) &&
           LLVMTypeOf(value) == LLVMInt64Type() && is_linear(facts, LLVMGetOperand(value, 0));
}

// An index that stays within shared memory or a local array is far from wrapping around.
static void mark_small_indices(const analysis *facts, LLVMValueRef gep) {
    if (!LLVMIsInBounds(gep) || !(flatten_is_shared(gep) || ir_is_local(gep)))
        return;
    const unsigned last = ir_operand_count(gep) - 1;
    LLVMValueRef index = LLVMGetOperand(gep, last);
    if (last == 0 || !extends_index(facts, index) || ir_index_step(gep, last).scale == 0)
        return;
    ir_build_before(gep);
    LLVMValueRef small = LLVMBuildSExt(builder, LLVMGetOperand(index, 0), LLVMInt64Type(), "");
    shapes_mark_small(small);
    LLVMSetOperand(gep, last, small);
}

void indices_extend_early(const analysis *facts) {
    extender self = {.facts = facts};
    const list instructions = ir_instructions(facts->function);
    EACH (LLVMValueRef, extension, &instructions) {
        if (!extends_index(facts, extension))
            continue;
        const bool is_signed = ir_extends_sign(extension);
        if (cannot_overflow(LLVMGetOperand(extension, 0), is_signed))
            LLVMReplaceAllUsesWith(extension,
                                   distribute(&self, LLVMGetOperand(extension, 0), is_signed));
    }
    EACH (LLVMValueRef, gep, &instructions)
        if (LLVMIsAGetElementPtrInst(gep))
            mark_small_indices(facts, gep);
}
