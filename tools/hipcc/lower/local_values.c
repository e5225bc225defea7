#include "lower/local_values.h"

#include "lower/addresses.h"
#include "lower/program.h"

static LLVMValueRef build_copy(const void *plan, LLVMValueRef constant) {
    LLVMValueRef local = ir_local(LLVMGlobalGetValueType(constant));
    LLVMSetAlignment(local, (unsigned)rh_max(LLVMGetAlignment(local), LLVMGetAlignment(constant)));
    LLVMBuildStore(builder, addresses_build(plan, LLVMGetInitializer(constant)), local);
    return local;
}

void local_values_build(LLVMModuleRef module) {
    address_plan computed = {0};
    EACH_VARIABLE (global, module)
        if (ir_space(global) == SPACE_SHARED || program_index_variable(global) != NULL)
            map_add(&computed.chosen, global);
    address_plan plan = {.build = build_copy, .context = &plan};
    for (size_t known = SIZE_MAX; known != plan.chosen.keys.count;) {
        known = plan.chosen.keys.count;
        EACH_VARIABLE (global, module) {
            if (LLVMGetLinkage(global) == LLVMPrivateLinkage && LLVMIsGlobalConstant(global) &&
                addresses_are_in(&computed, LLVMGetInitializer(global))) {
                map_add(&computed.chosen, global);
                map_add(&plan.chosen, global);
            }
        }
    }
    if (plan.chosen.keys.count > 0)
        addresses_replace(&plan, module);
}
