// Short ways to say what LLVM's C API makes long.
#include "lower/ir.h"

#include <string.h>

LLVMBuilderRef builder;

static void add_instructions(LLVMValueRef function, list *found) {
    EACH_BLOCK (block, function)
        EACH_IN_BLOCK (instruction, block)
            list_add(found, instruction);
}

list ir_instructions(LLVMValueRef function) {
    list found = {0};
    add_instructions(function, &found);
    return found;
}

list ir_module_instructions(LLVMModuleRef module) {
    list found = {0};
    EACH_FUNCTION (function, module)
        add_instructions(function, &found);
    return found;
}

list ir_users(LLVMValueRef value) {
    map found = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use != NULL; use = LLVMGetNextUse(use))
        map_add(&found, LLVMGetUser(use));
    return found.keys;
}

list ir_calls(LLVMModuleRef module, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    const list users = function == NULL ? (list){0} : ir_users(function);
    list calls = {0};
    EACH (LLVMValueRef, user, &users)
        if (LLVMIsACallInst(user) && LLVMGetCalledValue(user) == function)
            list_add(&calls, user);
    return calls;
}

const char *ir_name(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

// From the C++ library.
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *ir_plain_name(const char *mangled) {
    const char *plain =
        text_starts(mangled, "_Z") ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    return plain != NULL ? plain : mangled;
}

void ir_set_name(LLVMValueRef value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

unsigned ir_operand_count(LLVMValueRef value) {
    return (unsigned)LLVMGetNumOperands(value);
}

LLVMValueRef ir_function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

unsigned ir_parameter_index(LLVMValueRef parameter) {
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return index;
}

LLVMValueRef ir_after_phis(LLVMValueRef instruction) {
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

const char *ir_callee_name(LLVMValueRef instruction) {
    const bool direct =
        LLVMIsACallInst(instruction) && LLVMIsAFunction(LLVMGetCalledValue(instruction));
    return direct ? ir_name(LLVMGetCalledValue(instruction)) : "";
}

bool ir_block_calls(LLVMBasicBlockRef block, const char *names) {
    EACH_IN_BLOCK (instruction, block)
        if (text_among(ir_callee_name(instruction), names))
            return true;
    return false;
}

unsigned ir_space(LLVMValueRef pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

LLVMValueRef ir_base_of(LLVMValueRef pointer) {
    for (;;) {
        const LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer)
                                                               : LLVMGetInstructionOpcode(pointer);
        if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast)
            return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
}

bool ir_is_local(LLVMValueRef address) {
    return LLVMIsAAllocaInst(ir_base_of(address)) != NULL;
}

bool ir_is_constant_offset(LLVMValueRef address) {
    return LLVMIsAGetElementPtrInst(address) && ir_operand_count(address) == 2 &&
           LLVMGetGEPSourceElementType(address) == LLVMInt8Type() &&
           LLVMIsAConstantInt(LLVMGetOperand(address, 1));
}

index_step ir_index_step(LLVMValueRef gep, unsigned index) {
    return ir_index_step_in(LLVMGetGlobalParent(ir_function_of(gep)), gep, index);
}

index_step ir_index_step_in(LLVMModuleRef module, LLVMValueRef gep, unsigned index) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 2; i <= index; i++) {
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
            type = LLVMGetElementType(type);
            continue;
        }
        const unsigned field = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(gep, i));
        if (i == index)
            return (index_step){
                .offset = LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type, field)};
        type = LLVMStructGetTypeAtIndex(type, field);
    }
    return (index_step){.scale = ir_size(module, type)};
}

LLVMValueRef ir_address_of(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instruction, 0);
    case LLVMStore:
        return LLVMGetOperand(instruction, 1);
    default:
        return NULL;
    }
}

uint64_t ir_access_size(LLVMValueRef access) {
    LLVMValueRef value =
        LLVMIsALoadInst(access) ? access : LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 0 : 1);
    LLVMModuleRef module = LLVMGetGlobalParent(ir_function_of(access));
    return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module), LLVMTypeOf(value));
}

uint64_t ir_argument_alignment(LLVMValueRef call, unsigned index) {
    LLVMAttributeRef known =
        LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("align"));
    return known != NULL ? LLVMGetEnumAttributeValue(known) : 1;
}

bool ir_is_division(LLVMOpcode opcode) {
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool ir_is_sum(LLVMValueRef value) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
}

bool ir_extends_sign(LLVMValueRef value) {
    return LLVMIsASExtInst(value) || (LLVMIsAZExtInst(value) && LLVMGetNNeg(value));
}

bool ir_wants_less(LLVMIntPredicate predicate) {
    return predicate == LLVMIntULT || predicate == LLVMIntULE || predicate == LLVMIntSLT ||
           predicate == LLVMIntSLE;
}

bool ir_is_volatile(LLVMValueRef instruction) {
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           LLVMGetVolatile(instruction) && !ir_is_local(ir_address_of(instruction));
}

bool ir_is_atomic(LLVMValueRef access) {
    return LLVMIsAAtomicCmpXchgInst(access) ||
           LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
}

bool ir_is_watched(LLVMValueRef access) {
    return ir_is_atomic(access) || ir_is_volatile(access);
}

bool ir_touches_no_memory(LLVMValueRef call) {
    const unsigned kind = ir_attribute_kind("memory");
    LLVMAttributeRef effects = LLVMGetCallSiteEnumAttribute(call, WHOLE_FUNCTION, kind);
    if (effects == NULL && *ir_callee_name(call) != '\0')
        effects = LLVMGetEnumAttributeAtIndex(LLVMGetCalledValue(call), WHOLE_FUNCTION, kind);
    return effects != NULL && LLVMGetEnumAttributeValue(effects) == 0;
}

uint64_t ir_size(LLVMModuleRef module, LLVMTypeRef type) {
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

bool ir_is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef ir_pointer_type(void) {
    return LLVMPointerTypeInContext(LLVMGetGlobalContext(), SPACE_GENERIC);
}

LLVMValueRef ir_i32(uint64_t value) {
    return LLVMConstInt(LLVMInt32Type(), value, false);
}

LLVMValueRef ir_i64(uint64_t value) {
    return LLVMConstInt(LLVMInt64Type(), value, false);
}

LLVMValueRef ir_constant(LLVMModuleRef module, LLVMValueRef value) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), "constant");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

LLVMValueRef ir_array(LLVMModuleRef module, const list *items) {
    if (items->count == 0)
        return LLVMConstNull(ir_pointer_type());
    return ir_constant(module, LLVMConstArray2(LLVMTypeOf(items->items[0]),
                                               (LLVMValueRef *)items->items, items->count));
}

static unsigned count_until_null(const LLVMValueRef *values) {
    unsigned count = 0;
    while (values[count] != NULL)
        count++;
    return count;
}

LLVMValueRef ir_record(LLVMValueRef *fields) {
    return LLVMConstStruct(fields, count_until_null(fields), false);
}

LLVMValueRef ir_shared_symbol(LLVMModuleRef module, const char *name) {
    LLVMValueRef symbol = LLVMGetNamedGlobal(module, name);
    if (symbol == NULL) {
        symbol = LLVMAddGlobal(module, LLVMInt8Type(), name);
        LLVMSetVisibility(symbol, LLVMHiddenVisibility);
    }
    return symbol;
}

void ir_define_shared_symbol(LLVMModuleRef module, const char *name, LLVMValueRef value) {
    LLVMValueRef symbol = ir_constant(module, value);
    LLVMSetLinkage(symbol, LLVMExternalLinkage);
    LLVMSetVisibility(symbol, LLVMHiddenVisibility);
    ir_set_name(symbol, name);
}

void ir_make_internal(LLVMValueRef global) {
    if (LLVMGetLinkage(global) != LLVMPrivateLinkage)
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

unsigned ir_attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex place, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, place, ir_attribute_kind(name));
}

list ir_attributes(LLVMValueRef function, LLVMAttributeIndex place) {
    const unsigned count = LLVMGetAttributeCountAtIndex(function, place);
    const list found = {NEW(void *, count + 1), count, count + 1};
    LLVMGetAttributesAtIndex(function, place, (LLVMAttributeRef *)found.items);
    return found;
}

void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex place, const char *name,
                      uint64_t value) {
    LLVMAddAttributeAtIndex(
        function, place,
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), ir_attribute_kind(name), value));
}

void ir_remove_attribute(LLVMValueRef function, const char *name) {
    if (ir_attribute_kind(name) != 0)
        LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, ir_attribute_kind(name));
    else
        LLVMRemoveStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
}

void ir_force_inline(LLVMValueRef function) {
    ir_remove_attribute(function, "optnone");
    ir_remove_attribute(function, "noinline");
    ir_add_attribute(function, WHOLE_FUNCTION, "alwaysinline", 0);
}

void ir_build_before(LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMMetadataRef line = LLVMInstructionGetDebugLoc(instruction);
    // In a function that has lines, a call that may be inlined must have one.
    LLVMMetadataRef scope = LLVMGetSubprogram(ir_function_of(instruction));
    if (line == NULL && scope != NULL)
        line = LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), 0, 0, scope, NULL);
    LLVMSetCurrentDebugLocation2(builder, line);
}

void ir_build_at_entry(LLVMValueRef function) {
    // The inliner keeps only the leading allocas out of the caller's loops.
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    ir_build_before(first);
}

LLVMBasicBlockRef ir_new_block(LLVMValueRef function) {
    return LLVMAppendBasicBlock(function, "");
}

void ir_begin(LLVMValueRef function) {
    LLVMPositionBuilderAtEnd(builder, ir_new_block(function));
    LLVMSetCurrentDebugLocation2(builder, NULL);
}

static LLVMValueRef function_being_built(void) {
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
}

static LLVMTypeRef signature_of(LLVMTypeRef result, LLVMValueRef *arguments) {
    const unsigned count = count_until_null(arguments);
    LLVMTypeRef *types = NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result, types, count, false);
}

LLVMValueRef ir_call(const char *name, LLVMTypeRef result, LLVMValueRef *arguments) {
    LLVMTypeRef type = signature_of(result, arguments);
    LLVMModuleRef module = LLVMGetGlobalParent(function_being_built());
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function == NULL)
        function = LLVMAddFunction(module, name, type);
    return LLVMBuildCall2(builder, type, function, arguments, count_until_null(arguments), "");
}

static LLVMValueRef call_by_id(unsigned id, LLVMTypeRef *overloads, LLVMValueRef *arguments) {
    size_t count = 0;
    while (overloads[count] != NULL)
        count++;
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(function_being_built()),
                                                        id, overloads, count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                          count_until_null(arguments), "");
}

LLVMValueRef ir_intrinsic(const char *name, LLVMTypeRef *overloads, LLVMValueRef *arguments) {
    return call_by_id(LLVMLookupIntrinsicID(name, strlen(name)), overloads, arguments);
}

LLVMValueRef ir_intrinsic_like(LLVMValueRef model, LLVMValueRef *arguments) {
    return call_by_id(LLVMGetIntrinsicID(LLVMGetCalledValue(model)),
                      (LLVMTypeRef[]){LLVMTypeOf(arguments[0]), NULL}, arguments);
}

LLVMValueRef ir_offset(LLVMValueRef pointer, uint64_t bytes) {
    return LLVMBuildGEP2(builder, LLVMInt8Type(), pointer, (LLVMValueRef[]){ir_i64(bytes)}, 1, "");
}

LLVMValueRef ir_local(LLVMTypeRef type) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function_being_built());
    LLVMBuilderRef aside = LLVMCreateBuilder();
    LLVMPositionBuilder(aside, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef local = LLVMBuildAlloca(aside, type, "");
    LLVMDisposeBuilder(aside);
    return local;
}

LLVMValueRef ir_build_like(LLVMValueRef model, LLVMOpcode opcode, LLVMValueRef *operands) {
    const unsigned count = ir_operand_count(model);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(model), operands[0], operands + 1,
                             count - 1, "");
    return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(model), "")
                      : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

LLVMValueRef ir_assembly(const char *text, const char *constraints, LLVMValueRef *operands) {
    LLVMTypeRef signature = signature_of(LLVMTypeOf(operands[0]), operands);
    LLVMValueRef code =
        LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints), false,
                         false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, signature, code, operands, count_until_null(operands), "");
}

LLVMValueRef ir_hide(LLVMValueRef value, const char *constraints) {
    return ir_assembly("", constraints, (LLVMValueRef[]){value, NULL});
}

void ir_expect(LLVMValueRef branch) {
    LLVMValueRef weights[] = {LLVMMDString(IR_TEXT("branch_weights")), ir_i32(1000), ir_i32(1)};
    LLVMSetMetadata(branch, LLVMGetMDKindID(IR_TEXT("prof")),
                    LLVMMDNode(weights, RH_COUNT(weights)));
}

void ir_keep_accesses_apart(LLVMValueRef call) {
    ir_build_before(call);
    LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
    ir_build_before(LLVMGetNextInstruction(call));
    LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

void ir_replace(LLVMValueRef old, LLVMValueRef value) {
    LLVMReplaceAllUsesWith(old, value);
    LLVMInstructionEraseFromParent(old);
}

void ir_redirect(LLVMValueRef function, const char *name) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMValueRef other = LLVMGetNamedFunction(module, name);
    if (other == NULL)
        other = LLVMAddFunction(module, name, LLVMGlobalGetValueType(function));
    LLVMReplaceAllUsesWith(function, other);
}
