#include "lower/grid_param.h"

#include "kernel/multi_grid.h"

static LLVMTypeRef param_type(void) {
    return LLVMArrayType2(LLVMInt64Type(), sizeof(rh_grid_param) / sizeof(uint64_t));
}

static void copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex place) {
    const list attributes = ir_attributes(from, place);
    EACH (LLVMAttributeRef, attribute, &attributes)
        LLVMAddAttributeAtIndex(to, place, attribute);
}

// A function's type is fixed, so its body moves to a new one.
static LLVMValueRef with_one_more_param(LLVMValueRef old) {
    const unsigned count = LLVMCountParams(old);
    LLVMTypeRef *types = NEW(LLVMTypeRef, count + 1);
    LLVMGetParamTypes(LLVMGlobalGetValueType(old), types);
    types[count] = ir_pointer_type();
    LLVMValueRef made = LLVMAddFunction(LLVMGetGlobalParent(old), "",
                                        LLVMFunctionType(LLVMVoidType(), types, count + 1, false));
    LLVMSetFunctionCallConv(made, LLVMGetFunctionCallConv(old));
    copy_attributes(made, old, WHOLE_FUNCTION);
    for (unsigned i = 0; i < count; i++) {
        copy_attributes(made, old, i + 1);
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(made, i));
    }
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old)) != NULL;) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(made, block);
    }
    LLVMReplaceAllUsesWith(old, made);
    LLVMDeleteFunction(old);
    return made;
}

static LLVMValueRef add_param(kernel *entry) {
    LLVMValueRef function = entry->function = with_one_more_param(entry->function);
    const unsigned place = LLVMCountParams(function);
    ir_set_name(function, entry->info.ptx_name);
    ir_remove_attribute(function, "memory");
    LLVMAddAttributeAtIndex(
        function, place,
        LLVMCreateTypeAttribute(LLVMGetGlobalContext(), ir_attribute_kind("byval"), param_type()));
    ir_add_attribute(function, place, "align", _Alignof(rh_grid_param));
    ir_add_attribute(function, place, "readonly", 0);
    return LLVMGetLastParam(function);
}

// A function that is not inlined cannot see its kernel's parameters. Each thread writes the same
// bytes to this copy before it reads them, so no barrier is needed.
static LLVMValueRef share(LLVMModuleRef module, const map *params) {
    LLVMValueRef copy =
        LLVMAddGlobalInAddressSpace(module, param_type(), "__rh_grid_copy", SPACE_SHARED);
    LLVMSetInitializer(copy, LLVMGetUndef(param_type()));
    ir_make_internal(copy);
    EACH (LLVMValueRef, param, &params->values) {
        ir_build_at_entry(LLVMGetParamParent(param));
        LLVMBuildStore(builder, LLVMBuildLoad2(builder, param_type(), param, ""), copy);
    }
    return LLVMConstAddrSpaceCast(copy, ir_pointer_type());
}

bool grid_param_add(const program *self) {
    map params = {0};
    LLVMValueRef shared = NULL;
    EACH (kernel *, each, &self->kernels) {
        if (each->info.flags & RH_KERNEL_USES_GRID) {
            LLVMValueRef param = add_param(each);
            map_put(&params, each->function, param);
        }
    }
    const list questions = ir_calls(self->module, "__rh_grid_param");
    EACH (LLVMValueRef, question, &questions) {
        LLVMValueRef param = map_get(&params, ir_function_of(question));
        if (param == NULL && shared == NULL)
            shared = share(self->module, &params);
        ir_replace(question, param != NULL ? param : shared);
    }
    return params.keys.count > 0;
}
