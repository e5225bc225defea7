#include "lower/wrap.h"

void wrap_shared_indices(LLVMModuleRef module, bool (*is_shared)(LLVMValueRef address)) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, gep, &instructions) {
        if (!LLVMIsAGetElementPtrInst(gep) || !is_shared(gep))
            continue;
        ir_build_before(gep);
        for (unsigned i = 1; i < ir_operand_count(gep); i++) {
            LLVMValueRef index = LLVMGetOperand(gep, i);
            if (LLVMIsAZExtInst(index) && LLVMTypeOf(LLVMGetOperand(index, 0)) == LLVMInt32Type())
                LLVMSetOperand(
                    gep, i,
                    LLVMBuildSExt(builder, LLVMGetOperand(index, 0), LLVMTypeOf(index), ""));
        }
    }
}
