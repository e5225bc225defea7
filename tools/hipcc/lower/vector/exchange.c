// Finds the kernels whose lanes may pass values through shared memory with no barrier.
#include "lower/vector/exchange.h"

#include "lower/vector/flatten.h"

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

static void follow(search *self, LLVMValueRef instruction, history *now) {
    LLVMValueRef address = ir_address_of(instruction);
    if (text_equals(ir_callee_name(instruction), "__rh_barrier"))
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
