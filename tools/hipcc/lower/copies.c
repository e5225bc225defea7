#include "lower/copies.h"

#include <inttypes.h>

// From this size on, LLVM makes a loop.
#define LOOP_BYTES 128

enum { TARGET, SOURCE, SIZE, IS_VOLATILE };

static LLVMValueRef build_generic(LLVMValueRef call, unsigned operand) {
    return LLVMBuildPointerCast(builder, LLVMGetOperand(call, operand), ir_pointer_type(), "");
}

// All loads come first, so the two places may overlap.
static void copy_in_line(LLVMValueRef call, uint64_t size) {
    LLVMTypeRef type = LLVMVectorType(LLVMInt32Type(), WIDEST_ACCESS_BYTES / sizeof(uint32_t));
    list words = {0};
    ir_build_before(call);
    for (uint64_t offset = 0; offset < size; offset += WIDEST_ACCESS_BYTES)
        list_add(&words, LLVMBuildLoad2(builder, type,
                                        ir_offset(LLVMGetOperand(call, SOURCE), offset), ""));
    for (size_t i = 0; i < words.count; i++)
        LLVMBuildStore(builder, words.items[i],
                       ir_offset(LLVMGetOperand(call, TARGET), i * WIDEST_ACCESS_BYTES));
    LLVMInstructionEraseFromParent(call);
}

static bool widen(LLVMValueRef call) {
    if (!LLVMIsAConstantInt(LLVMGetOperand(call, SIZE)) ||
        !LLVMIsNull(LLVMGetOperand(call, IS_VOLATILE)))
        return false;
    const bool fills = LLVMIsAMemSetInst(call) != NULL;
    const uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(call, SIZE));
    const uint64_t word = UINT64_C(1) << rh_lowest_bit(
                              WIDEST_ACCESS_BYTES | size | ir_argument_alignment(call, TARGET) |
                              (fills ? 0 : ir_argument_alignment(call, SOURCE)));
    if (size < LOOP_BYTES) {
        if (!fills && word == WIDEST_ACCESS_BYTES)
            copy_in_line(call, size);
        return false;
    }
    if (word == 1 || LLVMIsAMemMoveInst(call))
        return false;
    ir_build_before(call);
    IR_CALL(text_format("__rh_%s_%" PRIu64, fills ? "fill" : "copy", word), LLVMVoidType(),
            build_generic(call, TARGET),
            fills ? LLVMBuildZExt(builder, LLVMGetOperand(call, SOURCE), LLVMInt32Type(), "")
                  : build_generic(call, SOURCE),
            ir_i64(size / word));
    LLVMInstructionEraseFromParent(call);
    return true;
}

bool copies_widen(LLVMModuleRef module) {
    bool added = false;
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, call, &instructions)
        if (text_among(ir_callee_name(call), "llvm.memcpy.p* llvm.memmove.* llvm.memset.p*"))
            added |= widen(call);
    return added;
}
