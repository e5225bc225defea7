// Finds out whether all groups of a block are sure to pass the same barriers.
#include "lower/vector/together.h"

#include "builtins/groups.h"
#include "lower/shapes.h"
#include "lower/vector/flatten.h"
#include "lower/vector/locality.h"

// Groups run at different times, and even a vote is each one's own.
static bool differs_between_groups(LLVMValueRef value) {
    if (LLVMIsAArgument(value))
        return LLVMTypeOf(value) != ir_pointer_type();
    if (LLVMIsALoadInst(value))
        return !flatten_is_input(LLVMGetOperand(value, 0));
    return LLVMIsACallInst(value) && text_among(ir_callee_name(value), "__rh_* " GROUP_CALLS);
}

static bool only_steers(LLVMValueRef value) {
    const list users = ir_users(value);
    return !LLVMIsAPHINode(value) && users.count == 1 && LLVMIsABranchInst(users.items[0]);
}

static bool fits_slot(const analysis *facts, LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMVoidTypeKind &&
           shapes_is_uniform(facts, value) &&
           ir_size(LLVMGetGlobalParent(facts->function), LLVMTypeOf(value)) <= sizeof(uint64_t);
}

// The phis, and what follows from them. Other uniform values can be computed anew after a barrier.
static void find_common(const analysis *facts, togetherness *result) {
    EACH (const ordered_block *, place, &facts->order.blocks.values) {
        if (!frontier_is_whole(&facts->flow, place->position))
            continue;
        EACH_IN_BLOCK (instruction, place->block) {
            bool counts = LLVMIsAPHINode(instruction) != NULL;
            for (unsigned i = 0; i < ir_operand_count(instruction); i++)
                counts |= map_has(&result->common, LLVMGetOperand(instruction, i));
            if (!counts || only_steers(instruction) || !fits_slot(facts, instruction) ||
                result->slot_types.count + 2 > RH_COMMON_SLOTS)
                continue;
            map_put(&result->common, instruction, ir_i32(result->slot_types.count));
            LIST_ADD(&result->slot_types, LLVMTypeOf(instruction),
                     LLVMIsAPHINode(instruction) ? LLVMTypeOf(instruction) : NULL);
        }
    }
}

togetherness together_analyse(LLVMValueRef flat) {
    const analysis *facts = shapes_analyse(flat, (shape_sources){.varies = differs_between_groups});
    togetherness result = {.facts = facts};
    EACH (const ordered_block *, place, &facts->order.blocks.values) {
        if (!ir_block_calls(place->block, STOP_CALLS))
            continue;
        if (!frontier_is_whole(&facts->flow, place->position))
            return (togetherness){.facts = facts, .has_stops = true};
        result.holds = result.has_stops = true;
        result.may_thin_out |= frontier_first_waiting(&facts->flow, place->position) != SIZE_MAX;
    }
    if (result.holds)
        find_common(facts, &result);
    return result;
}

bool together_agree(const togetherness *self, LLVMValueRef value) {
    return shapes_is_uniform(self->facts, value);
}
