// Interleaves the lanes' copies of local arrays.
#include "lower/vector/locals.h"

#include "lower/order.h"
#include "lower/vector/bundles.h"
#include "lower/vector/flatten.h"

// A fill or a copy of up to this many elements may become an access for each.
#define MAX_SPELLED_OUT 64

typedef struct {
    LLVMValueRef local;
    uint64_t element_bytes; // 0 until an access is found.
    list accesses;
    map bulk; // Fills and copies, which are sorted into these two.
    list fills, piecemeal;
} survey;

static bool note_access(survey *self, LLVMValueRef access, LLVMValueRef pointer) {
    LLVMValueRef moved = bundles_moved_value(access);
    const uint64_t size = ir_size(LLVMGetGlobalParent(ir_function_of(access)), LLVMTypeOf(moved));
    if (self->element_bytes == 0)
        self->element_bytes = size;
    list_add(&self->accesses, access);
    return moved != pointer && size == self->element_bytes && LLVMGetAlignment(access) >= size;
}

// False if the address goes anywhere but to such accesses, and to fills and copies.
static bool follow(survey *self, LLVMValueRef pointer) {
    const list users = ir_users(pointer);
    EACH (LLVMValueRef, user, &users) {
        const bool accesses = LLVMIsALoadInst(user) || LLVMIsAStoreInst(user);
        if (LLVMIsAMemSetInst(user) || LLVMIsAMemCpyInst(user))
            map_add(&self->bulk, user);
        else if (accesses ? !note_access(self, user, pointer)
                 : LLVMIsAGetElementPtrInst(user)
                     ? !follow(self, user)
                     : !text_starts(ir_callee_name(user), "llvm.lifetime."))
            return false;
    }
    return true;
}

static bool any_before(const block_order *order, const list *instructions, size_t position) {
    EACH (LLVMValueRef, instruction, instructions) {
        const ordered_block *place = order_place(order, instruction);
        if (place != NULL && place->position < position)
            return true;
    }
    return false;
}

// One fill can do for all lanes, even the idle ones, as long as those have stored nothing yet.
static bool fills_all_lanes(const survey *self, const block_order *order, LLVMValueRef call) {
    const ordered_block *place = order_place(order, call);
    return LLVMIsAMemSetInst(call) && LLVMGetOperand(call, 0) == self->local && place != NULL &&
           place->loop == NO_LOOP && !any_before(order, &self->accesses, place->position) &&
           !any_before(order, &self->bulk.keys, place->position);
}

static uint64_t length_of(LLVMValueRef call) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
}

static unsigned alignment_of(LLVMValueRef call, unsigned operand) {
    LLVMAttributeRef given =
        LLVMGetCallSiteEnumAttribute(call, operand + 1, ir_attribute_kind("align"));
    return given != NULL ? (unsigned)LLVMGetEnumAttributeValue(given) : 1;
}

static bool is_own(const survey *self, LLVMValueRef pointer) {
    return ir_base_of(pointer) == self->local;
}

static bool moves_elements(const survey *self, LLVMValueRef call) {
    for (unsigned i = 0; i < 2; i++)
        if (is_own(self, LLVMGetOperand(call, i)) && alignment_of(call, i) < self->element_bytes)
            return false;
    return LLVMIsAConstantInt(LLVMGetOperand(call, 2)) &&
           length_of(call) % self->element_bytes == 0 &&
           (LLVMIsAMemCpyInst(call) || LLVMIsAConstantInt(LLVMGetOperand(call, 1)));
}

// False unless each can be made for all lanes at once, or an element at a time.
static bool sort_bulk(survey *self, const block_order *order) {
    EACH (LLVMValueRef, call, &self->bulk.keys) {
        const bool at_once = fills_all_lanes(self, order, call);
        if (!moves_elements(self, call) ||
            (!at_once && length_of(call) > MAX_SPELLED_OUT * self->element_bytes))
            return false;
        list_add(at_once ? &self->fills : &self->piecemeal, call);
    }
    return true;
}

static LLVMValueRef note_piece(survey *self, LLVMValueRef access, unsigned alignment) {
    LLVMSetAlignment(access, (unsigned)rh_min(alignment, self->element_bytes));
    if (is_own(self, ir_address_of(access)))
        list_add(&self->accesses, access);
    return access;
}

// All loads come first, so that they can form bundles.
static void spell_out(survey *self, LLVMValueRef call) {
    const uint64_t size = self->element_bytes;
    const uint64_t count = length_of(call) / size;
    LLVMTypeRef type = LLVMIntType((unsigned)size * 8);
    LLVMValueRef source = LLVMGetOperand(call, 1);
    LLVMValueRef elements[MAX_SPELLED_OUT];
    ir_build_before(call);
    for (uint64_t i = 0; i < count; i++)
        elements[i] =
            LLVMIsAMemSetInst(call)
                ? LLVMConstInt(type,
                               LLVMConstIntGetZExtValue(source) *
                                   (UINT64_MAX / UINT8_MAX >> (64 - 8 * size)),
                               false)
                : note_piece(self, LLVMBuildLoad2(builder, type, ir_offset(source, i * size), ""),
                             alignment_of(call, 1));
    for (uint64_t i = 0; i < count; i++)
        note_piece(
            self,
            LLVMBuildStore(builder, elements[i], ir_offset(LLVMGetOperand(call, 0), i * size)),
            alignment_of(call, 0));
    LLVMInstructionEraseFromParent(call);
}

// In bytes, from the start of the array.
static LLVMValueRef build_offset(const survey *self, LLVMValueRef pointer) {
    if (pointer == self->local)
        return ir_i64(0);
    LLVMValueRef offset = build_offset(self, LLVMGetOperand(pointer, 0));
    for (unsigned i = 1; i < ir_operand_count(pointer); i++) {
        const index_step step = ir_index_step(pointer, i);
        LLVMValueRef index =
            LLVMBuildIntCast2(builder, LLVMGetOperand(pointer, i), LLVMInt64Type(), true, "");
        offset =
            LLVMBuildAdd(builder, offset, LLVMBuildMul(builder, index, ir_i64(step.scale), ""), "");
        offset = LLVMBuildAdd(builder, offset, ir_i64(step.offset), "");
    }
    return offset;
}

static void interleave(const survey *self, LLVMValueRef flat, unsigned lanes) {
    EACH (LLVMValueRef, access, &self->accesses) {
        ir_build_before(access);
        LLVMValueRef lane =
            LLVMBuildZExt(builder, LLVMGetParam(flat, FLAT_LANE), LLVMInt64Type(), "");
        LLVMValueRef offset = LLVMBuildAdd(
            builder,
            LLVMBuildMul(builder, build_offset(self, ir_address_of(access)), ir_i64(lanes), ""),
            LLVMBuildMul(builder, lane, ir_i64(self->element_bytes), ""), "");
        LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0,
                       LLVMBuildGEP2(builder, LLVMInt8Type(), self->local, &offset, 1, ""));
    }
    EACH (LLVMValueRef, fill, &self->fills)
        LLVMSetOperand(
            fill, 2,
            LLVMConstInt(LLVMTypeOf(LLVMGetOperand(fill, 2)), length_of(fill) * lanes, false));
}

map locals_interleave(LLVMValueRef flat, unsigned lanes) {
    map changed = {0};
    const block_order order = order_blocks(flat);
    EACH_IN_BLOCK (local, LLVMGetEntryBasicBlock(flat)) {
        survey found = {.local = local};
        if (!LLVMIsAAllocaInst(local) || !follow(&found, local) || found.element_bytes == 0 ||
            found.element_bytes > sizeof(uint64_t) || !sort_bulk(&found, &order))
            continue;
        EACH (LLVMValueRef, call, &found.piecemeal)
            spell_out(&found, call);
        interleave(&found, flat, lanes);
        map_add(&changed, local);
    }
    return changed;
}
