// Interleaves the lanes' copies of local arrays.
#include "lower/vector/locals.h"

#include "lower/vector/flatten.h"

typedef struct {
    LLVMValueRef local;
    uint64_t element_bytes; // 0 until an access is found.
    list accesses;
    list fills;
} survey;

static bool note_access(survey *self, LLVMValueRef access, LLVMValueRef pointer) {
    LLVMValueRef moved = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
    const uint64_t size = ir_size(LLVMGetGlobalParent(ir_function_of(access)), LLVMTypeOf(moved));
    if (self->element_bytes == 0)
        self->element_bytes = size;
    list_add(&self->accesses, access);
    return moved != pointer && size == self->element_bytes && LLVMGetAlignment(access) >= size;
}

// False if the address goes anywhere but to such accesses, and to fills that are alike in all
// lanes.
static bool follow(survey *self, LLVMValueRef pointer, LLVMBasicBlockRef entry) {
    const list users = ir_users(pointer);
    EACH (LLVMValueRef, user, &users) {
        const bool accesses = LLVMIsALoadInst(user) || LLVMIsAStoreInst(user);
        const bool fills = LLVMIsAMemSetInst(user) && pointer == self->local &&
                           LLVMGetInstructionParent(user) == entry &&
                           LLVMIsAConstant(LLVMGetOperand(user, 1)) &&
                           LLVMIsAConstant(LLVMGetOperand(user, 2));
        if (fills)
            list_add(&self->fills, user);
        else if (accesses ? !note_access(self, user, pointer)
                 : LLVMIsAGetElementPtrInst(user)
                     ? !follow(self, user, entry)
                     : !text_starts(ir_callee_name(user), "llvm.lifetime."))
            return false;
    }
    return true;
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
        LLVMSetOperand(fill, 2,
                       LLVMConstInt(LLVMTypeOf(LLVMGetOperand(fill, 2)),
                                    LLVMConstIntGetZExtValue(LLVMGetOperand(fill, 2)) * lanes,
                                    false));
}

static bool fills_whole_elements(const survey *self) {
    EACH (LLVMValueRef, fill, &self->fills)
        if (LLVMConstIntGetZExtValue(LLVMGetOperand(fill, 2)) % self->element_bytes != 0)
            return false;
    return true;
}

map locals_interleave(LLVMValueRef flat, unsigned lanes) {
    map changed = {0};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(flat);
    EACH_IN_BLOCK (local, entry) {
        survey found = {.local = local};
        if (LLVMIsAAllocaInst(local) && follow(&found, local, entry) && found.element_bytes != 0 &&
            fills_whole_elements(&found)) {
            interleave(&found, flat, lanes);
            map_add(&changed, local);
        }
    }
    return changed;
}
