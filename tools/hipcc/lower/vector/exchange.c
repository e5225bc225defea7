// Settles the races in shared memory that kernels get away with on a GPU.
#include "lower/vector/exchange.h"

#include "lower/vector/flatten.h"
#include "lower/vector/together.h"

// Variables past this many share the places of earlier ones.
#define VARIABLES 16

// What may have been done to each variable since the last barrier: NULL for nothing, the address if
// each lane has touched just one place, or else the function. Only its own place counts as one for
// a write.
typedef struct {
    LLVMValueRef written[VARIABLES], read[VARIABLES];
} history;

typedef struct {
    const kernel *entry;
    const analysis *facts;
    history *before; // Each block.
    // Whole warps slow down blocks with short rows, so a kernel with rows needs firmer signs.
    bool is_wary;
    bool is_found;
} search;

typedef struct {
    size_t index;
    bool is_at_start; // The address is that of its first element.
} variable;

// The first offset from the start of the static variables leads to one of them.
static variable variable_of(const kernel *entry, LLVMValueRef whole) {
    LLVMValueRef base = ir_base_of(whole);
    if (!flatten_reads_field(base, offsetof(rh_block, shared)))
        return (variable){0, whole == base};
    LLVMValueRef address = whole;
    while (address != base && LLVMGetOperand(address, 0) != base)
        address = LLVMGetOperand(address, 0);
    const uint64_t offset =
        ir_is_constant_offset(address) ? LLVMConstIntGetZExtValue(LLVMGetOperand(address, 1)) : 0;
    const bool is_fixed = whole == base || (whole == address && offset != 0);
    variable found = {0};
    EACH (const rh_extent *, each, &entry->shared)
        if (each->offset <= offset)
            found = (variable){(found.index + 1) % VARIABLES, is_fixed && each->offset == offset};
    return found;
}

// Returns whether that is news.
static bool note(const search *self, LLVMValueRef *known, LLVMValueRef place) {
    if (place == NULL || *known == place || *known == self->facts->function)
        return false;
    *known = *known == NULL ? place : self->facts->function;
    return true;
}

static bool is_step_up(const search *self, LLVMValueRef step) {
    return LLVMIsAConstantInt(step) ? LLVMConstIntGetSExtValue(step) > 0
                                    : shapes_is_uniform(self->facts, step) &&
                                          LLVMGetInstructionOpcode(step) != LLVMSub &&
                                          LLVMGetInstructionOpcode(step) != LLVMXor;
}

// As in `cells[threadIdx.x + n]`. That place is a later thread's, which has yet to write it.
static bool looks_ahead(const search *self, LLVMValueRef address) {
    if (!LLVMIsAGetElementPtrInst(address) || shapes_of(self->facts, address).stride <= 0)
        return false;
    LLVMValueRef index = LLVMGetOperand(address, ir_operand_count(address) - 1);
    if (LLVMIsACastInst(index))
        index = LLVMGetOperand(index, 0);
    return is_step_up(self, index) ||
           (ir_is_sum(index) && (is_step_up(self, LLVMGetOperand(index, 0)) ||
                                 is_step_up(self, LLVMGetOperand(index, 1))));
}

static void follow_access(search *self, LLVMValueRef access, variable place, history *now) {
    LLVMValueRef address = ir_address_of(access);
    LLVMValueRef anywhere = self->facts->function;
    LLVMValueRef *written = &now->written[place.index];
    LLVMValueRef *read = &now->read[place.index];
    if (!LLVMIsALoadInst(access)) {
        self->is_found |= *read != NULL && *read != address;
        note(self, written, shapes_of(self->facts, address).stride > 0 ? address : anywhere);
        return;
    }
    // The first element, in which a reduction ends, is the first thread's. That one runs first.
    self->is_found |=
        *written == anywhere || (*written != NULL && *written != address && !place.is_at_start);
    if (self->is_wary && !looks_ahead(self, address))
        note(self, read, address);
}

// Such as one of two buffers that trade places.
static bool may_choose_shared(LLVMValueRef address) {
    map choices = {0};
    map_add(&choices, ir_base_of(address));
    EACH (LLVMValueRef, choice, &choices.keys) {
        if (flatten_is_shared(choice))
            return true;
        if (LLVMIsAPHINode(choice) || LLVMIsASelectInst(choice))
            for (unsigned i = 0; i < ir_operand_count(choice); i++)
                map_add(&choices, ir_base_of(LLVMGetOperand(choice, i)));
    }
    return false;
}

static bool is_barrier(LLVMValueRef instruction) {
    return text_equals(ir_callee_name(instruction), "__rh_barrier");
}

static void follow(search *self, LLVMValueRef instruction, history *now) {
    LLVMValueRef address = ir_address_of(instruction);
    if (is_barrier(instruction))
        *now = (history){0};
    if (address == NULL || flatten_reads_field(ir_base_of(address), offsetof(rh_block, tally)))
        return;
    if (flatten_is_shared(address))
        follow_access(self, instruction, variable_of(self->entry, address), now);
    else if (self->is_wary && may_choose_shared(address))
        for (size_t i = 0; i < VARIABLES; i++)
            follow_access(self, instruction, (variable){i, false}, now);
}

// Returns whether a later block has news.
static bool follow_block(search *self, const ordered_block *place) {
    const frontier *flow = &self->facts->flow;
    history now = self->before[place->position];
    EACH_IN_BLOCK (instruction, place->block)
        follow(self, instruction, &now);
    bool changed = false;
    for (unsigned edge = 0; edge < frontier_target_count(flow, place->position); edge++) {
        history *next = &self->before[frontier_target(flow, place->position, edge)];
        for (size_t i = 0; i < VARIABLES; i++) {
            changed |= note(self, &next->written[i], now.written[i]);
            changed |= note(self, &next->read[i], now.read[i]);
        }
    }
    return changed;
}

bool exchange_is_likely(const kernel *entry, const analysis *facts) {
    search self = {.entry = entry,
                   .facts = facts,
                   .before = NEW(history, facts->flow.end + 1),
                   .is_wary = !flatten_has_rows(facts->function)};
    for (bool changed = true; changed && !self.is_found;) {
        changed = false;
        EACH (const ordered_block *, place, &facts->order.blocks.values)
            changed |= follow_block(&self, place);
    }
    return self.is_found;
}

// NULL unless the address is a constant distance from its base.
static LLVMValueRef fixed_offset(LLVMValueRef address) {
    if (address == ir_base_of(address))
        return ir_i64(0);
    return ir_is_constant_offset(address) && LLVMGetOperand(address, 0) == ir_base_of(address)
               ? LLVMGetOperand(address, 1)
               : NULL;
}

static bool reads_fixed_place(LLVMValueRef instruction) {
    return LLVMIsALoadInst(instruction) && !ir_is_watched(instruction) &&
           flatten_is_shared(ir_address_of(instruction)) &&
           fixed_offset(ir_address_of(instruction)) != NULL;
}

static bool may_rewrite(const kernel *entry, LLVMValueRef instruction, LLVMValueRef place) {
    LLVMValueRef written = LLVMIsALoadInst(instruction) ? NULL : ir_address_of(instruction);
    return written != NULL && ir_base_of(written) == ir_base_of(place) &&
           variable_of(entry, written).index == variable_of(entry, place).index &&
           (fixed_offset(written) == NULL || fixed_offset(written) == fixed_offset(place));
}

static bool is_rewritten_before_barrier(const kernel *entry, LLVMValueRef read) {
    map starts = {0};
    map_add(&starts, read);
    EACH (LLVMValueRef, each, &starts.keys) {
        for (; each != NULL && !is_barrier(each); each = LLVMGetNextInstruction(each)) {
            if (may_rewrite(entry, each, ir_address_of(read)))
                return true;
            for (unsigned i = 0; LLVMIsATerminatorInst(each) && i < LLVMGetNumSuccessors(each); i++)
                map_add(&starts, LLVMGetFirstInstruction(LLVMGetSuccessor(each, i)));
        }
    }
    return false;
}

// The same threads have to come there as to the other barriers, and a loop that has none would lose
// too much by one.
static bool can_take_barrier(const togetherness *together, const ordered_block *place) {
    if (ir_block_calls(place->block, "__rh_barrier"))
        return true;
    const frontier *flow = &together->facts->flow;
    const bool thins_out = frontier_first_waiting(flow, place->position) != SIZE_MAX;
    if (!together->holds || !frontier_is_whole(flow, place->position) ||
        (thins_out && !together->may_thin_out))
        return false;
    if (place->loop == NO_LOOP)
        return true;
    const block_order *order = &together->facts->order;
    for (size_t i = place->loop; i <= order_at(order, place->loop)->loop_end; i++)
        if (ir_block_calls(order_at(order, i)->block, "__rh_barrier"))
            return true;
    return false;
}

// Whether nothing in its block, before this instruction, can change shared memory or wait.
static bool follows_quiet_code(LLVMValueRef last) {
    for (LLVMValueRef each = last; (each = LLVMGetPreviousInstruction(each)) != NULL;) {
        LLVMValueRef address = ir_address_of(each);
        if (address == NULL
                ? LLVMIsAFenceInst(each) || (LLVMIsACallInst(each) && !ir_touches_no_memory(each))
                : ir_is_watched(each) || (LLVMIsAStoreInst(each) && !flatten_is_global(address) &&
                                          !ir_is_local(address)))
            return false;
    }
    return true;
}

// As under `threadIdx.x == 0`, where there is nobody to race with.
static bool admits_one_thread(LLVMValueRef branch, LLVMBasicBlockRef target) {
    return LLVMIsConditional(branch) && LLVMIsAICmpInst(LLVMGetCondition(branch)) &&
           LLVMGetICmpPredicate(LLVMGetCondition(branch)) == LLVMIntEQ &&
           LLVMGetSuccessor(branch, 0) == target;
}

// The one earlier block that can take a barrier, and at whose end the read would see the same.
// Otherwise NULL.
static const ordered_block *find_home(const togetherness *together, LLVMValueRef read) {
    const block_order *order = &together->facts->order;
    const ordered_block *home = NULL;
    map ends = {0};
    map_add(&ends, read);
    EACH (LLVMValueRef, end, &ends.keys) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(end);
        const list sources = order_predecessors(block);
        if (sources.count == 0 || !follows_quiet_code(end))
            return NULL;
        EACH (LLVMBasicBlockRef, source, &sources) {
            const ordered_block *place = order_of(order, source);
            if (place == NULL || admits_one_thread(LLVMGetBasicBlockTerminator(source), block))
                return NULL;
            if (!can_take_barrier(together, place))
                map_add(&ends, LLVMGetBasicBlockTerminator(source));
            else if (home == NULL || home == place)
                home = place;
            else
                return NULL;
        }
    }
    return home;
}

// LLVM moves a read down into the branch that uses it. Returns false if it cannot go back.
static bool move_up(const togetherness *together, LLVMValueRef read) {
    const block_order *order = &together->facts->order;
    const ordered_block *home = find_home(together, read);
    LLVMValueRef base = ir_base_of(ir_address_of(read));
    const uint64_t offset = LLVMConstIntGetZExtValue(fixed_offset(ir_address_of(read)));
    const bool always_exists =
        offset < RH_SHARED_MARGIN || flatten_reads_field(base, offsetof(rh_block, shared));
    if (home == NULL || !always_exists || !order_is_before(order, base, home->position + 1))
        return false;
    // A value leaves a loop only through a phi.
    if (home->loop != NO_LOOP &&
        order_at(order, home->loop)->loop_end < order_place(order, read)->position)
        return false;
    ir_build_before(LLVMGetBasicBlockTerminator(home->block));
    LLVMSetOperand(read, 0, ir_offset(base, offset));
    LLVMInstructionRemoveFromParent(read);
    LLVMInsertIntoBuilder(builder, read);
    return true;
}

void exchange_finish_broadcasts(const kernel *entry, LLVMValueRef flat) {
    const togetherness together = together_analyse(flat);
    list reads = {0};
    EACH (const ordered_block *, place, &together.facts->order.blocks.values) {
        for (LLVMValueRef each = LLVMGetFirstInstruction(place->block), next; each; each = next) {
            next = LLVMGetNextInstruction(each);
            if (reads_fixed_place(each) && is_rewritten_before_barrier(entry, each) &&
                (can_take_barrier(&together, place) || move_up(&together, each)))
                list_add(&reads, each);
        }
    }
    // From the last, whose barrier may serve earlier ones too.
    for (size_t i = reads.count; i-- > 0;) {
        if (is_rewritten_before_barrier(entry, reads.items[i])) {
            ir_build_before(LLVMGetNextInstruction(reads.items[i]));
            IR_CALL("__rh_barrier", LLVMVoidType(), NULL);
        }
    }
}
