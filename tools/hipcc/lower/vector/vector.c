// Takes each kernel through the steps that make its vector code.
#include "lower/vector/vector.h"

#include "lower/library.h"
#include "lower/target.h"
#include "lower/vector/barriers.h"
#include "lower/vector/entry.h"
#include "lower/vector/flatten.h"
#include "lower/vector/indices.h"
#include "lower/vector/locals.h"
#include "lower/vector/split.h"
#include "lower/vector/suitable.h"

#include <stdio.h>

#define TILE_LANES 8
#define NARROW_LANES 16
#define WIDE_LANES 32

// Leaves each barrier at the end of its block, and each value of a loop inside that loop.
static const char before_split[] = "globaldce,function(mem2reg,sccp,instsimplify,adce,lcssa)";

// Each round of inlining makes the next one's calls direct.
static const char after_split[] =
    "function(sroa),always-inline,always-inline,always-inline,globaldce,function(sroa,simplifycfg,"
    "early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,loop-mssa(loop-rotate,licm),loop("
    "indvars),early-cse,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg)";

static const analysis *analyse(LLVMValueRef flat, unsigned lanes, map whole_locals) {
    return shapes_analyse(flat, (shape_sources){.lanes = lanes,
                                                .counters = {LLVMGetParam(flat, FLAT_X),
                                                             LLVMGetParam(flat, FLAT_LANE)},
                                                .whole_locals = whole_locals});
}

static void remark(const program *self, const kernel *entry, const char *objection) {
    if (self->options->remarks)
        fprintf(stderr, "hipcc: remark: %s is not vectorised for the CPU: %s\n",
                ir_plain_name(entry->info.name), objection);
}

static void improve(LLVMValueRef flat) {
    locality_improve(flat);
    barriers_sink(flat);
}

static vector_source prepare(const program *self, const kernel *entry, LLVMValueRef by_rows,
                             LLVMValueRef across_rows) {
    const char *objection = by_rows == NULL
                                ? "it is recursive, very large, or uses function pointers"
                                : suitable_objection(by_rows);
    if (objection != NULL) {
        remark(self, entry, objection);
        return (vector_source){0};
    }
    if (!(entry->info.flags & RH_KERNEL_USES_WARP) &&
        suitable_is_slower(analyse(by_rows, NARROW_LANES, (map){0}))) {
        remark(self, entry, "its loops would mostly gather");
        return (vector_source){.by_rows = by_rows, .is_serial = true};
    }
    vector_source source = {.by_rows = by_rows, .is_for_short_grids = indices_bound_grid(by_rows)};
    improve(by_rows);
    if (across_rows != NULL && suitable_objection(across_rows) == NULL)
        improve(source.across_rows = across_rows);
    return source;
}

const vector_source *vector_prepare(const program *self) {
    const list flat = flatten_kernels(self);
    const size_t count = self->kernels.count;
    vector_source *sources = NEW(vector_source, count);
    for (size_t i = 0; i < count; i++)
        sources[i] = prepare(self, self->kernels.items[i], flat.items[i], flat.items[count + i]);
    EACH (LLVMValueRef, function, &flat)
        if (function != NULL)
            ir_make_internal(function); // Those that a form does not use go.
    return sources;
}

static bool has_rows(LLVMValueRef flat) {
    return LLVMGetFirstUse(LLVMGetParam(flat, FLAT_Y)) != NULL ||
           LLVMGetFirstUse(LLVMGetParam(flat, FLAT_Z)) != NULL;
}

// Where blocks have rows at all, those of 16 and of 8 are common. Otherwise two registers a value
// hide latency, and halve the cost of a barrier.
static unsigned choose_lanes(const program *self, const kernel *entry, LLVMValueRef flat,
                             vector_form form) {
    if (entry->info.flags & RH_KERNEL_USES_WARP)
        return self->options->warp_size;
    if (has_rows(flat))
        return form == FORM_RAGGED ? TILE_LANES : NARROW_LANES;
    return form == FORM_AVX512 ? WIDE_LANES : NARROW_LANES;
}

static void rewrite(widener *out, LLVMValueRef flat) {
    if (out->is_whole)
        indices_align_rows(flat, out->lanes);
    const map locals = locals_interleave(flat, out->lanes);
    indices_extend_early(analyse(flat, out->lanes, locals));
    out->bundles = bundles_form(analyse(flat, out->lanes, locals));
    out->facts = analyse(flat, out->lanes, locals);
    out->together = together_analyse(flat);
    out->pending = pending_find(out->facts);
}

static widener *widen(const program *self, const kernel *entry, const vector_source *source,
                      vector_form form) {
    const bool across = form == FORM_RAGGED && source->across_rows != NULL;
    LLVMValueRef flat = across ? source->across_rows : source->by_rows;
    widener *out = NEW(widener, 1);
    *out = (widener){.module = self->module,
                     .isa = form == FORM_AVX512 ? RH_ISA_AVX512 : RH_ISA_AVX2,
                     .is_whole = form != FORM_RAGGED,
                     .cut = across                                  ? RH_CUT_BLOCK
                            : form == FORM_RAGGED || has_rows(flat) ? RH_CUT_ROWS
                                                                    : RH_CUT_ONE_ROW,
                     .frame_alignment = RH_CACHE_LINE,
                     .lanes = choose_lanes(self, entry, flat, form)};
    rewrite(out, flat);
    out->skips_idle =
        out->cut == RH_CUT_ONE_ROW && out->together.holds && !out->together.may_thin_out;
    LLVMTypeRef pointer = ir_pointer_type();
    LLVMTypeRef number = LLVMInt32Type();
    LLVMTypeRef types[] = {pointer, pointer,         pointer, number,  number,
                           number,  LLVMInt64Type(), number,  pointer, number};
    out->step = LLVMAddFunction(self->module, "step",
                                LLVMFunctionType(number, types, STEP_PARAMETER_COUNT, false));
    flatten_mark_inputs(out->step);
    ir_force_inline(out->step);
    LLVMSetSubprogram(out->step, LLVMGetSubprogram(flat));
    control_widen(out);
    LLVMDeleteFunction(flat);
    return out;
}

static LLVMValueRef finish(const kernel *entry, const vector_source *source, widener *out,
                           map *scopes) {
    const list states = split_at_barriers(out);
    out->frame_bytes = rh_round_up(out->frame_bytes, out->frame_alignment);
    LLVMValueRef function = entry_build(out, entry->info.name, &states);
    ir_make_internal(out->step);
    map_put(scopes, function, LLVMGetSubprogram(out->step));
    return image_vector_kernel(function,
                               (rh_vector_kernel){.frame_bytes = (uint32_t)out->frame_bytes,
                                                  .lanes = (uint8_t)out->lanes,
                                                  .is_for_short_grids = source->is_for_short_grids,
                                                  .cut = (uint8_t)out->cut,
                                                  .pauses = entry_pauses(out, &states)});
}

// It has no use for groups, so any size will do for them.
static LLVMValueRef finish_serial(const kernel *entry, LLVMValueRef flat, map *scopes) {
    ir_make_internal(flat);
    ir_force_inline(flat);
    LLVMValueRef function = entry_build_serial(flat, entry->info.name);
    map_put(scopes, function, LLVMGetSubprogram(flat));
    return image_vector_kernel(function,
                               (rh_vector_kernel){.lanes = RH_MAX_WARP_LANES, .cut = RH_CUT_BLOCK});
}

void vector_write_object(const program *self, const vector_source *sources, vector_form form,
                         const char *path) {
    LLVMTargetMachineRef machine =
        target_x86(form == FORM_AVX512 ? "x86-64-v4" : "x86-64-v3", true);
    const size_t count = self->kernels.count;
    widener **widened = NEW(widener *, count);
    LLVMValueRef *serial = NEW(LLVMValueRef, count);
    for (size_t i = 0; i < count; i++) {
        if (sources[i].is_serial && form == FORM_RAGGED)
            LLVMSetLinkage(serial[i] = sources[i].by_rows, LLVMExternalLinkage);
        else if (!sources[i].is_serial && sources[i].by_rows != NULL)
            widened[i] = widen(self, self->kernels.items[i], &sources[i], form);
    }
    target_run_passes(machine, self->module, before_split);
    list rows = {0};
    map scopes = {0};
    for (size_t i = 0; i < count; i++) {
        const kernel *entry = self->kernels.items[i];
        list_add(&rows, widened[i] != NULL  ? finish(entry, &sources[i], widened[i], &scopes)
                        : serial[i] != NULL ? finish_serial(entry, serial[i], &scopes)
                                            : image_vector_kernel(NULL, (rh_vector_kernel){0}));
    }
    image_define_vectors(self, self->module, form, &rows);
    library_link(self->module, LIBRARY_CPU_GROUPS);
    target_adopt(machine, self->module);
    target_run_passes(machine, self->module, after_split);
    EACH (LLVMValueRef, function, &scopes.keys)
        LLVMSetSubprogram(function, map_get(&scopes, function)); // Its lines are the step's.
    target_write_object(machine, self->module, path);
}

void vector_write_nothing(const program *self, vector_form form, const char *path) {
    list rows = {0};
    while (rows.count < self->kernels.count)
        list_add(&rows, image_vector_kernel(NULL, (rh_vector_kernel){0}));
    LLVMModuleRef module = target_new_data_module();
    image_define_vectors(self, module, form, &rows);
    target_write_data(module, path);
}
