#include "lower/vector/packing.h"

static LLVMTypeRef integer_like(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMIntType((unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), type));
}

static LLVMValueRef place_of(unsigned index, LLVMTypeRef part, LLVMTypeRef whole) {
    return LLVMConstInt(whole, (uint64_t)index * LLVMGetIntTypeWidth(part), false);
}

static LLVMValueRef pack(LLVMModuleRef module, LLVMValueRef vector, LLVMTypeRef type) {
    LLVMTypeRef whole = integer_like(module, type);
    LLVMTypeRef part = integer_like(module, LLVMGetElementType(LLVMTypeOf(vector)));
    LLVMValueRef bits = LLVMConstNull(whole);
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++) {
        LLVMValueRef element = LLVMBuildExtractElement(builder, vector, ir_i32(i), "");
        element = LLVMBuildZExt(builder, LLVMBuildBitCast(builder, element, part, ""), whole, "");
        element = LLVMBuildShl(builder, element, place_of(i, part, whole), "");
        bits = LLVMBuildOr(builder, bits, element, "");
    }
    return LLVMBuildBitCast(builder, bits, type, "");
}

static LLVMValueRef unpack(LLVMModuleRef module, LLVMValueRef number, LLVMTypeRef type) {
    LLVMTypeRef whole = integer_like(module, type);
    LLVMTypeRef part = integer_like(module, LLVMGetElementType(type));
    LLVMValueRef bits = LLVMBuildBitCast(builder, number, whole, "");
    LLVMValueRef vector = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef element = LLVMBuildLShr(builder, bits, place_of(i, part, whole), "");
        element = LLVMBuildBitCast(builder, LLVMBuildTrunc(builder, element, part, ""),
                                   LLVMGetElementType(type), "");
        vector = LLVMBuildInsertElement(builder, vector, element, ir_i32(i), "");
    }
    return vector;
}

void packing_spell_out(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, cast, &instructions) {
        if (!LLVMIsABitCastInst(cast))
            continue;
        LLVMValueRef source = LLVMGetOperand(cast, 0);
        LLVMTypeRef type = LLVMTypeOf(cast);
        if (ir_is_vector(type) == ir_is_vector(LLVMTypeOf(source)))
            continue;
        ir_build_before(cast);
        ir_replace(cast, (ir_is_vector(type) ? unpack : pack)(module, source, type));
    }
}
