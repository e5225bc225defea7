#include "lower/ptx_hints.h"

#include "lower/order.h"

// Half of what a thread's registers hold.
#define MAX_PROMOTED_BYTES 512
// In instructions. Past that, the copies of a loop's body take more registers than they save.
#define MAX_UNROLLED_SIZE 2000
#define MATHS_CALL_SIZE 40
// A loop that is longer hides a load's wait by itself. The count is nvcc's.
#define MAX_STRIDING_SIZE 40
#define STRIDING_COPIES 4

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

// The comparison that ends each round, or NULL.
static LLVMValueRef test_of(const block_order *order, const ordered_block *header) {
    LLVMValueRef branch = order_back_edge(order, header->position);
    return LLVMIsABranchInst(branch) && LLVMIsConditional(branch)
               ? LLVMIsAICmpInst(LLVMGetCondition(branch))
               : NULL;
}

static bool has_constant_bound(const block_order *order, const ordered_block *header) {
    LLVMValueRef test = test_of(order, header);
    return test != NULL && LLVMIsAConstant(LLVMGetOperand(test, 1));
}

static unsigned longest_side(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) != LLVMArrayTypeKind
               ? 1
               : (unsigned)rh_max(LLVMGetArrayLength2(type),
                                  longest_side(LLVMGetElementType(type)));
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
    const unsigned copies = longest_side(LLVMGetAllocatedType(array));
    list loops = {0};
    EACH (LLVMValueRef, source, &sources.keys) {
        const ordered_block *header = LLVMIsAPHINode(source) ? order_place(order, source) : NULL;
        if (header == NULL || order_has_unroll_pragma(order, header->position))
            continue;
        if (!has_constant_bound(order, header) ||
            copies * loop_size(order, header) > MAX_UNROLLED_SIZE)
            return;
        list_add(&loops, (void *)header);
    }
    // A loop with no more rounds than that goes altogether.
    EACH (const ordered_block *, header, &loops)
        order_unroll(order, header->position, copies);
}

static bool may_fit_registers(LLVMValueRef local) {
    LLVMTypeRef type = LLVMGetAllocatedType(local);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
           ir_size(LLVMGetGlobalParent(ir_function_of(local)), type) <= MAX_PROMOTED_BYTES;
}

static void unroll_for_arrays(LLVMValueRef function, const block_order *order) {
    const list instructions = ir_instructions(function);
    EACH_IN_BLOCK (each, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(each) && may_fit_registers(each))
            unroll_for(each, order, &instructions);
}

// Whether a loop ends on a counter that cannot wrap, and whose step is no constant.
static bool strides(const block_order *order, const ordered_block *loop) {
    LLVMValueRef test = test_of(order, loop);
    if (test == NULL)
        return false;
    LLVMValueRef next = LLVMGetOperand(test, 0);
    if (LLVMGetInstructionOpcode(next) != LLVMAdd || !(LLVMGetNSW(next) || LLVMGetNUW(next)))
        return false;
    LLVMValueRef step =
        LLVMGetOperand(next, order_is_before(order, LLVMGetOperand(next, 1), loop->position));
    return !LLVMIsAConstant(step) && order_is_before(order, step, loop->position);
}

// Where only loads come between them, the loads of several rounds can be under way at once.
static bool only_loads(LLVMBasicBlockRef block) {
    bool loads = false;
    EACH_IN_BLOCK (each, block) {
        if (ir_address_of(each) != NULL ? !LLVMIsALoadInst(each) || ir_is_watched(each)
                                        : LLVMIsACallInst(each) && !ir_touches_no_memory(each))
            return false;
        loads |= LLVMIsALoadInst(each) != NULL;
    }
    return loads;
}

// LLVM leaves such a loop alone, since it takes a division to count the rounds.
static void unroll_striding_loops(const block_order *order) {
    EACH (const ordered_block *, loop, &order->blocks.values)
        if (loop->loop_end == loop->position && strides(order, loop) && only_loads(loop->block) &&
            loop_size(order, loop) <= MAX_STRIDING_SIZE &&
            !order_has_unroll_pragma(order, loop->position))
            order_unroll(order, loop->position, STRIDING_COPIES);
}

void ptx_hints_give(const program *self, LLVMTargetMachineRef machine) {
    EACH (const kernel *, each, &self->kernels) {
        mark_parameters_global(each->function);
        const block_order order = order_blocks(each->function);
        unroll_for_arrays(each->function, &order);
        unroll_striding_loops(&order);
    }
    target_run_passes(machine, self->module, "function(infer-address-spaces)");
}
