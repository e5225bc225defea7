// Replaces the addresses of chosen variables with addresses that code computes.
#include "lower/addresses.h"

bool addresses_are_in(const address_plan *plan, LLVMValueRef value) {
    if (LLVMIsAGlobalValue(value) || !LLVMIsAConstant(value))
        return LLVMIsAGlobalValue(value) && map_has(&plan->chosen, value);
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (addresses_are_in(plan, LLVMGetOperand(value, i)))
            return true;
    return false;
}

static LLVMValueRef assemble(LLVMValueRef constant, LLVMValueRef *parts, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMGetPoison(type);
        for (unsigned i = 0; i < count; i++)
            whole = LLVMIsAConstantVector(constant)
                        ? LLVMBuildInsertElement(builder, whole, parts[i], ir_i32(i), "")
                        : LLVMBuildInsertValue(builder, whole, parts[i], i, "");
        return whole;
    }
    return ir_build_like(constant, LLVMGetConstOpcode(constant), parts);
}

static LLVMValueRef build_once(const address_plan *plan, LLVMValueRef constant, map *built) {
    if (!addresses_are_in(plan, constant))
        return constant;
    LLVMValueRef value = map_get(built, constant);
    if (value != NULL)
        return value;
    if (LLVMIsAGlobalValue(constant)) {
        value = LLVMBuildPointerCast(builder, plan->build(plan->context, constant),
                                     LLVMTypeOf(constant), "");
    } else {
        const unsigned count = ir_operand_count(constant);
        LLVMValueRef *parts = NEW(LLVMValueRef, count);
        for (unsigned i = 0; i < count; i++)
            parts[i] = build_once(plan, LLVMGetOperand(constant, i), built);
        value = assemble(constant, parts, count);
    }
    map_put(built, constant, value);
    return value;
}

LLVMValueRef addresses_build(const address_plan *plan, LLVMValueRef constant) {
    return build_once(plan, constant, &(map){0});
}

void addresses_replace_in(const address_plan *plan, LLVMValueRef function) {
    const list instructions = ir_instructions(function);
    map built = {0};
    ir_build_at_entry(function);
    EACH (LLVMValueRef, instruction, &instructions)
        for (unsigned i = 0; i < ir_operand_count(instruction); i++)
            if (addresses_are_in(plan, LLVMGetOperand(instruction, i)))
                LLVMSetOperand(instruction, i,
                               build_once(plan, LLVMGetOperand(instruction, i), &built));
}

void addresses_replace(const address_plan *plan, LLVMModuleRef module) {
    EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            addresses_replace_in(plan, function);
}
