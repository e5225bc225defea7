// Finds the lanes that take part in a warp's operation on NVIDIA.
#include "lower/warps.h"

#include "lower/reach.h"
#include "lower/shapes.h"

#define QUERY "llvm.nvvm.activemask"

static bool waits_for_lanes(LLVMValueRef instruction) {
    return text_among(ir_callee_name(instruction), QUERY " llvm.nvvm.shfl.* llvm.nvvm.vote.* "
                                                         "llvm.nvvm.match.* llvm.nvvm.bar*");
}

static bool concerns_warp(LLVMValueRef instruction) {
    return waits_for_lanes(instruction) || ir_is_volatile(instruction);
}

void warps_prepare(LLVMModuleRef module) {
    reach_inline_users(module, concerns_warp);
}

void warps_keep_in_step(LLVMValueRef kernel) {
    const list instructions = ir_instructions(kernel);
    EACH (LLVMValueRef, access, &instructions) {
        LLVMValueRef base = ir_is_volatile(access) ? ir_base_of(ir_address_of(access)) : NULL;
        if (base == NULL || LLVMIsAArgument(base) || ir_space(base) == SPACE_GLOBAL)
            continue;
        ir_build_before(access);
        IR_CALL("llvm.nvvm.bar.warp.sync", LLVMVoidType(), IR_CALL(QUERY, LLVMInt32Type(), NULL));
    }
}

// Lanes inside a function that was not inlined would be waited for in vain.
static bool can_order(LLVMValueRef function, const map *outlined) {
    const list instructions = ir_instructions(function);
    EACH (LLVMValueRef, instruction, &instructions)
        if (LLVMIsACallInst(instruction) && outlined->keys.count > 0 &&
            !text_starts(ir_callee_name(instruction), "llvm."))
            return false;
    const block_order order = order_blocks(function);
    return !map_has(outlined, function) && order.reducible &&
           order.blocks.keys.count <= FRONTIER_MAX_BLOCKS;
}

// Lanes need not load at the same moment, and each may change its copy of a structure.
static bool differs_between_lanes(LLVMValueRef value) {
    if (LLVMIsALoadInst(value))
        return ir_is_watched(value);
    if (LLVMIsACallInst(value))
        return !text_starts(ir_callee_name(value), "llvm.") ||
               text_among(ir_callee_name(value),
                          "llvm.nvvm.read.ptx.sreg.tid.* llvm.nvvm.read.ptx.sreg.lane*");
    if (!LLVMIsAArgument(value))
        return false;
    LLVMValueRef kernel = LLVMGetParamParent(value);
    const unsigned place = ir_parameter_index(value) + 1;
    return ir_attribute(kernel, place, "byval") && !ir_attribute(kernel, place, "readonly");
}

static LLVMValueRef build_join(LLVMValueRef before, size_t site) {
    ir_build_before(before);
    return IR_CALL("__rh_join", LLVMInt32Type(), ir_i32(site));
}

static void name_in_block(const analysis *facts, const ordered_block *place, bool joins) {
    LLVMValueRef lanes = NULL;
    list queries = {0};
    EACH_IN_BLOCK (instruction, place->block) {
        if (lanes == NULL && joins && waits_for_lanes(instruction))
            lanes = build_join(instruction, place->position);
        if (text_equals(ir_callee_name(instruction), QUERY))
            list_add(&queries, instruction);
    }
    EACH (LLVMValueRef, query, &queries)
        ir_replace(query,
                   frontier_is_whole(&facts->flow, place->position) ? ir_i32(UINT32_MAX) : lanes);
}

// A join needs every lane, so from the first one on, lanes must join wherever they would wait.
static void name_in_kernel(LLVMValueRef kernel) {
    const analysis *facts =
        shapes_analyse(kernel, (shape_sources){.varies = differs_between_lanes});
    size_t first_join = SIZE_MAX;
    bool *ends_round = NEW(bool, facts->flow.end);
    EACH (const ordered_block *, place, &facts->order.blocks.values) {
        if (!ir_block_calls(place->block, QUERY) ||
            frontier_is_whole(&facts->flow, place->position))
            continue;
        first_join = rh_min(first_join, place->position);
        for (size_t header = 0; header <= place->position; header++) {
            const size_t last = order_at(&facts->order, header)->loop_end;
            if (last != NO_LOOP && last >= place->position) {
                first_join = rh_min(first_join, header);
                ends_round[last] = true;
            }
        }
    }
    EACH (const ordered_block *, place, &facts->order.blocks.values) {
        name_in_block(facts, place, place->position >= first_join);
        if (ends_round[place->position]) // No lane may run ahead into the loop's next round.
            build_join(LLVMGetBasicBlockTerminator(place->block), place->position);
    }
}

bool warps_name_lanes(LLVMTargetMachineRef machine, LLVMModuleRef module) {
    if (ir_calls(module, QUERY).count == 0)
        return false;
    // Lanes that leave a loop in different rounds differ in its counter, which only a phi can show.
    target_run_passes(machine, module, "function(lower-switch,loop-simplify,lcssa)");
    map asking = {0};
    map outlined = {0};
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions) {
        LLVMValueRef function = ir_function_of(instruction);
        if (text_equals(ir_callee_name(instruction), QUERY))
            map_add(&asking, function);
        if (waits_for_lanes(instruction) && LLVMGetLinkage(function) != LLVMExternalLinkage)
            map_add(&outlined, function);
    }
    EACH (LLVMValueRef, function, &asking.keys)
        if (can_order(function, &outlined))
            name_in_kernel(function);
    return true;
}
