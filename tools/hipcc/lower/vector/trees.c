// Lets the warps of a sized form share the steps of their reductions.
#include "lower/vector/trees.h"

#include "kernel/cpu_code.h"
#include "lower/vector/extents.h"
#include "lower/vector/widen.h"

// Combines the two halves of some lanes, then those of the result, and so on.
typedef struct {
    LLVMValueRef store; // Of what is left.
    const extent *place;
    LLVMValueRef last_step;
    LLVMValueRef leaves; // The vector that it starts from.
    unsigned width;
    unsigned lanes[RH_MAX_WARP_LANES];
} tree;

static bool commutes(LLVMValueRef step) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
    return opcode == LLVMAdd || opcode == LLVMFAdd || opcode == LLVMMul || opcode == LLVMFMul ||
           opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
           text_among(ir_callee_name(step), EXTREMUM_CALLS);
}

static bool is_same_operation(LLVMValueRef a, LLVMValueRef b) {
    return LLVMGetInstructionOpcode(a) == LLVMGetInstructionOpcode(b) &&
           LLVMTypeOf(a) == LLVMTypeOf(b) && text_equals(ir_callee_name(a), ir_callee_name(b));
}

// NULL unless the step combines a vector with a shuffle of it.
static LLVMValueRef shuffle_of(LLVMValueRef step) {
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(step, i);
        if (LLVMIsAShuffleVectorInst(operand) &&
            LLVMGetOperand(operand, 0) == LLVMGetOperand(step, 1 - i))
            return operand;
    }
    return NULL;
}

// Takes in the step that made the leaves.
static bool grow(tree *self) {
    const unsigned count = LLVMGetVectorSize(LLVMTypeOf(self->leaves));
    LLVMValueRef shuffle =
        is_same_operation(self->leaves, self->last_step) ? shuffle_of(self->leaves) : NULL;
    if (shuffle == NULL || 2 * self->width > rh_min(count, RH_MAX_WARP_LANES))
        return false;
    for (unsigned i = 0; i < self->width; i++) {
        self->lanes[self->width + i] = (unsigned)LLVMGetMaskValue(shuffle, self->lanes[i]);
        if (self->lanes[self->width + i] >= count)
            return false;
    }
    self->width *= 2;
    self->leaves = LLVMGetOperand(shuffle, 0);
    return true;
}

// NULL unless the access stores the result of one.
static const tree *tree_of(LLVMValueRef access, const extent *place) {
    LLVMValueRef result = bundles_moved_value(access);
    if (!LLVMIsAExtractElementInst(result) || ir_users(result).count != 1 ||
        !commutes(LLVMGetOperand(result, 0)) || LLVMGetOperand(result, 1) != ir_i64(0) ||
        bundles_element_size(access) == 0)
        return NULL;
    tree *found = NEW(tree, 1);
    *found = (tree){access, place, LLVMGetOperand(result, 0), LLVMGetOperand(result, 0), 1, {0}};
    while (grow(found)) {
    }
    return found->width > 1 ? found : NULL;
}

static bool follows(const tree *next, const tree *last) {
    return next->place->root == last->place->root && next->place->start == last->place->end &&
           next->width == last->width && is_same_operation(next->last_step, last->last_step);
}

// One step of all the trees in `a` and `b`, which have `width` elements each. `b` may be NULL.
static LLVMValueRef build_step(LLVMValueRef model, LLVMValueRef a, LLVMValueRef b, unsigned width) {
    const unsigned count = LLVMGetVectorSize(LLVMTypeOf(a)) / (b != NULL ? 1 : 2);
    LLVMValueRef halves[3] = {0};
    for (unsigned half = 0; half < 2; half++) {
        unsigned places[RH_MAX_WARP_LANES];
        for (unsigned i = 0; i < count; i++)
            places[i] = i / (width / 2) * width + half * (width / 2) + i % (width / 2);
        halves[half] = values_pick(a, b, places, count);
    }
    return LLVMIsACallInst(model) ? ir_intrinsic_like(model, halves)
                                  : ir_build_like(model, LLVMGetInstructionOpcode(model), halves);
}

// There are at most as many trees as each has lanes, so they end up in one vector.
static LLVMValueRef build_results(const list *trees) {
    const tree *first = trees->items[0];
    size_t count = trees->count;
    LLVMValueRef *vectors = NEW(LLVMValueRef, count + 1);
    for (size_t i = 0; i < count; i++) {
        const tree *each = trees->items[i];
        vectors[i] = values_pick(each->leaves, NULL, each->lanes, each->width);
    }
    for (unsigned width = first->width; width > 1; width /= 2, count = rh_divide_up(count, 2)) {
        vectors[count] = count > 1 ? LLVMConstNull(LLVMTypeOf(vectors[0])) : NULL;
        for (size_t i = 0; i < count; i += 2)
            vectors[i / 2] = build_step(first->last_step, vectors[i], vectors[i + 1], width);
    }
    return values_shuffle(vectors[0], NULL, (unsigned)trees->count, 0, 1);
}

static void pack(const list *trees) {
    if (trees->count < 2)
        return;
    const tree *first = trees->items[0];
    ir_build_before(((const tree *)trees->items[trees->count - 1])->store);
    LLVMSetAlignment(LLVMBuildStore(builder, build_results(trees), ir_address_of(first->store)), 1);
    EACH (const tree *, each, trees)
        LLVMInstructionEraseFromParent(each->store);
}

// The stores move down to the last one, so no other access may come between them.
void trees_pack(LLVMValueRef shared) {
    const map accesses = extents_find(shared);
    EACH_BLOCK (block, LLVMGetParamParent(shared)) {
        list run = {0};
        EACH_IN_BLOCK (access, block) {
            if (!map_has(&accesses, access))
                continue;
            const tree *found = tree_of(access, map_get(&accesses, access));
            if (run.count > 0 && (found == NULL || run.count == found->width ||
                                  !follows(found, run.items[run.count - 1]))) {
                pack(&run);
                run = (list){0};
            }
            if (found != NULL)
                list_add(&run, found);
        }
        pack(&run);
    }
}
