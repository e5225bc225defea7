// Moves a kernel's shared variables into its dynamic shared memory, where they are too large.
#include "lower/large_shared.h"

#include "lower/addresses.h"
#include "lower/layout.h"
#include "lower/reach.h"
#include "lower/target.h"

typedef struct {
    LLVMValueRef base;
    map offsets; // From each variable to a constant.
} packing;

static LLVMValueRef build_address(const void *context, LLVMValueRef variable) {
    const packing *self = context;
    return LLVMConstGEP2(LLVMInt8Type(), self->base,
                         (LLVMValueRef[]){map_get(&self->offsets, variable)}, 1);
}

static void move_variables(const program *self, const kernel *entry, LLVMValueRef base) {
    packing packed = {.base = base};
    map used = {0};
    const list instructions = ir_instructions(entry->function);
    EACH (LLVMValueRef, instruction, &instructions)
        reach_add_operands(instruction, &used);
    uint64_t end = 0;
    // In the order that gave the kernel's size.
    EACH (LLVMValueRef, variable, &self->shared.keys)
        if (map_has(&used, variable))
            map_put(&packed.offsets, variable, ir_i64(layout_append(self, variable, &end)));
    EACH (LLVMValueRef, variable, &used.keys)
        if (ir_space(variable) == SPACE_SHARED && LLVMIsDeclaration(variable))
            map_put(&packed.offsets, variable, ir_i64(rh_kernel_added_shared_bytes(&entry->info)));
    addresses_replace_in(&(address_plan){packed.offsets, build_address, &packed}, entry->function);
}

static bool names_shared(LLVMValueRef instruction) {
    map named = {0};
    reach_add_operands(instruction, &named);
    EACH (LLVMValueRef, global, &named.keys)
        if (ir_space(global) == SPACE_SHARED)
            return true;
    return false;
}

void large_shared_move(const program *self) {
    LLVMValueRef base = NULL;
    EACH (const kernel *, each, &self->kernels) {
        if (rh_kernel_added_shared_bytes(&each->info) == 0)
            continue;
        if (base == NULL) {
            reach_inline_users(self->module, names_shared);
            target_run_passes(NULL, self->module, "always-inline");
            base = LLVMAddGlobalInAddressSpace(self->module, LLVMArrayType2(LLVMInt8Type(), 0),
                                               "__rh_all_shared", SPACE_SHARED);
            LLVMSetAlignment(base, RH_CPU_ALIGNMENT);
        }
        move_variables(self, each, base);
    }
}
