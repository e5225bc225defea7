#include "lower/numbers.h"

// A GPU gives some value for a division by 0, or of the least integer by -1, where x86 traps.
static void make_division_safe(LLVMValueRef division, LLVMOpcode opcode) {
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    if (LLVMIsAConstant(divisor))
        return;
    ir_build_before(division);
    LLVMValueRef unsafe = LLVMBuildIsNull(builder, divisor, "");
    LLVMValueRef minus_one = LLVMConstAllOnes(LLVMTypeOf(divisor)); // It may be a vector.
    LLVMValueRef one = LLVMConstNeg(minus_one);
    LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, minus_one, "");
    if (opcode == LLVMSDiv || opcode == LLVMSRem)
        unsafe = LLVMBuildOr(builder, unsafe, negates, "");
    LLVMSetOperand(division, 1, LLVMBuildSelect(builder, unsafe, one, divisor, ""));
    if (opcode != LLVMSDiv)
        return;
    // On the quotient, since the vectoriser has to see how the dividend goes from lane to lane.
    ir_build_before(LLVMGetNextInstruction(division));
    LLVMValueRef quotient =
        LLVMBuildMul(builder, division, LLVMBuildSelect(builder, negates, divisor, one, ""), "");
    LLVMReplaceAllUsesWith(division, quotient);
    LLVMSetOperand(quotient, 0, division);
}

static LLVMTypeRef element_of(LLVMTypeRef type) {
    return ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

static LLVMTypeRef shaped_like(LLVMTypeRef model, LLVMTypeRef element) {
    return element_of(model) == model ? element : LLVMVectorType(element, LLVMGetVectorSize(model));
}

// A GPU saturates, and turns NaN into 0. On x86 the result would vary with the instruction set.
// As on AMD, a narrow integer is the low part of one of 32 bits.
static void saturate_conversion(LLVMValueRef conversion, LLVMOpcode opcode) {
    LLVMTypeRef type = LLVMTypeOf(conversion);
    const bool is_signed = opcode == LLVMFPToSI;
    const unsigned bits = (unsigned)rh_max(LLVMGetIntTypeWidth(element_of(type)), 32);
    if (bits > 64)
        return;
    ir_build_before(conversion);
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    if (element_of(LLVMTypeOf(real)) != LLVMDoubleType()) // A half could not hold the bounds.
        real = LLVMBuildFPCast(builder, real, shaped_like(type, LLVMFloatType()), "");
    const double half_range = (double)(UINT64_C(1) << (bits - 1));
    LLVMValueRef floor = LLVMConstReal(LLVMTypeOf(real), is_signed ? -half_range : 0);
    LLVMValueRef ceiling = LLVMConstReal(LLVMTypeOf(real), is_signed ? half_range : 2 * half_range);

    LLVMTypeRef wide = shaped_like(type, LLVMIntType(bits));
    LLVMValueRef greatest = LLVMConstAllOnes(wide);
    LLVMValueRef below = LLVMConstNull(wide);
    if (is_signed) {
        greatest = LLVMBuildLShr(builder, greatest, LLVMConstNeg(greatest), "");
        below = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, real, real, ""), below,
                                LLVMConstNot(greatest), "");
    }
    LLVMValueRef result =
        LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, real, floor, ""),
                        LLVMBuildCast(builder, opcode, real, wide, ""), below, "");
    result = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGE, real, ceiling, ""),
                             greatest, result, "");
    ir_replace(conversion, LLVMBuildTruncOrBitCast(builder, result, type, ""));
}

void numbers_define(LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (ir_is_division(opcode))
        make_division_safe(instruction, opcode);
    else if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
        saturate_conversion(instruction, opcode);
}
