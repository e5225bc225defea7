// Which functions and variables a kernel can come to use.
#include "lower/reach.h"

void reach_add_named(LLVMValueRef constant, map *found) {
    if (LLVMIsAGlobalValue(constant))
        map_add(found, constant);
    else if (LLVMIsAConstant(constant))
        reach_add_operands(constant, found);
}

void reach_add_operands(LLVMValueRef user, map *found) {
    for (unsigned i = 0; i < ir_operand_count(user); i++)
        reach_add_named(LLVMGetOperand(user, i), found);
}

bool reach_address_is_taken(LLVMValueRef function) {
    for (LLVMUseRef use = LLVMGetFirstUse(function); use != NULL; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || use != LLVMGetOperandUse(user, ir_operand_count(user) - 1))
            return true;
    }
    return false;
}

static void add_from_body(LLVMValueRef function, map *found) {
    bool calls_through_pointer = false;
    const list instructions = ir_instructions(function);
    EACH (LLVMValueRef, instruction, &instructions) {
        reach_add_operands(instruction, found);
        calls_through_pointer |= LLVMIsACallInst(instruction) && !*ir_callee_name(instruction) &&
                                 !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
    }
    if (calls_through_pointer)
        EACH_FUNCTION (other, LLVMGetGlobalParent(function))
            if (reach_address_is_taken(other))
                map_add(found, other);
}

const list *reach_direct(LLVMValueRef global) {
    static map known;
    map *found = map_get(&known, global);
    if (found != NULL)
        return &found->keys;
    found = NEW(map, 1);
    map_put(&known, global, found);
    if (LLVMIsAFunction(global))
        add_from_body(global, found);
    else if (!LLVMIsDeclaration(global))
        reach_add_named(LLVMGetOperand(global, 0), found);
    return &found->keys;
}

list reach_all(LLVMValueRef function) {
    map found = {0};
    map_add(&found, function);
    EACH (LLVMValueRef, global, &found.keys)
        EACH (LLVMValueRef, named, reach_direct(global))
            map_add(&found, named);
    return found.keys;
}

bool reach_inline_users(LLVMModuleRef module, bool (*matches)(LLVMValueRef instruction)) {
    map users = {0};
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions)
        if (matches(instruction))
            map_add(&users, ir_function_of(instruction));
    EACH (LLVMValueRef, function, &users.keys) {
        if (LLVMGetLinkage(function) == LLVMExternalLinkage) // A kernel.
            continue;
        ir_force_inline(function);
        const list calls = ir_calls(module, ir_name(function));
        EACH (LLVMValueRef, call, &calls)
            map_add(&users, ir_function_of(call));
    }
    return users.keys.count > 0;
}
