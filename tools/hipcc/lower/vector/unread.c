// Drops the stores to shared memory that nothing reads before the block ends. LLVM could, given
// the end of its lifetime, but gives up after a few.
#include "lower/vector/unread.h"

#include "lower/order.h"
#include "lower/vector/bundles.h"
#include "lower/vector/extents.h"

static bool may_overlap(const extent *a, const extent *b) {
    return a->root != b->root || (a->start < b->end && b->start < a->end);
}

// Where a thread reads one element of a vector that was just stored, it takes it from there.
static void forward(const map *accesses, LLVMValueRef load) {
    const extent *read = map_get(accesses, load);
    LLVMValueRef store = load;
    while (store != NULL && !(LLVMIsAStoreInst(store) && map_has(accesses, store) &&
                              may_overlap(read, map_get(accesses, store))))
        store = LLVMGetPreviousInstruction(store);
    if (store == NULL)
        return;
    const extent *stored = map_get(accesses, store);
    LLVMValueRef vector = LLVMGetOperand(store, 0);
    const int64_t size = (int64_t)bundles_element_size(load);
    if (stored->root != read->root || size == 0 || (read->start - stored->start) % size != 0 ||
        !ir_is_vector(LLVMTypeOf(vector)) ||
        LLVMGetElementType(LLVMTypeOf(vector)) != LLVMTypeOf(load))
        return;
    ir_build_before(load);
    LLVMValueRef place = ir_i64((uint64_t)((read->start - stored->start) / size));
    ir_replace(load, LLVMBuildExtractElement(builder, vector, place, ""));
}

static bool may_be_read(const extent *stored, const list *reads) {
    EACH (const extent *, read, reads)
        if (may_overlap(read, stored))
            return true;
    return false;
}

void unread_drop_stores(LLVMValueRef shared) {
    const block_order order = order_blocks(LLVMGetParamParent(shared));
    if (!order.reducible)
        return;
    map accesses = extents_find(shared);
    EACH (LLVMValueRef, access, &accesses.keys)
        if (LLVMIsALoadInst(access))
            forward(&accesses, access);
    accesses = extents_find(shared);
    list later_reads = {0};
    for (size_t position = order.blocks.keys.count; position-- > 0;) {
        const ordered_block *place = order_at(&order, position);
        for (LLVMValueRef next = LLVMGetLastInstruction(place->block); next != NULL;) {
            LLVMValueRef access = next;
            next = LLVMGetPreviousInstruction(next);
            const extent *bytes = map_get(&accesses, access);
            if (bytes != NULL && LLVMIsALoadInst(access))
                list_add(&later_reads, bytes);
            else if (bytes != NULL && place->loop == NO_LOOP && !may_be_read(bytes, &later_reads))
                LLVMInstructionEraseFromParent(access);
        }
    }
}
