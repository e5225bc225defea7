// Gives shared and device variables their places on the CPU.
#include "lower/layout.h"

#include "lower/check.h"
#include "lower/reach.h"

static uint64_t alignment_of(const program *self, LLVMValueRef global) {
    const uint64_t alignment = rh_max(LLVMGetAlignment(global),
                                      LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self->module),
                                                             LLVMGlobalGetValueType(global)));
    if (alignment > RH_CPU_ALIGNMENT)
        check_refuse(global, text_format("'%s' is aligned to more than %d bytes", ir_name(global),
                                         RH_CPU_ALIGNMENT));
    return alignment;
}

uint64_t layout_append(const program *self, LLVMValueRef global, uint64_t *end) {
    const uint64_t start = rh_round_up(*end, alignment_of(self, global));
    *end = start + ir_size(self->module, LLVMGlobalGetValueType(global));
    return start;
}

// On a cache line, so that a vector of its elements never straddles two.
static rh_extent *place_after(const program *self, LLVMValueRef global, uint64_t end) {
    if (self->options->address_sanitizer && end != 0)
        end += LAYOUT_GAP_BYTES;
    rh_extent *extent = NEW(rh_extent, 1);
    extent->offset = rh_round_up(end, rh_max(alignment_of(self, global), RH_CACHE_LINE));
    extent->size = ir_size(self->module, LLVMGlobalGetValueType(global));
    return extent;
}

// A function may serve several kernels, so its variable has the same offset in them all.
static void place_shared(program *self, LLVMValueRef global, const list *kernels) {
    uint64_t end = 0;
    EACH (const kernel *, each, kernels) {
        const rh_extent *last =
            each->shared.count ? each->shared.items[each->shared.count - 1] : NULL;
        end = last == NULL ? end : rh_max(end, last->offset + last->size);
    }
    const rh_extent *extent = place_after(self, global, end);
    map_put(&self->shared, global, extent);
    EACH (kernel *, each, kernels) {
        list_add(&each->shared, extent);
        uint64_t packed = each->info.static_shared_bytes;
        layout_append(self, global, &packed);
        each->info.static_shared_bytes = (uint32_t)rh_min(packed, INT32_MAX);
    }
}

static void lay_out_shared(program *self) {
    map users = {0};
    EACH (kernel *, each, &self->kernels) {
        EACH (LLVMValueRef, global, &each->reach) {
            if (ir_space(global) != SPACE_SHARED || LLVMIsDeclaration(global))
                continue;
            if (!map_has(&users, global))
                map_put(&users, global, NEW(list, 1));
            list_add(map_get(&users, global), each);
        }
    }
    EACH (LLVMValueRef, global, &users.keys)
        place_shared(self, global, map_get(&users, global));
}

// A constant that holds the address of such a variable differs between devices too.
static bool needs_instance(const program *self, LLVMValueRef global) {
    if (LLVMIsDeclaration(global) || ir_space(global) == SPACE_SHARED)
        return false;
    EACH (LLVMValueRef, named, reach_direct(global)) {
        if (ir_space(named) == SPACE_SHARED || program_index_variable(named) != NULL)
            check_refuse(global,
                         text_format("the address of '%s' is not a constant", ir_name(named)));
        if (map_has(&self->instanced, named))
            return true;
    }
    return map_has(&self->listed, global) ||
           (ir_space(global) != SPACE_GENERIC && !LLVMIsGlobalConstant(global));
}

static void lay_out_instance(program *self) {
    for (size_t known = SIZE_MAX; known != self->instanced.keys.count;) {
        known = self->instanced.keys.count;
        EACH_VARIABLE (global, self->module) {
            if (map_has(&self->instanced, global) || !needs_instance(self, global))
                continue;
            const rh_extent *extent = place_after(self, global, self->instance_bytes);
            map_put(&self->instanced, global, extent);
            self->instance_bytes = extent->offset + rh_max(extent->size, 1);
        }
    }
    if (self->options->address_sanitizer && self->instance_bytes != 0)
        self->instance_bytes += LAYOUT_GAP_BYTES;
}

void layout_variables(program *self) {
    lay_out_shared(self);
    lay_out_instance(self);
}
