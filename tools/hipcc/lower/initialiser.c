// Builds the function that gives a CPU device's variables their initial values.
#include "lower/initialiser.h"

#include "lower/addresses.h"
#include "lower/layout.h"

typedef struct {
    const program *program;
    LLVMValueRef base;
    address_plan plan;
} initialiser;

static LLVMValueRef build_address(const void *context, LLVMValueRef variable) {
    const initialiser *self = context;
    const rh_extent *extent = map_get(&self->program->instanced, variable);
    return ir_offset(self->base, extent->offset);
}

static void build_fill(const initialiser *self, LLVMValueRef value, uint64_t offset) {
    LLVMModuleRef module = self->program->module;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    if (!addresses_are_in(&self->plan, value)) {
        LLVMBuildMemCpy(builder, ir_offset(self->base, offset), 1, ir_constant(module, value), 1,
                        ir_i64(ir_size(module, type)));
    } else if (LLVMIsAConstantStruct(value)) {
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            build_fill(self, LLVMGetOperand(value, i),
                       offset + LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type, i));
    } else if (LLVMIsAConstantArray(value)) {
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            build_fill(self, LLVMGetOperand(value, i),
                       offset + i * ir_size(module, LLVMGetElementType(type)));
    } else {
        LLVMValueRef address = addresses_build(&self->plan, value);
        LLVMSetAlignment(LLVMBuildStore(builder, address, ir_offset(self->base, offset)), 1);
    }
}

LLVMValueRef initialiser_build(const program *owner) {
    LLVMValueRef function = LLVMAddFunction(
        owner->module, "initialise",
        LLVMFunctionType(LLVMVoidType(), (LLVMTypeRef[]){ir_pointer_type()}, 1, false));
    ir_make_internal(function);
    ir_begin(function);
    initialiser self = {.program = owner, .base = LLVMGetParam(function, 0)};
    self.plan = (address_plan){owner->instanced, build_address, &self};
    EACH (LLVMValueRef, variable, &owner->instanced.keys) {
        const rh_extent *extent = map_get(&owner->instanced, variable);
        build_fill(&self, LLVMGetInitializer(variable), extent->offset);
        if (owner->options->address_sanitizer)
            IR_CALL("__asan_poison_memory_region", LLVMVoidType(),
                    ir_offset(self.base, extent->offset + extent->size), ir_i64(LAYOUT_GAP_BYTES));
    }
    LLVMBuildRetVoid(builder);
    return function;
}
