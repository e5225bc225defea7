// Finds the loops in which a thread may wait for another.
#include "lower/vector/waits.h"

#include "lower/vector/flatten.h"

// NULL outside any loop.
static const ordered_block *loop_of(const block_order *order, LLVMValueRef instruction) {
    const ordered_block *place = order_place(order, instruction);
    return place == NULL || place->loop == NO_LOOP ? NULL : order_at(order, place->loop);
}

// A swap that expects what it last saw only retries; one that expects the same each time waits for
// it.
static bool may_watch_others(const block_order *order, LLVMValueRef instruction) {
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return order_is_before(order, LLVMGetOperand(instruction, 1),
                               loop_of(order, instruction)->position);
    if (ir_address_of(instruction) != NULL)
        return ir_is_watched(instruction) && !LLVMIsAStoreInst(instruction);
    return text_among(ir_callee_name(instruction), GROUP_CALLS);
}

// It may look at another block's flag or lock. Taking a number from a counter never waits.
static bool may_look_outside(LLVMValueRef instruction) {
    if (ir_address_of(instruction) == NULL || flatten_is_shared(ir_address_of(instruction)))
        return false;
    return !LLVMIsAAtomicRMWInst(instruction) || LLVMIsNull(LLVMGetOperand(instruction, 1)) ||
           (LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpAdd &&
            LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpSub &&
            LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpFAdd &&
            LLVMGetAtomicRMWBinOp(instruction) != LLVMAtomicRMWBinOpUIncWrap);
}

// Each is NULL for an instruction that does no such thing.
static LLVMValueRef address_written(LLVMValueRef instruction) {
    if (text_among(ir_callee_name(instruction), "llvm.memcpy.* llvm.memmove.* llvm.memset.*"))
        return LLVMGetOperand(instruction, 0);
    return LLVMIsALoadInst(instruction) ? NULL : ir_address_of(instruction);
}

static LLVMValueRef address_read(LLVMValueRef instruction) {
    if (text_among(ir_callee_name(instruction), "llvm.memcpy.* llvm.memmove.*"))
        return LLVMGetOperand(instruction, 1);
    return LLVMIsAStoreInst(instruction) ? NULL : ir_address_of(instruction);
}

static bool has_known_base(LLVMValueRef address) {
    return ir_is_local(address) || flatten_is_shared(address) || flatten_is_global(address) ||
           flatten_is_input(address);
}

// A thread that passes a value on through memory reads it back by way of the same parameter.
static bool may_meet(LLVMValueRef a, LLVMValueRef b) {
    return ir_base_of(a) == ir_base_of(b) || (flatten_is_shared(a) && flatten_is_shared(b)) ||
           !has_known_base(a) || !has_known_base(b);
}

// Such as the other threads of a block, for which one looks.
static void add_readers(const block_order *order, LLVMValueRef write, map *affected) {
    const size_t outermost = order_outermost(order, loop_of(order, write)->position);
    const list around = order_loop_instructions(order, order_at(order, outermost));
    EACH (LLVMValueRef, read, &around)
        if (address_read(read) != NULL && may_meet(address_read(read), address_written(write)))
            map_add(affected, read);
}

// Starts from the reads in `affected`. Values always go on through local memory.
static bool any_steers_loop(const block_order *order, map affected, bool through_any_memory) {
    EACH (LLVMValueRef, value, &affected.keys) {
        if (loop_of(order, value) == NULL)
            continue;
        if (LLVMIsATerminatorInst(value))
            return true;
        // What an atomic has read does not go on to the memory that it came from.
        LLVMValueRef written = map_get(&affected, value) != NULL ? address_written(value) : NULL;
        if (written != NULL && (ir_is_local(written) || through_any_memory))
            add_readers(order, value, &affected);
        const list users = ir_users(value);
        EACH (LLVMValueRef, user, &users)
            map_add(&affected, user);
    }
    return false;
}

static bool steers_loop(const block_order *order, LLVMValueRef look) {
    map looks = {0};
    map_put(&looks, look, NULL);
    return any_steers_loop(order, looks, may_look_outside(look));
}

// A fence makes a plain load of one place read it anew. In a loop that writes nothing, it can have
// no other purpose. A block's fence also stands beside each barrier, so it takes both signs.
static bool refreshes_flag(const block_order *order, const ordered_block *header,
                           LLVMValueRef fence) {
    const list around = order_loop_instructions(order, header);
    bool writes = false;
    bool meets = false;
    bool rereads = false;
    EACH (LLVMValueRef, each, &around) {
        writes |= address_written(each) != NULL;
        meets |= text_starts(ir_callee_name(each), "__rh_");
    }
    if (LLVMIsAtomicSingleThread(fence) && (writes || meets))
        return false;
    EACH (LLVMValueRef, each, &around)
        rereads = rereads || (LLVMIsALoadInst(each) && !flatten_is_input(ir_address_of(each)) &&
                              order_is_before(order, ir_address_of(each), header->position) &&
                              steers_loop(order, each));
    return rereads || (!writes && !LLVMIsAtomicSingleThread(fence));
}

bool waits_on(const block_order *order, LLVMValueRef instruction) {
    const ordered_block *header = loop_of(order, instruction);
    if (header == NULL)
        return false;
    if (LLVMIsAFenceInst(instruction))
        return refreshes_flag(order, header, instruction);
    return text_equals(ir_callee_name(instruction), "__rh_sleep") ||
           (may_watch_others(order, instruction) && steers_loop(order, instruction));
}

bool waits_are_impossible(LLVMValueRef flat) {
    const block_order order = order_blocks(flat);
    map looks = {0};
    const list instructions = ir_instructions(flat);
    EACH (LLVMValueRef, each, &instructions) {
        LLVMValueRef address = address_read(each);
        if (address != NULL && !ir_is_local(address) && !flatten_is_shared(address) &&
            !flatten_is_input(address))
            map_put(&looks, each, LLVMIsACallInst(each) ? each : NULL);
    }
    return !any_steers_loop(&order, looks, true);
}
