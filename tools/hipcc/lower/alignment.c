#include "lower/alignment.h"

static void add_sources(LLVMValueRef base, map *pointers) {
    if (LLVMIsAPHINode(base) || LLVMIsASelectInst(base)) {
        for (unsigned i = LLVMIsASelectInst(base) != NULL; i < ir_operand_count(base); i++)
            map_add(pointers, LLVMGetOperand(base, i));
    } else if (LLVMIsAArgument(base)) {
        LLVMValueRef function = LLVMGetParamParent(base);
        const list calls = ir_calls(LLVMGetGlobalParent(function), ir_name(function));
        const unsigned index = ir_parameter_index(base);
        EACH (LLVMValueRef, call, &calls)
            if (index < LLVMGetNumArgOperands(call))
                map_add(pointers, LLVMGetOperand(call, index));
    }
}

// The alignment that an instruction assumes of one operand, or 0.
static uint64_t assumed_by(LLVMValueRef instruction, unsigned operand) {
    if (LLVMIsAMemIntrinsic(instruction))
        return ir_argument_alignment(instruction, operand);
    return LLVMGetOperand(instruction, operand) == ir_address_of(instruction)
               ? LLVMGetAlignment(instruction)
               : 0;
}

static void align_to(const list *instructions, unsigned alignment) {
    map pointers = {0};
    EACH (LLVMValueRef, instruction, instructions)
        for (unsigned i = 0; i < rh_min(ir_operand_count(instruction), 2); i++)
            if (assumed_by(instruction, i) >= alignment)
                map_add(&pointers, LLVMGetOperand(instruction, i));
    EACH (LLVMValueRef, pointer, &pointers.keys) {
        LLVMValueRef base = ir_base_of(pointer);
        if (base != pointer)
            map_add(&pointers, base);
        else if (!LLVMIsAAllocaInst(base) && !LLVMIsAGlobalVariable(base))
            add_sources(base, &pointers);
        else if (LLVMGetAlignment(base) != 0 && LLVMGetAlignment(base) < alignment)
            LLVMSetAlignment(base, alignment);
    }
}

void alignment_follow_accesses(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    for (unsigned alignment = 2; alignment <= WIDEST_ACCESS_BYTES; alignment *= 2)
        align_to(&instructions, alignment);
}

// If the pointer's base is as well aligned as any access needs.
static unsigned alignment_of_offset(LLVMModuleRef module, LLVMValueRef pointer) {
    uint64_t bits = WIDEST_ACCESS_BYTES;
    for (; pointer != ir_base_of(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        for (unsigned i = 1; i < ir_operand_count(pointer); i++) {
            const index_step step = ir_index_step_in(module, pointer, i);
            LLVMValueRef index = LLVMGetOperand(pointer, i);
            bits |= step.offset |
                    step.scale * (LLVMIsAConstantInt(index) ? LLVMConstIntGetZExtValue(index) : 1);
        }
    }
    return 1U << rh_lowest_bit(bits);
}

void alignment_infer_in_dynamic_bytes(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, access, &instructions) {
        LLVMValueRef address = ir_address_of(access);
        LLVMValueRef base = address != NULL ? ir_base_of(address) : NULL;
        if (LLVMIsAGlobalVariable(base) && LLVMIsDeclaration(base) &&
            ir_space(base) == SPACE_SHARED && LLVMGetAlignment(base) == 1)
            LLVMSetAlignment(access, (unsigned)rh_max(LLVMGetAlignment(access),
                                                      alignment_of_offset(module, address)));
    }
}
