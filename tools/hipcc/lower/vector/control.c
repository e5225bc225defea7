// Widens a function's blocks, and links them so that the earliest one with waiting lanes runs next.
#include "builtins/groups.h"
#include "lower/vector/widen.h"

// A block of up to this many instructions gets a second copy, with no mask, for full groups.
#define MAX_COPIED_SIZE 24

typedef struct {
    widener *out;
    const frontier *flow;
    LLVMValueRef *waiting;    // For each position, a variable with the lanes that wait there.
    LLVMBasicBlockRef *gates; // For each position, a block that skips it if there are none.
    map incoming;             // For each phi, a `wide` of variables with its next value.
    list stops;               // The ordered_blocks that have one.
    LLVMBasicBlockRef first;
} controller;

static LLVMTypeRef mask_type(const controller *self) {
    return LLVMIntType(self->out->lanes);
}

static LLVMValueRef load_waiting(const controller *self, size_t position) {
    return LLVMBuildLoad2(builder, mask_type(self), self->waiting[position], "");
}

// The block outside a loop that leads into it, for a header; otherwise the block itself.
static size_t way_in(const controller *self, size_t position) {
    const block_order *order = self->flow->order;
    const list sources = order_predecessors(order_at(order, position)->block);
    EACH (LLVMBasicBlockRef, source, &sources)
        if (order_at(order, position)->loop == position && order_of(order, source) != NULL &&
            order_of(order, source)->position < position)
            return order_of(order, source)->position;
    return position;
}

// Such as a loop's exit, while other lanes take turns in the loop.
static bool is_awaited_at_stop(const controller *self, size_t position) {
    EACH (const ordered_block *, stop, &self->stops)
        if (frontier_waits(self->flow, stop->position, position))
            return true;
    return false;
}

// What only waits there is cheaper to leave in the frame than to copy from stop to stop.
static LLVMValueRef add_variable(controller *self, LLVMTypeRef type, size_t position) {
    if (!is_awaited_at_stop(self, position))
        return values_variable(self->out, type, way_in(self, position));
    const uint64_t offset =
        values_reserve(self->out, ir_size(self->out->module, type),
                       LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self->out->module), type));
    LLVMBasicBlockRef resumed = LLVMGetInsertBlock(builder);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(self->first));
    LLVMValueRef slot = ir_offset(LLVMGetParam(self->out->step, STEP_FRAME), offset);
    LLVMPositionBuilderAtEnd(builder, resumed);
    return slot;
}

static wide variables_of(controller *self, LLVMValueRef phi, size_t position) {
    LLVMValueRef slot = values_common_slot(self->out, phi, true);
    if (slot != NULL)
        return (wide){{[PART_BASE] = slot}};
    wide *variables = map_get(&self->incoming, phi);
    if (variables != NULL)
        return *variables;
    variables = NEW(wide, 1);
    map_put(&self->incoming, phi, variables);
    for (part which = 0; which < PART_COUNT; which++)
        if (shapes_is_guess(self->out->facts, phi) ? which == PART_VECTOR
                                                   : values_has_part(self->out, phi, which))
            variables->parts[which] =
                add_variable(self, values_part_type(self->out, phi, which), position);
    return *variables;
}

static LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef from) {
    unsigned index = 0;
    while (LLVMGetIncomingBlock(phi, index) != from)
        index++;
    return LLVMGetIncomingValue(phi, index);
}

// Sends the lanes of the current mask along an edge. Any that already wait there keep their values.
static void send_lanes(controller *self, size_t target) {
    widener *out = self->out;
    if (target == self->flow->end)
        return;
    const bool crowded = frontier_waits(self->flow, out->position, target);
    LLVMValueRef lanes = out->mask;
    LLVMBuildStore(builder,
                   crowded ? LLVMBuildOr(builder, load_waiting(self, target), lanes, "") : lanes,
                   self->waiting[target]);
    LLVMBasicBlockRef from = order_at(self->flow->order, out->position)->block;
    for (LLVMValueRef phi = LLVMGetFirstInstruction(order_at(self->flow->order, target)->block);
         LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
        const wide variables = variables_of(self, phi, target);
        for (part which = 0; which < PART_COUNT; which++) {
            LLVMValueRef variable = variables.parts[which];
            if (variable == NULL)
                continue;
            LLVMValueRef value = values_get(out, incoming_value(phi, from), which);
            if (crowded)
                value = values_or_else(out, value,
                                       LLVMBuildLoad2(builder, LLVMTypeOf(value), variable, ""));
            LLVMBuildStore(builder, value, variable);
        }
    }
}

static void take_edge(controller *self, size_t target) {
    send_lanes(self, target);
    const size_t earlier = frontier_first_waiting(self->flow, self->out->position);
    LLVMBuildBr(builder, earlier < target ? self->gates[earlier] : self->out->starts[target]);
}

static void take_both_edges(controller *self, LLVMValueRef condition) {
    widener *out = self->out;
    const size_t position = out->position;
    LLVMValueRef bits = linear_split(out, condition);
    if (bits == NULL)
        bits = values_to_bits(out, values_vector(out, condition));
    // Taking one mask from the other instead can send LLVM 19's instruction selector into a loop.
    LLVMValueRef masks[] = {LLVMBuildAnd(builder, out->mask, bits, ""),
                            LLVMBuildAnd(builder, out->mask, LLVMBuildNot(builder, bits, ""), "")};
    size_t next = frontier_first_waiting(self->flow, position);
    for (unsigned i = 0; i < 2; i++) {
        out->mask = masks[i];
        send_lanes(self, frontier_target(self->flow, position, i));
        next = rh_min(next, frontier_target(self->flow, position, i));
    }
    LLVMBuildBr(builder, self->gates[next]);
}

static void widen_instruction(controller *self, LLVMValueRef instruction);

// No other block uses its values, except through phis.
static bool is_short_arm(const controller *self, size_t position) {
    LLVMBasicBlockRef block = order_at(self->flow->order, position)->block;
    const size_t after = frontier_target(self->flow, position, 0);
    if (order_predecessors(block).count != 1 || frontier_target_count(self->flow, position) != 1 ||
        after == self->flow->end || !self->flow->blocks[after].joins ||
        order_predecessors(order_at(self->flow->order, after)->block).count == 1)
        return false;
    size_t size = 0;
    bool has_access = false;
    EACH_IN_BLOCK (instruction, block) {
        if (++size > MAX_COPIED_SIZE || LLVMIsAPHINode(instruction) ||
            text_among(ir_callee_name(instruction), "__rh_*"))
            return false;
        has_access |= map_has(&self->out->bundles, instruction);
    }
    return has_access;
}

// For lanes that all go the same way.
static void go_on_to(controller *self, size_t target) {
    widener *out = self->out;
    const size_t from = out->position;
    if (!LLVMIsAConstant(out->mask) || !self->flow->blocks[from].diverges ||
        !is_short_arm(self, target)) {
        take_edge(self, target);
        return;
    }
    out->position = target;
    EACH_IN_BLOCK (instruction, order_at(self->flow->order, target)->block)
        widen_instruction(self, instruction);
    out->position = from;
}

// Leaves by one edge if the condition holds, and otherwise goes on building.
static void take_edge_if(controller *self, certainty condition, unsigned edge) {
    LLVMBasicBlockRef taken = ir_new_block(self->out->step);
    LLVMBasicBlockRef otherwise = ir_new_block(self->out->step);
    LLVMBuildCondBr(builder, condition.here, taken, otherwise);
    LLVMPositionBuilderAtEnd(builder, taken);
    if (condition.onwards != condition.here)
        values_note_idle(self->out, condition.onwards);
    go_on_to(self, frontier_target(self->flow, self->out->position, edge));
    LLVMPositionBuilderAtEnd(builder, otherwise);
}

static void widen_branch(controller *self, LLVMValueRef branch) {
    widener *out = self->out;
    const size_t position = out->position;
    out->tails[position] = LLVMGetInsertBlock(builder);
    if (frontier_target_count(self->flow, position) == 1) {
        take_edge(self, frontier_target(self->flow, position, 0));
        return;
    }
    LLVMValueRef condition = LLVMGetCondition(branch);
    LLVMValueRef never = LLVMConstNull(LLVMInt1Type());
    if (self->flow->blocks[position].diverges) {
        // A test of an index splits few groups, and two scalar comparisons settle the others.
        const verdict known = linear_judge(out, condition);
        if (known.all.here != NULL) {
            take_edge_if(self, known.all, 0);
            take_edge_if(self, known.none, 1);
        }
        values_note_idle(out, never);
        take_both_edges(self, condition);
        return;
    }
    if (!together_agree(&out->together, condition))
        values_note_idle(out, never);
    LLVMValueRef holds = values_get(out, condition, PART_BASE);
    take_edge_if(self, (certainty){holds, holds}, 0);
    take_edge(self, frontier_target(self->flow, position, 1));
}

static void widen_phi(controller *self, LLVMValueRef phi) {
    const wide variables = variables_of(self, phi, self->out->position);
    wide result = {0};
    for (part which = 0; which < PART_COUNT; which++)
        if (variables.parts[which] != NULL)
            result.parts[which] = LLVMBuildLoad2(builder, values_part_type(self->out, phi, which),
                                                 variables.parts[which], "");
    if (shapes_is_guess(self->out->facts, phi))
        result = linear_check(self->out, phi, result.parts[PART_VECTOR]);
    values_define(self->out, phi, result);
}

static void widen_instruction(controller *self, LLVMValueRef instruction) {
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPHI:
        widen_phi(self, instruction);
        break;
    case LLVMAlloca:
        memory_widen_local(self->out, instruction);
        break;
    case LLVMLoad:
    case LLVMStore:
        memory_widen_access(self->out, instruction);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        atomics_widen(self->out, instruction);
        break;
    case LLVMFence:
        if (!LLVMIsAtomicSingleThread(instruction))
            linear_copy(self->out, instruction);
        break;
    case LLVMCall:
        calls_widen(self->out, instruction);
        break;
    default:
        if (LLVMIsATerminatorInst(instruction))
            widen_branch(self, instruction);
        else
            arithmetic_widen(self->out, instruction);
    }
}

static void widen_block(controller *self, size_t position) {
    widener *out = self->out;
    LLVMValueRef nobody = LLVMConstNull(mask_type(self));
    const size_t later = frontier_first_waiting(self->flow, position);
    LLVMPositionBuilderAtEnd(builder, self->gates[position]);
    if (later == SIZE_MAX || !self->flow->blocks[position].may_be_empty) {
        LLVMBuildBr(builder, out->starts[position]);
    } else {
        LLVMValueRef lanes = load_waiting(self, position);
        LLVMBasicBlockRef skip = ir_new_block(out->step);
        LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, lanes, ""), skip, out->starts[position]);
        LLVMPositionBuilderAtEnd(builder, skip);
        LLVMBuildStore(builder, nobody, self->waiting[position]); // So that LLVM knows it too.
        LLVMBuildBr(builder, self->gates[later]);
    }
    LLVMPositionBuilderAtEnd(builder, out->starts[position]);
    out->position = position;
    out->mask = load_waiting(self, position);
    LLVMBuildStore(builder, nobody, self->waiting[position]);
    if (later == SIZE_MAX) // No lane is anywhere else.
        out->mask = out->is_whole
                        ? LLVMConstAllOnes(mask_type(self))
                        : LLVMBuildTruncOrBitCast(builder, LLVMGetParam(out->step, STEP_MASK),
                                                  mask_type(self), "");
    EACH_IN_BLOCK (instruction, order_at(self->flow->order, position)->block)
        widen_instruction(self, instruction);
}

void control_widen(widener *out) {
    const frontier *flow = &out->facts->flow;
    const size_t count = flow->end + 1;
    controller self = {.out = out,
                       .flow = flow,
                       .waiting = NEW(LLVMValueRef, count),
                       .gates = NEW(LLVMBasicBlockRef, count)};
    out->starts = NEW(LLVMBasicBlockRef, count);
    out->tails = NEW(LLVMBasicBlockRef, count);
    ir_begin(out->step); // The entry block holds nothing but variables.
    self.first = ir_new_block(out->step);
    LLVMBuildBr(builder, self.first);
    LLVMPositionBuilderAtEnd(builder, self.first);
    for (size_t i = 0; i < count; i++) {
        self.gates[i] = ir_new_block(out->step);
        out->starts[i] = i == flow->end ? self.gates[i] : ir_new_block(out->step);
        self.waiting[i] = ir_local(mask_type(&self));
        LLVMBuildStore(builder, LLVMConstNull(mask_type(&self)), self.waiting[i]);
    }
    LLVMBuildBr(builder, self.gates[0]);
    EACH (const ordered_block *, place, &flow->order->blocks.values)
        if (ir_block_calls(place->block, STOP_CALLS))
            list_add(&self.stops, place);
    for (size_t position = 0; position < flow->end; position++)
        widen_block(&self, position);
    LLVMPositionBuilderAtEnd(builder, self.gates[flow->end]);
    LLVMBuildRet(builder, ir_i32(RH_STEP_DONE));
}
