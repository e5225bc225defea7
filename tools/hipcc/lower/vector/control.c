// Widens a function's blocks, and links them so that the earliest one with waiting lanes runs next.
#include "builtins/groups.h"
#include "lower/vector/widen.h"

typedef struct {
    widener *out;
    const frontier *flow;
    LLVMValueRef *waiting;    // For each position, a variable with the lanes that wait there.
    LLVMBasicBlockRef *gates; // For each position, a block that skips it if there are none.
    map incoming;             // For each phi, a `wide` of variables with its next value.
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
        if (values_has_part(self->out, phi, which))
            variables->parts[which] = values_variable(
                self->out, values_part_type(self->out, phi, which), way_in(self, position));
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
    // Taking one mask from the other instead can send LLVM 19's instruction selector into a loop.
    LLVMValueRef bits = values_to_bits(out, values_vector(out, condition));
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

// Leaves by one edge if the condition holds, and otherwise goes on building.
static void take_edge_if(controller *self, LLVMValueRef condition, unsigned edge) {
    LLVMBasicBlockRef taken = ir_new_block(self->out->step);
    LLVMBasicBlockRef otherwise = ir_new_block(self->out->step);
    LLVMBuildCondBr(builder, condition, taken, otherwise);
    LLVMPositionBuilderAtEnd(builder, taken);
    take_edge(self, frontier_target(self->flow, self->out->position, edge));
    LLVMPositionBuilderAtEnd(builder, otherwise);
}

static void widen_branch(controller *self, LLVMValueRef branch) {
    widener *out = self->out;
    const size_t position = out->position;
    out->tails[position] = LLVMGetInsertBlock(builder);
    if (frontier_target_count(self->flow, position) == 1) {
        take_edge(self, frontier_target(self->flow, position, 0));
    } else if (self->flow->blocks[position].diverges) {
        // A test of an index splits few groups, and two scalar comparisons settle the others.
        const verdict known = linear_judge(out, LLVMGetCondition(branch));
        if (known.all != NULL) {
            take_edge_if(self, known.none, 1);
            take_edge_if(self, known.all, 0);
        }
        take_both_edges(self, LLVMGetCondition(branch));
    } else {
        take_edge_if(self, values_get(out, LLVMGetCondition(branch), PART_BASE), 0);
        take_edge(self, frontier_target(self->flow, position, 1));
    }
}

static void widen_phi(controller *self, LLVMValueRef phi) {
    const wide variables = variables_of(self, phi, self->out->position);
    wide result = {0};
    for (part which = 0; which < PART_COUNT; which++)
        if (variables.parts[which] != NULL)
            result.parts[which] = LLVMBuildLoad2(builder, values_part_type(self->out, phi, which),
                                                 variables.parts[which], "");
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
        out->mask = LLVMBuildTruncOrBitCast(builder, LLVMGetParam(out->step, STEP_MASK),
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
    LLVMBasicBlockRef first = ir_new_block(out->step);
    LLVMBuildBr(builder, first);
    LLVMPositionBuilderAtEnd(builder, first);
    for (size_t i = 0; i < count; i++) {
        self.gates[i] = ir_new_block(out->step);
        out->starts[i] = i == flow->end ? self.gates[i] : ir_new_block(out->step);
        self.waiting[i] = ir_local(mask_type(&self));
        LLVMBuildStore(builder, LLVMConstNull(mask_type(&self)), self.waiting[i]);
    }
    LLVMBuildBr(builder, self.gates[0]);
    for (size_t position = 0; position < flow->end; position++)
        widen_block(&self, position);
    LLVMPositionBuilderAtEnd(builder, self.gates[flow->end]);
    LLVMBuildRet(builder, ir_i32(RH_STEP_DONE));
}
