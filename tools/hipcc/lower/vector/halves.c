// Joins the two shuffles that take the halves of a 64-bit value across lanes.
#include "lower/vector/halves.h"

// NULL unless the word is the low half of something.
static LLVMValueRef whole_of(LLVMValueRef word) {
    return LLVMIsATruncInst(word) && LLVMTypeOf(LLVMGetOperand(word, 0)) == LLVMInt64Type()
               ? LLVMGetOperand(word, 0)
               : NULL;
}

static bool are_halves(LLVMValueRef low, LLVMValueRef high) {
    LLVMValueRef shifted = whole_of(LLVMGetOperand(high, 0));
    return LLVMGetOperand(low, 1) == LLVMGetOperand(high, 1) && shifted != NULL &&
           LLVMGetInstructionOpcode(shifted) == LLVMLShr &&
           LLVMGetOperand(shifted, 1) == ir_i64(32) &&
           LLVMGetOperand(shifted, 0) == whole_of(LLVMGetOperand(low, 0));
}

static void join(LLVMValueRef low, LLVMValueRef high) {
    ir_build_before(low);
    LLVMValueRef both = IR_CALL("__rh_permute_wide", LLVMInt64Type(),
                                whole_of(LLVMGetOperand(low, 0)), LLVMGetOperand(low, 1));
    LLVMValueRef shifted = LLVMBuildLShr(builder, both, ir_i64(32), "");
    ir_replace(high, LLVMBuildTrunc(builder, shifted, LLVMInt32Type(), ""));
    ir_replace(low, LLVMBuildTrunc(builder, both, LLVMInt32Type(), ""));
}

void halves_join(LLVMValueRef flat) {
    const list instructions = ir_instructions(flat);
    LLVMValueRef low = NULL;
    EACH (LLVMValueRef, instruction, &instructions) {
        if (LLVMIsATerminatorInst(instruction))
            low = NULL;
        if (!text_equals(ir_callee_name(instruction), "__rh_permute"))
            continue;
        const bool joins = low != NULL && are_halves(low, instruction);
        if (joins)
            join(low, instruction);
        low = joins ? NULL : instruction;
    }
}
