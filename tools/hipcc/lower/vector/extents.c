// Which bytes of shared memory each load and store of a sized form touches.
#include "lower/vector/extents.h"

static const extent *extent_of(LLVMValueRef access) {
    extent *found = NEW(extent, 1);
    for (found->root = ir_address_of(access); ir_is_constant_offset(found->root);
         found->root = LLVMGetOperand(found->root, 0))
        found->start += LLVMConstIntGetSExtValue(LLVMGetOperand(found->root, 1));
    found->end = found->start + (int64_t)ir_access_size(access);
    return found;
}

// False if the pointer goes anywhere but to plain loads and stores.
static bool find_accesses(LLVMValueRef pointer, map *accesses) {
    const list users = ir_users(pointer);
    EACH (LLVMValueRef, user, &users) {
        if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer))
            map_put(accesses, user, extent_of(user));
        else if (!LLVMIsAGetElementPtrInst(user) || !find_accesses(user, accesses))
            return false;
    }
    return true;
}

map extents_find(LLVMValueRef shared) {
    map accesses = {0};
    return find_accesses(shared, &accesses) ? accesses : (map){0};
}
