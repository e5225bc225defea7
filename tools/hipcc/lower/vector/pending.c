// Leaves atomic additions to global memory for later, where no thread can tell.
//
// When many blocks add to the same totals, the cores would spend their time passing those cache
// lines around. So each worker keeps sums of its own, and makes them before any access that might
// see one.
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

// Each costs a test of its addresses, and this many cost as much as a locked addition.
#define MAX_WITNESSES 8

// NULL unless the instruction is an unread, unordered addition of a type that can wait.
static const char *sum_field(LLVMValueRef instruction) {
    if (!LLVMIsAAtomicRMWInst(instruction) || LLVMGetFirstUse(instruction) != NULL ||
        LLVMGetOrdering(instruction) != LLVMAtomicOrderingMonotonic ||
        (LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpAdd &&
         LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpFAdd))
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return type == LLVMInt32Type()    ? "u32"
           : type == LLVMInt64Type()  ? "u64"
           : type == LLVMFloatType()  ? "f32"
           : type == LLVMDoubleType() ? "f64"
                                      : NULL;
}

static bool may_be_global(LLVMValueRef address) {
    return address != NULL && !flatten_is_shared(address) && !flatten_is_input(address) &&
           !ir_is_local(address);
}

// It may tell another thread, or the host, that the additions before it have been made; or it reads
// memory that no test here covers.
static bool publishes(LLVMValueRef instruction) {
    if (ir_address_of(instruction) != NULL)
        return may_be_global(ir_address_of(instruction)) && ir_is_watched(instruction) &&
               sum_field(instruction) == NULL;
    if (LLVMIsAFenceInst(instruction))
        return !LLVMIsAtomicSingleThread(instruction);
    const char *name = ir_callee_name(instruction);
    return LLVMIsACallInst(instruction) && !ir_touches_no_memory(instruction) &&
           !text_among(name, STOP_CALLS " __rh_permute* __rh_vote __rh_peers __rh_warp_sync "
                                        "llvm.prefetch.* llvm.lifetime.* llvm.assume");
}

static bool watches(LLVMValueRef instruction) {
    return may_be_global(ir_address_of(instruction)) && ir_is_watched(instruction) &&
           LLVMGetFirstUse(instruction) != NULL;
}

// The first block that may run after this one has begun. A thread that waits at an earlier barrier
// goes on only once the others, which took another way, have come this far.
static size_t first_later(const frontier *threads, size_t position) {
    size_t first = 0;
    while (first < position &&
           !(frontier_first_waiting(threads, first) <= position &&
             ir_block_calls(order_at(threads->order, first)->block, "__rh_barrier")))
        first++;
    return order_outermost(threads->order, first);
}

// There a test might run far more often than the sum.
static bool is_in_other_loop(const block_order *order, const ordered_block *sum, size_t position) {
    const size_t loop = order_at(order, position)->loop;
    return loop != NO_LOOP &&
           (sum->position < loop || sum->position > order_at(order, loop)->loop_end);
}

// False if the sum cannot wait. Otherwise notes the accesses that might see it.
static bool find_witnesses(const frontier *threads, LLVMValueRef sum, map *witnesses) {
    const block_order *order = threads->order;
    const ordered_block *place = order_place(order, sum);
    list found = {0};
    const size_t first = first_later(threads, place->position);
    bool is_later = place->loop != NO_LOOP || first < place->position;
    for (size_t i = first; i < order->blocks.keys.count; i++) {
        EACH_IN_BLOCK (instruction, order_at(order, i)->block) {
            const bool is_witness = is_later && may_be_global(ir_address_of(instruction)) &&
                                    sum_field(instruction) == NULL;
            if ((is_later && publishes(instruction)) ||
                (is_witness && is_in_other_loop(order, place, i)))
                return false;
            if (is_witness)
                list_add(&found, instruction);
            is_later |= instruction == sum;
        }
    }
    if (found.count > MAX_WITNESSES)
        return false;
    EACH (LLVMValueRef, access, &found)
        map_add(witnesses, access);
    return true;
}

pending_plan pending_find(const togetherness *together) {
    const analysis *facts = together->facts;
    pending_plan plan = {0};
    list candidates = {0};
    EACH (LLVMBasicBlockRef, block, &facts->order.blocks.keys) {
        EACH_IN_BLOCK (instruction, block) {
            if (watches(instruction))
                return plan;
            if (sum_field(instruction) != NULL && flatten_is_global(ir_address_of(instruction)))
                list_add(&candidates, instruction);
        }
    }
    EACH (LLVMValueRef, sum, &candidates)
        if (find_witnesses(&facts->flow, sum, &plan.witnesses))
            map_add(&plan.sums, sum);
    return plan;
}

LLVMValueRef pending_add(widener *self, LLVMValueRef atomic, LLVMValueRef *operands) {
    return IR_CALL(text_format("__rh_add_later_%s", sum_field(atomic)), LLVMVoidType(),
                   LLVMGetParam(self->step, STEP_BLOCK),
                   LLVMBuildPointerCast(builder, operands[0], ir_pointer_type(), ""), operands[1]);
}

void pending_settle_before(widener *self, LLVMValueRef access) {
    if (!map_has(&self->pending.witnesses, access))
        return;
    LLVMValueRef block = LLVMGetParam(self->step, STEP_BLOCK);
    LLVMValueRef addresses = LLVMBuildPtrToInt(builder, values_vector(self, ir_address_of(access)),
                                               values_wide_type(self, LLVMInt64Type()), "");
    LLVMValueRef low = values_splat(self, IR_CALL("__rh_sums_low", LLVMInt64Type(), block));
    LLVMValueRef span = values_splat(self, IR_CALL("__rh_sums_span", LLVMInt64Type(), block));
    LLVMValueRef near =
        LLVMBuildICmp(builder, LLVMIntULT, LLVMBuildSub(builder, addresses, low, ""), span, "");
    IR_CALL("__rh_settle_if", LLVMVoidType(), block, values_active_where(self, near));
}
