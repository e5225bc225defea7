#include "lower/ptx_choice.h"

#define ASSEMBLY(text, constraints, ...) \
    ir_assembly(text, constraints, (LLVMValueRef[]){__VA_ARGS__, NULL})

// LLVM spends three instructions on it.
static LLVMValueRef build_copysign(LLVMValueRef size, LLVMValueRef sign) {
    return LLVMTypeOf(size) == LLVMFloatType()
               ? ASSEMBLY("copysign.f32 $0, $2, $1;", "=f,f,f", size, sign)
               : ASSEMBLY("copysign.f64 $0, $2, $1;", "=d,d,d", size, sign);
}

// LLVM goes by a mark on the whole function, which the inlining of any library function removes.
static bool may_approximate(LLVMValueRef value) {
    return LLVMIsAInstruction(value) && LLVMTypeOf(value) == LLVMFloatType() &&
           LLVMCanValueUseFastMathFlags(value) &&
           (LLVMGetFastMathFlags(value) & LLVMFastMathApproxFunc);
}

static bool is_rough_root(LLVMValueRef value) {
    return may_approximate(value) && text_equals(ir_callee_name(value), "llvm.sqrt.f32");
}

static LLVMValueRef build_rough_quotient(LLVMValueRef dividend, LLVMValueRef divisor) {
    LLVMValueRef inverse =
        is_rough_root(divisor)
            ? ASSEMBLY("rsqrt.approx.ftz.f32 $0, $1;", "=f,f", LLVMGetOperand(divisor, 0))
            : ASSEMBLY("rcp.approx.ftz.f32 $0, $1;", "=f,f", divisor);
    return LLVMBuildFMul(builder, dividend, inverse, "");
}

static void mend_alloca(LLVMValueRef local) {
    LLVMValueRef function = ir_function_of(local);
    LLVMValueRef count = LLVMGetOperand(local, 0);
    const bool is_in_frame = LLVMIsAConstantInt(count) &&
                             LLVMGetInstructionParent(local) == LLVMGetEntryBasicBlock(function);
    // LLVM would hoist it, and every round of a loop get the same memory.
    if (LLVMIsAConstantInt(count) && !is_in_frame)
        LLVMSetOperand(local, 0, ir_hide(ir_i64(LLVMConstIntGetZExtValue(count)), "=l,0"));
    // Outside the frame, it writes 0 for any alignment up to the stack's own. Inside, an aligned
    // array gets wide accesses, and the assembler may move it into registers.
    if (!is_in_frame ||
        ir_size(LLVMGetGlobalParent(function), LLVMGetAllocatedType(local)) >= WIDEST_ACCESS_BYTES)
        LLVMSetAlignment(local, (unsigned)rh_max(LLVMGetAlignment(local), WIDEST_ACCESS_BYTES));
}

void ptx_choice_make(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    // Backwards, so that a division still finds its root.
    for (size_t i = instructions.count; i-- > 0;) {
        LLVMValueRef each = instructions.items[i];
        ir_build_before(each);
        if (LLVMIsAAllocaInst(each)) {
            mend_alloca(each);
        } else if (text_among(ir_callee_name(each), "llvm.copysign.f32 llvm.copysign.f64")) {
            ir_replace(each, build_copysign(LLVMGetOperand(each, 0), LLVMGetOperand(each, 1)));
        } else if (is_rough_root(each)) {
            ir_replace(each,
                       ASSEMBLY("sqrt.approx.ftz.f32 $0, $1;", "=f,f", LLVMGetOperand(each, 0)));
        } else if (LLVMGetInstructionOpcode(each) == LLVMFDiv && may_approximate(each)) {
            LLVMValueRef product =
                build_rough_quotient(LLVMGetOperand(each, 0), LLVMGetOperand(each, 1));
            LLVMSetFastMathFlags(product, LLVMGetFastMathFlags(each));
            ir_replace(each, product);
        }
    }
}
