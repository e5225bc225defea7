// Widens instructions that touch no memory.
#include "lower/vector/widen.h"

// Up to this many bits, a quotient of doubles truncates to exactly the integers' quotient.
#define EXACT_DIVISION_BITS 32

static LLVMValueRef operand_vector(widener *self, LLVMValueRef instruction, unsigned index) {
    return values_vector(self, LLVMGetOperand(instruction, index));
}

// x86 has no vector division of integers.
static LLVMValueRef build_division(widener *self, LLVMValueRef instruction, LLVMOpcode opcode) {
    if (LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) > EXACT_DIVISION_BITS)
        return serial_run(self, instruction, NULL);
    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef reals = values_wide_type(self, LLVMDoubleType());
    const LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef a = operand_vector(self, instruction, 0);
    LLVMValueRef b = operand_vector(self, instruction, 1);
    LLVMValueRef ratio = LLVMBuildFDiv(builder, LLVMBuildCast(builder, to_real, a, reals, ""),
                                       LLVMBuildCast(builder, to_real, b, reals, ""), "");
    LLVMValueRef quotient =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, LLVMTypeOf(a), "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, a, LLVMBuildMul(builder, quotient, b, ""), "");
}

static LLVMValueRef build_binary(widener *self, LLVMValueRef instruction, LLVMOpcode opcode) {
    const bool divides =
        opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
    if (opcode == LLVMFRem)
        return serial_run(self, instruction, NULL);
    if (divides && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)))
        return build_division(self, instruction, opcode);
    return LLVMBuildBinOp(builder, opcode, operand_vector(self, instruction, 0),
                          operand_vector(self, instruction, 1), "");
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
    const bool known_positive =
        opcode == LLVMZExt && LLVMGetNNeg(instruction); // Gathers extend signs.
    return LLVMBuildCast(builder, known_positive ? LLVMSExt : opcode,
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
bool arithmetic_is_deferred(LLVMValueRef instruction) {
    const bool extends = LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction);
    return LLVMIsAGetElementPtrInst(instruction) ||
           (extends && LLVMTypeOf(instruction) == LLVMInt64Type());
}

void arithmetic_widen(widener *self, LLVMValueRef instruction) {
    wide result = {0};
    if (values_has_part(self, instruction, PART_BASE))
        result = linear_build(self, instruction);
    if (values_has_part(self, instruction, PART_VECTOR) && !arithmetic_is_deferred(instruction))
        result.parts[PART_VECTOR] = arithmetic_vector(self, instruction);
    values_define(self, instruction, result);
}
