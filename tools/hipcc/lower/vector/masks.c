// Hides an operand of each union of masks that LLVM could compute in two ways.
#include "lower/vector/masks.h"

#define MAX_DEPTH 6 // As far as LLVM looks.

static bool is_in(LLVMValueRef value, LLVMBasicBlockRef block) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionParent(value) == block;
}

static bool is_integer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
}

static bool makes_truths(LLVMValueRef value, LLVMBasicBlockRef block) {
    return is_in(value, block) && LLVMIsABitCastInst(value) &&
           is_integer(LLVMGetOperand(value, 0)) && ir_is_vector(LLVMTypeOf(value)) &&
           LLVMGetElementType(LLVMTypeOf(value)) == LLVMInt1Type();
}

static bool becomes_truths(LLVMValueRef value, LLVMBasicBlockRef block) {
    if (LLVMIsConstant(value))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use != NULL; use = LLVMGetNextUse(use))
        if (makes_truths(LLVMGetUser(use), block))
            return true;
    return false;
}

static bool is_union(LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMOr || opcode == LLVMXor;
}

static bool operands_have_both_forms(LLVMValueRef logic, unsigned depth);

static bool has_both_forms(LLVMValueRef value, LLVMBasicBlockRef block, unsigned depth) {
    if (makes_truths(value, block) || becomes_truths(value, block))
        return true;
    return depth < MAX_DEPTH && is_in(value, block) &&
           (is_union(value) ||
            (LLVMGetInstructionOpcode(value) == LLVMAnd && !is_integer(value))) &&
           operands_have_both_forms(value, depth + 1);
}

static bool operands_have_both_forms(LLVMValueRef logic, unsigned depth) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(logic);
    return has_both_forms(LLVMGetOperand(logic, 0), block, depth) &&
           has_both_forms(LLVMGetOperand(logic, 1), block, depth);
}

static LLVMValueRef hide(LLVMValueRef value) {
    return ir_hide(value, is_integer(value) ? "=r,0" : "=k,0");
}

void masks_settle_unions(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, each, &instructions) {
        if (!is_union(each) || !operands_have_both_forms(each, 0) ||
            (is_integer(each) && !becomes_truths(each, LLVMGetInstructionParent(each))))
            continue;
        ir_build_before(each);
        LLVMSetOperand(each, 0, hide(LLVMGetOperand(each, 0)));
    }
}
