#include "lower/ptx_hints.h"

#include "lower/order.h"

// Half of what a thread's registers hold.
#define MAX_PROMOTED_BYTES 512
// In instructions. Past that, the copies of a loop's body take more registers than they save.
#define MAX_UNROLLED_SIZE 2000
#define MATHS_CALL_SIZE 40

// The code generator knows that too, but by then a store through one has kept shared memory from
// staying in registers, and the other way round.
static void mark_parameters_global(LLVMValueRef kernel) {
    ir_build_at_entry(kernel);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, i);
        if (LLVMTypeOf(parameter) != ir_pointer_type() || ir_attribute(kernel, i + 1, "byval"))
            continue;
        LLVMTypeRef global_pointer = LLVMPointerTypeInContext(LLVMGetGlobalContext(), SPACE_GLOBAL);
        LLVMValueRef global = LLVMBuildAddrSpaceCast(builder, parameter, global_pointer, "");
        LLVMReplaceAllUsesWith(parameter,
                               LLVMBuildAddrSpaceCast(builder, global, ir_pointer_type(), ""));
        LLVMSetOperand(global, 0, parameter);
    }
}

// Adds what an address is computed from, and says whether it is all constants and loops' counters.
static bool trace(const block_order *order, LLVMValueRef address, map *sources) {
    map_add(sources, address);
    for (size_t next = sources->keys.count - 1; next < sources->keys.count; next++) {
        LLVMValueRef value = sources->keys.items[next];
        if (LLVMIsAConstant(value) || LLVMIsAAllocaInst(value))
            continue;
        const bool is_tabled = LLVMIsALoadInst(value) &&
                               LLVMIsAGlobalVariable(ir_base_of(ir_address_of(value))) &&
                               LLVMIsGlobalConstant(ir_base_of(ir_address_of(value)));
        const ordered_block *place = LLVMIsAPHINode(value) ? order_place(order, value) : NULL;
        if (!is_tabled && !(place != NULL && place->loop_end != NO_LOOP) &&
            !LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value) &&
            !LLVMIsAGetElementPtrInst(value))
            return false;
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            map_add(sources, LLVMGetOperand(value, i));
    }
    return true;
}

static uint64_t loop_size(const block_order *order, const ordered_block *header) {
    uint64_t size = 0;
    const list body = order_loop_instructions(order, header);
    EACH (LLVMValueRef, each, &body)
        size += text_starts(ir_callee_name(each), "__rh_") ? MATHS_CALL_SIZE : 1;
    return size;
}

// A local array is in memory, unless every index into it is a constant.
static void unroll_for(LLVMValueRef array, const block_order *order, const list *instructions) {
    map sources = {0};
    EACH (LLVMValueRef, each, instructions) {
        LLVMValueRef address = ir_address_of(each);
        if (address != NULL && ir_base_of(address) == array && !map_has(&sources, address) &&
            !trace(order, address, &sources))
            return;
    }
    list loops = {0};
    EACH (LLVMValueRef, source, &sources.keys) {
        if (!LLVMIsAPHINode(source))
            continue;
        const ordered_block *header = order_place(order, source);
        const uint64_t rounds = LLVMGetArrayLength2(LLVMGetAllocatedType(array)); // At a guess.
        if (order_has_unroll_pragma(order, header->position))
            continue;
        if (rounds * loop_size(order, header) > MAX_UNROLLED_SIZE)
            return;
        list_add(&loops, (void *)header);
    }
    EACH (const ordered_block *, header, &loops)
        order_advise(order, header->position, "llvm.loop.unroll.full");
}

static bool may_fit_registers(LLVMValueRef local) {
    LLVMTypeRef type = LLVMGetAllocatedType(local);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
           ir_size(LLVMGetGlobalParent(ir_function_of(local)), type) <= MAX_PROMOTED_BYTES;
}

static void unroll_for_arrays(LLVMValueRef function) {
    const block_order order = order_blocks(function);
    const list instructions = ir_instructions(function);
    EACH_IN_BLOCK (each, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(each) && may_fit_registers(each))
            unroll_for(each, &order, &instructions);
}

void ptx_hints_give(const program *self, LLVMTargetMachineRef machine) {
    EACH (const kernel *, each, &self->kernels) {
        mark_parameters_global(each->function);
        unroll_for_arrays(each->function);
    }
    target_run_passes(machine, self->module, "function(infer-address-spaces)");
}
