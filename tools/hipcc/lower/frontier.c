// Where lanes may be waiting while each block runs.
#include "lower/frontier.h"

#define WORD_BITS 64

static size_t word_count(const frontier *self) {
    return self->end / WORD_BITS + 1;
}

frontier frontier_create(const block_order *order) {
    frontier self = {.order = order, .end = order->blocks.keys.count};
    self.blocks = NEW(frontier_block, self.end + 1);
    for (size_t i = 0; i <= self.end; i++)
        self.blocks[i].waiting = NEW(uint64_t, word_count(&self));
    return self;
}

static LLVMValueRef branch_of(const frontier *self, size_t position) {
    return LLVMGetBasicBlockTerminator(order_at(self->order, position)->block);
}

// A lowered switch may have a branch whose two edges lead to one block.
unsigned frontier_target_count(const frontier *self, size_t position) {
    LLVMValueRef branch = branch_of(self, position);
    const bool forks = LLVMGetNumSuccessors(branch) == 2 &&
                       LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1);
    return forks ? 2 : 1;
}

size_t frontier_target(const frontier *self, size_t position, unsigned index) {
    LLVMValueRef branch = branch_of(self, position);
    return LLVMGetNumSuccessors(branch) == 0
               ? self->end
               : order_of(self->order, LLVMGetSuccessor(branch, index))->position;
}

bool frontier_waits(const frontier *self, size_t position, size_t other) {
    return self->blocks[position].waiting[other / WORD_BITS] >> other % WORD_BITS & 1;
}

size_t frontier_first_waiting(const frontier *self, size_t position) {
    for (size_t i = 0; i < word_count(self); i++)
        if (self->blocks[position].waiting[i] != 0)
            return i * WORD_BITS + rh_lowest_bit(self->blocks[position].waiting[i]);
    return SIZE_MAX;
}

bool frontier_is_whole(const frontier *self, size_t position) {
    for (size_t other = position + 1; other < self->end; other++)
        if (frontier_waits(self, position, other) &&
            !LLVMIsAReturnInst(LLVMGetFirstInstruction(order_at(self->order, other)->block)))
            return false;
    return true;
}

static uint64_t bit_in_word(size_t position, size_t word) {
    return position / WORD_BITS == word ? UINT64_C(1) << position % WORD_BITS : 0;
}

static bool raise_flag(bool *flag) {
    return !*flag && (*flag = true);
}

// The group leaves `from` with lanes sent to two places, which may be the same or SIZE_MAX.
static bool flow(frontier *self, size_t from, size_t one, size_t other) {
    const size_t next = rh_min(frontier_first_waiting(self, from), rh_min(one, other));
    if (next == SIZE_MAX)
        return false;
    bool changed = (next != one || next != other) && raise_flag(&self->blocks[next].may_be_empty);
    for (size_t i = 0; i < word_count(self); i++) {
        const uint64_t left =
            (self->blocks[from].waiting[i] | bit_in_word(one, i) | bit_in_word(other, i)) &
            ~bit_in_word(next, i);
        changed |= (left & ~self->blocks[next].waiting[i]) != 0;
        self->blocks[next].waiting[i] |= left;
    }
    return changed;
}

static bool update_block(frontier *self, size_t position) {
    const frontier_block *block = &self->blocks[position];
    bool changed = block->may_be_empty && flow(self, position, SIZE_MAX, SIZE_MAX);
    for (unsigned i = 0; i < frontier_target_count(self, position); i++) {
        const size_t target = frontier_target(self, position, i);
        changed |=
            frontier_waits(self, position, target) && raise_flag(&self->blocks[target].joins);
        changed |= flow(self, position, target,
                        block->diverges ? frontier_target(self, position, 1 - i) : target);
    }
    return changed;
}

bool frontier_update(frontier *self) {
    bool changed = false;
    for (size_t position = 0; position < self->end; position++)
        changed |= update_block(self, position);
    return changed;
}
