// Widens instructions that touch no memory.
#include "lower/vector/widen.h"

// Up to this many bits, a quotient of doubles truncates to exactly the integers' quotient.
#define EXACT_DIVISION_BITS 32
// Each use of a deferred vector repeats up to this many instructions.
#define MAX_DEFERRED_COST 10

static LLVMValueRef operand_vector(widener *self, LLVMValueRef instruction, unsigned index) {
    return values_vector(self, LLVMGetOperand(instruction, index));
}

// x86 has no vector division of integers.
static LLVMValueRef divide_as_reals(widener *self, LLVMOpcode opcode, LLVMValueRef a,
                                    LLVMValueRef b) {
    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef reals = values_wide_type(self, LLVMDoubleType());
    const LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef ratio = LLVMBuildFDiv(builder, LLVMBuildCast(builder, to_real, a, reals, ""),
                                       LLVMBuildCast(builder, to_real, b, reals, ""), "");
    LLVMValueRef quotient =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, LLVMTypeOf(a), "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, a, LLVMBuildMul(builder, quotient, b, ""), "");
}

// Operands of 64 bits are mostly indices, which would fit in 31.
static LLVMValueRef divide_wide(widener *self, LLVMValueRef instruction, LLVMValueRef a,
                                LLVMValueRef b) {
    LLVMValueRef limit =
        values_splat(self, LLVMConstInt(LLVMTypeOf(instruction), INT32_MAX, false));
    LLVMValueRef large =
        LLVMBuildICmp(builder, LLVMIntUGT, LLVMBuildOr(builder, a, b, ""), limit, "");
    LLVMBasicBlockRef arms[] = {ir_new_block(self->step), ir_new_block(self->step)};
    LLVMBasicBlockRef after = ir_new_block(self->step);
    ir_expect(LLVMBuildCondBr(
        builder, LLVMBuildIsNull(builder, values_active_where(self, large), ""), arms[0], arms[1]));
    LLVMPositionBuilderAtEnd(builder, arms[0]);
    LLVMTypeRef words = values_wide_type(self, LLVMInt32Type());
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef narrow = divide_as_reals(
        self, opcode == LLVMSDiv || opcode == LLVMUDiv ? LLVMSDiv : LLVMSRem,
        LLVMBuildTrunc(builder, a, words, ""), LLVMBuildTrunc(builder, b, words, ""));
    LLVMValueRef results[] = {LLVMBuildZExt(builder, narrow, LLVMTypeOf(a), ""), NULL};
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, arms[1]);
    results[1] = serial_run(self, instruction, NULL);
    arms[1] = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(a), "");
    LLVMAddIncoming(result, results, arms, 2);
    return result;
}

static LLVMValueRef build_binary(widener *self, LLVMValueRef instruction, LLVMOpcode opcode) {
    if (opcode == LLVMFRem)
        return serial_run(self, instruction, NULL);
    LLVMValueRef a = operand_vector(self, instruction, 0);
    LLVMValueRef b = operand_vector(self, instruction, 1);
    if (!ir_is_division(opcode) || LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)))
        return LLVMBuildBinOp(builder, opcode, a, b, "");
    return LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) > EXACT_DIVISION_BITS
               ? divide_wide(self, instruction, a, b)
               : divide_as_reals(self, opcode, a, b);
}

// Uniform operands stay scalar, which is the form that x86's gathers take.
static LLVMValueRef build_offset(widener *self, LLVMValueRef gep) {
    const unsigned count = ir_operand_count(gep);
    LLVMValueRef *operands = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = values_natural(self, LLVMGetOperand(gep, i));
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1,
                         count - 1, "");
}

static LLVMValueRef build_plain(widener *self, LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMGetElementPtr:
        return build_offset(self, instruction);
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction),
                             operand_vector(self, instruction, 0),
                             operand_vector(self, instruction, 1), "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction),
                             operand_vector(self, instruction, 0),
                             operand_vector(self, instruction, 1), "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, values_natural(self, LLVMGetOperand(instruction, 0)),
                               operand_vector(self, instruction, 1),
                               operand_vector(self, instruction, 2), "");
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operand_vector(self, instruction, 0), "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operand_vector(self, instruction, 0), "");
    case LLVMExtractValue:
        return LLVMBuildExtractValue(builder, operand_vector(self, instruction, 0),
                                     LLVMGetIndices(instruction)[0], "");
    case LLVMCall:
        return calls_vector(self, instruction);
    default:
        break;
    }
    if (LLVMIsABinaryOperator(instruction))
        return build_binary(self, instruction, opcode);
    // Gathers extend signs.
    return LLVMBuildCast(builder, ir_extends_sign(instruction) ? LLVMSExt : opcode,
                         operand_vector(self, instruction, 0),
                         values_wide_type(self, LLVMTypeOf(instruction)), "");
}

LLVMValueRef arithmetic_vector(widener *self, LLVMValueRef instruction) {
    LLVMValueRef result = build_plain(self, instruction);
    if (LLVMGetInstructionOpcode(result) == LLVMGetInstructionOpcode(instruction) &&
        LLVMCanValueUseFastMathFlags(instruction) && LLVMCanValueUseFastMathFlags(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(instruction));
    return result;
}

// Addresses are the widest values, and most are needed only when a guard fails.
static bool makes_address(LLVMValueRef instruction) {
    const bool extends = LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction);
    return LLVMIsAGetElementPtrInst(instruction) ||
           (extends && LLVMTypeOf(instruction) == LLVMInt64Type());
}

// So are the indices that they come from; and a test of an index splits few groups.
static bool is_seldom_needed(const widener *self, LLVMValueRef instruction) {
    if (LLVMIsAICmpInst(instruction))
        return values_has_part(self, LLVMGetOperand(instruction, 0), PART_BASE) &&
               values_has_part(self, LLVMGetOperand(instruction, 1), PART_BASE);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return values_has_part(self, instruction, PART_GUARD) &&
           (type == LLVMInt32Type() ||
            (type == LLVMInt64Type() && !ir_is_division(LLVMGetInstructionOpcode(instruction)))) &&
           (!LLVMIsACallInst(instruction) || shapes_rule(self->facts, instruction) == RULE_CLAMP);
}

void arithmetic_widen(widener *self, LLVMValueRef instruction) {
    if (shapes_is_guess(self->facts, instruction)) {
        values_define(self, instruction,
                      linear_check(self, instruction, arithmetic_vector(self, instruction)));
        return;
    }
    wide result = {0};
    if (values_has_part(self, instruction, PART_BASE))
        result = linear_build(self, instruction);
    if (!values_has_part(self, instruction, PART_VECTOR)) {
        values_define(self, instruction, result);
        return;
    }
    unsigned cost = 1;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        cost += values_cost(self, LLVMGetOperand(instruction, i));
    if (makes_address(instruction) ||
        (cost <= MAX_DEFERRED_COST && is_seldom_needed(self, instruction))) {
        values_defer(self, instruction, result, cost);
        return;
    }
    result.parts[PART_VECTOR] = arithmetic_vector(self, instruction);
    values_define(self, instruction, result);
}
