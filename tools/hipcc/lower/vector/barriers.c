// Moves barriers down to the code that needs them.
#include "lower/vector/barriers.h"

#include "lower/vector/flatten.h"
#include "lower/vector/together.h"

typedef struct {
    LLVMValueRef last_barrier; // If nothing that needs it follows in the block.
    bool is_quiet;             // Nothing at all in the block needs a barrier, or is one.
    bool takes;                // The barrier comes down into the block,
    bool passes;               // and goes on, as its own last one does, to those that follow.
} passage;

static bool is_quiet(LLVMValueRef instruction) {
    if (LLVMIsAFenceInst(instruction))
        return LLVMIsAtomicSingleThread(instruction);
    if (LLVMIsALoadInst(instruction))
        return flatten_is_input(ir_address_of(instruction));
    return ir_address_of(instruction) == NULL && !LLVMIsACallInst(instruction);
}

static passage survey(const analysis *facts, const ordered_block *place) {
    passage found = {.is_quiet = true, .takes = frontier_is_whole(&facts->flow, place->position)};
    EACH_IN_BLOCK (instruction, place->block) {
        if (is_quiet(instruction))
            continue;
        found.is_quiet = false;
        found.last_barrier =
            text_equals(ir_callee_name(instruction), "__rh_barrier") ? instruction : NULL;
    }
    found.passes = !facts->flow.blocks[place->position].diverges;
    return found;
}

// Threads that come another way meet a barrier that they had no need of. That may happen once on
// entering a loop, but never in each round.
static bool can_take(const block_order *order, const passage *all, const ordered_block *place) {
    const list sources = order_predecessors(place->block);
    bool is_offered = false;
    EACH (LLVMBasicBlockRef, block, &sources) {
        const ordered_block *source = order_of(order, block);
        if (source == NULL)
            continue;
        const bool enters = place->loop == place->position && source->position < place->position;
        if (all[source->position].passes)
            is_offered = true;
        else if (place->loop != NO_LOOP && !enters)
            return false;
    }
    return is_offered;
}

static bool can_pass(const block_order *order, const passage *all, const ordered_block *place) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(place->block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (!all[order_of(order, LLVMGetSuccessor(branch, i))->position].takes)
            return false;
    const passage *own = &all[place->position];
    return own->last_barrier != NULL || (own->takes && own->is_quiet);
}

// Starts from the hope that every block takes and passes one, and gives up only what it must.
static void settle(const block_order *order, passage *all) {
    for (bool changed = true; changed;) {
        changed = false;
        EACH (const ordered_block *, place, &order->blocks.values) {
            passage *own = &all[place->position];
            const passage before = *own;
            own->takes = own->takes && can_take(order, all, place);
            own->passes = own->passes && can_pass(order, all, place);
            changed |= own->takes != before.takes || own->passes != before.passes;
        }
    }
}

void barriers_sink(LLVMValueRef flat) {
    const togetherness together = together_analyse(flat);
    if (!together.holds)
        return;
    const block_order *order = &together.facts->order;
    passage *all = NEW(passage, order->blocks.keys.count);
    EACH (const ordered_block *, place, &order->blocks.values)
        all[place->position] = survey(together.facts, place);
    settle(order, all);
    EACH (const ordered_block *, place, &order->blocks.values) {
        const passage *own = &all[place->position];
        if (own->takes && !(own->is_quiet && own->passes)) {
            ir_build_before(ir_after_phis(LLVMGetFirstInstruction(place->block)));
            IR_CALL("__rh_barrier", LLVMVoidType(), NULL);
        }
        if (own->passes && own->last_barrier != NULL)
            LLVMInstructionEraseFromParent(own->last_barrier);
    }
}
