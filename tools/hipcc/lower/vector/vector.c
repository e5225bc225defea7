// Takes each kernel through the steps that make its vector code.
#include "lower/vector/vector.h"

#include "lower/image.h"
#include "lower/library.h"
#include "lower/target.h"
#include "lower/vector/entry.h"
#include "lower/vector/flatten.h"
#include "lower/vector/locals.h"
#include "lower/vector/split.h"
#include "lower/vector/suitable.h"

#include <stdio.h>

#define NARROW_LANES 16
#define WIDE_LANES 32

// Leaves each barrier at the end of its block, and each value of a loop inside that loop.
static const char before_split[] = "globaldce,function(mem2reg,sccp,instsimplify,adce,lcssa)";

// Each round of inlining makes the next one's calls direct.
static const char after_split[] =
    "function(sroa),always-inline,always-inline,always-inline,globaldce,function(sroa,simplifycfg,"
    "early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),early-cse,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg)";

// Each kernel has two rows of the table.
static const kernel *kernel_at(const program *self, size_t row) {
    return self->kernels.items[row % self->kernels.count];
}

static const analysis *analyse(LLVMValueRef flat, unsigned lanes, map whole_locals) {
    return shapes_analyse(flat, (shape_sources){.lanes = lanes,
                                                .counters = {LLVMGetParam(flat, FLAT_X),
                                                             LLVMGetParam(flat, FLAT_LANE)},
                                                .whole_locals = whole_locals});
}

static const char *objection_to(const kernel *entry, LLVMValueRef flat) {
    if (flat == NULL)
        return "it is recursive, very large, or uses function pointers";
    const char *objection = suitable_objection(flat);
    if (objection != NULL || (entry->info.flags & RH_KERNEL_USES_WARP))
        return objection;
    return suitable_is_slower(analyse(flat, NARROW_LANES, (map){0}))
               ? "its loops would mostly gather"
               : NULL;
}

list vector_prepare(const program *self) {
    const list flat = flatten_kernels(self);
    for (size_t i = 0; i < flat.count; i++) {
        const char *objection = objection_to(kernel_at(self, i), flat.items[i]);
        if (objection == NULL) {
            locality_improve(flat.items[i]);
            continue;
        }
        if (self->options->remarks && i < self->kernels.count)
            fprintf(stderr, "hipcc: remark: %s is not vectorised for the CPU: %s\n",
                    ir_plain_name(kernel_at(self, i)->info.name), objection);
        if (flat.items[i] != NULL)
            ir_make_internal(flat.items[i]);
        flat.items[i] = NULL;
    }
    return flat;
}

// Rows of 16 are common where blocks have rows at all. Otherwise two registers a value hide
// latency, and halve the cost of a barrier.
static unsigned choose_lanes(const program *self, const kernel *entry, LLVMValueRef flat,
                             rh_vector_isa isa) {
    if (entry->info.flags & RH_KERNEL_USES_WARP)
        return self->options->warp_size;
    const bool has_rows = LLVMGetFirstUse(LLVMGetParam(flat, FLAT_Y)) != NULL;
    return has_rows || isa == RH_ISA_AVX2 ? NARROW_LANES : WIDE_LANES;
}

static widener *widen(const program *self, const kernel *entry, LLVMValueRef flat,
                      rh_vector_isa isa) {
    widener *out = NEW(widener, 1);
    *out = (widener){.module = self->module,
                     .isa = isa,
                     .frame_alignment = RH_CACHE_LINE,
                     .lanes = choose_lanes(self, entry, flat, isa)};
    out->facts = analyse(flat, out->lanes, locals_interleave(flat, out->lanes));
    out->together = together_analyse(flat);
    LLVMTypeRef pointer = ir_pointer_type();
    LLVMTypeRef number = LLVMInt32Type();
    LLVMTypeRef types[] = {pointer, pointer,         pointer, number, number,
                           number,  LLVMInt64Type(), number,  pointer};
    out->step = LLVMAddFunction(self->module, "step",
                                LLVMFunctionType(number, types, STEP_PARAMETER_COUNT, false));
    flatten_mark_inputs(out->step);
    ir_force_inline(out->step);
    LLVMSetSubprogram(out->step, LLVMGetSubprogram(flat));
    control_widen(out);
    LLVMDeleteFunction(flat);
    return out;
}

static LLVMValueRef finish(const kernel *entry, widener *out, map *scopes) {
    const list states = split_at_barriers(out);
    out->frame_bytes = rh_round_up(out->frame_bytes, out->frame_alignment);
    LLVMValueRef function = entry_build(out, entry->info.name, &states);
    ir_make_internal(out->step);
    map_put(scopes, function, LLVMGetSubprogram(out->step));
    return image_vector_kernel(function, out->lanes, out->frame_bytes);
}

void vector_write_object(const program *self, const list *flat, rh_vector_isa isa,
                         const char *path) {
    LLVMTargetMachineRef machine = target_x86(isa == RH_ISA_AVX2 ? "x86-64-v3" : "x86-64-v4", true);
    list widened = {0};
    for (size_t i = 0; i < flat->count; i++)
        list_add(&widened, flat->items[i] == NULL
                               ? NULL
                               : widen(self, kernel_at(self, i), flat->items[i], isa));
    target_run_passes(machine, self->module, before_split);
    list rows = {0};
    map scopes = {0};
    EACH (widener *, out, &widened)
        list_add(&rows, out == NULL ? image_vector_kernel(NULL, 0, 0)
                                    : finish(kernel_at(self, rows.count), out, &scopes));
    image_define_vectors(self, self->module, isa, &rows);
    library_link(self->module, LIBRARY_CPU_GROUPS);
    target_adopt(machine, self->module);
    target_run_passes(machine, self->module, after_split);
    EACH (LLVMValueRef, function, &scopes.keys)
        LLVMSetSubprogram(function, map_get(&scopes, function)); // Its lines are the step's.
    target_write_object(machine, self->module, path);
}

void vector_write_nothing(const program *self, rh_vector_isa isa, const char *path) {
    list rows = {0};
    while (rows.count < 2 * self->kernels.count)
        list_add(&rows, image_vector_kernel(NULL, 0, 0));
    LLVMModuleRef module = target_new_data_module();
    image_define_vectors(self, module, isa, &rows);
    target_write_data(module, path);
}
