#include "lower/ptx_data.h"

#define BANK_BYTES (64 * RH_KIB)

static void remake(LLVMValueRef old, LLVMValueRef value, unsigned space) {
    LLVMValueRef made =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(old), LLVMTypeOf(value), "", space);
    LLVMSetInitializer(made, value);
    LLVMSetAlignment(made, LLVMGetAlignment(old));
    LLVMSetLinkage(made, LLVMGetLinkage(old));
    LLVMSetGlobalConstant(made, LLVMIsGlobalConstant(old));
    LLVMSetExternallyInitialized(made, LLVMIsExternallyInitialized(old));
    LLVMReplaceAllUsesWith(old, LLVMConstPointerCast(made, LLVMTypeOf(old)));
    const char *name = text_format("%s", ir_name(old));
    LLVMDeleteGlobal(old);
    ir_set_name(made, name);
}

// With the most padding that it can need.
static uint64_t room_for(LLVMModuleRef module, LLVMValueRef constant) {
    const uint64_t size = rh_round_up(ir_size(module, LLVMGlobalGetValueType(constant)), 16);
    return size + rh_max(LLVMGetAlignment(constant), 16) - 16;
}

void ptx_data_fit_constants(LLVMModuleRef module) {
    list constants = {0};
    EACH_VARIABLE (global, module)
        if (ir_space(global) == SPACE_CONSTANT && !LLVMIsDeclaration(global))
            list_add(&constants, global);
    uint64_t used = 0;
    EACH (LLVMValueRef, constant, &constants) {
        if (used + room_for(module, constant) <= BANK_BYTES)
            used += room_for(module, constant);
        else
            remake(constant, LLVMGetInitializer(constant), SPACE_GLOBAL);
    }
}

// Whether it holds a vector that takes more room than its elements, as one of three does.
static bool has_padded_vector(LLVMModuleRef module, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return ir_size(module, type) >
               LLVMGetVectorSize(type) * ir_size(module, LLVMGetElementType(type));
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type) > 0 && has_padded_vector(module, LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (has_padded_vector(module, LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default:
        return false;
    }
}

// LLVM leaves that padding out, which moves all that follows. So it becomes elements.
static LLVMValueRef with_full_vectors(LLVMModuleRef module, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!has_padded_vector(module, type))
        return value;
    list parts = {0};
    for (LLVMValueRef part; (part = LLVMGetAggregateElement(value, (unsigned)parts.count)) != NULL;)
        list_add(&parts, with_full_vectors(module, part));
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMConstStruct((LLVMValueRef *)parts.items, (unsigned)parts.count,
                               LLVMIsPackedStruct(type));
    LLVMTypeRef element =
        LLVMTypeOf(with_full_vectors(module, LLVMConstNull(LLVMGetElementType(type))));
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMConstArray2(element, (LLVMValueRef *)parts.items, parts.count);
    while (parts.count * ir_size(module, element) < ir_size(module, type))
        list_add(&parts, LLVMConstNull(element));
    return LLVMConstVector((LLVMValueRef *)parts.items, (unsigned)parts.count);
}

void ptx_data_mend_values(LLVMModuleRef module) {
    list variables = {0};
    EACH_VARIABLE (global, module)
        if (!LLVMIsDeclaration(global) && ir_space(global) != SPACE_SHARED)
            list_add(&variables, global);
    EACH (LLVMValueRef, variable, &variables) {
        LLVMValueRef value = LLVMGetInitializer(variable);
        LLVMTypeRef type = LLVMTypeOf(value);
        // One of these alone is written as a double, of which the driver takes the low bits.
        LLVMValueRef mended = type == LLVMHalfType() || type == LLVMBFloatType()
                                  ? IR_RECORD(value)
                                  : with_full_vectors(module, value);
        if (mended != value)
            remake(variable, mended, ir_space(variable));
    }
}
