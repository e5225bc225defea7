// Finds the kernels whose lanes may pass values through shared memory with no barrier.
#include "lower/vector/exchange.h"

#include "lower/vector/flatten.h"

// Variables past this many share the places of earlier ones.
#define VARIABLES 16

// What may have been written to each variable since the last barrier: NULL for nothing, the address
// if each lane has written just one place of its own, or else the function.
typedef struct {
    LLVMValueRef written[VARIABLES];
} writes;

typedef struct {
    const kernel *entry;
    const analysis *facts;
    writes *before; // Each block.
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
static bool note(const search *self, LLVMValueRef *known, LLVMValueRef written) {
    if (written == NULL || *known == written || *known == self->facts->function)
        return false;
    *known = *known == NULL ? written : self->facts->function;
    return true;
}

static void follow(search *self, LLVMValueRef instruction, writes *now) {
    LLVMValueRef address = ir_address_of(instruction);
    if (text_equals(ir_callee_name(instruction), "__rh_barrier"))
        *now = (writes){0};
    if (address == NULL || !flatten_is_shared(address) ||
        flatten_reads_field(ir_base_of(address), offsetof(rh_block, tally)))
        return;
    const variable place = variable_of(self->entry, address);
    LLVMValueRef *known = &now->written[place.index];
    LLVMValueRef anywhere = self->facts->function;
    // The first element, in which a reduction ends, is the first thread's. That one runs first.
    if (LLVMIsALoadInst(instruction))
        self->is_found |=
            *known == anywhere || (*known != NULL && *known != address && !place.is_at_start);
    else
        note(self, known, shapes_of(self->facts, address).stride > 0 ? address : anywhere);
}

// Returns whether a later block has news.
static bool follow_block(search *self, const ordered_block *place) {
    const frontier *flow = &self->facts->flow;
    writes now = self->before[place->position];
    EACH_IN_BLOCK (instruction, place->block)
        follow(self, instruction, &now);
    bool changed = false;
    for (unsigned edge = 0; edge < frontier_target_count(flow, place->position); edge++) {
        writes *next = &self->before[frontier_target(flow, place->position, edge)];
        for (size_t i = 0; i < VARIABLES; i++)
            changed |= note(self, &next->written[i], now.written[i]);
    }
    return changed;
}

bool exchange_is_likely(const kernel *entry, const analysis *facts) {
    search self = {entry, facts, NEW(writes, facts->flow.end + 1), false};
    for (bool changed = true; changed && !self.is_found;) {
        changed = false;
        EACH (const ordered_block *, place, &facts->order.blocks.values)
            changed |= follow_block(&self, place);
    }
    return self.is_found;
}
