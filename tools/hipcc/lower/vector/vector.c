// Takes each kernel through the steps that make its vector code.
#include "lower/vector/vector.h"

#include "lower/library.h"
#include "lower/target.h"
#include "lower/vector/barriers.h"
#include "lower/vector/demand.h"
#include "lower/vector/entry.h"
#include "lower/vector/exchange.h"
#include "lower/vector/flatten.h"
#include "lower/vector/indices.h"
#include "lower/vector/locals.h"
#include "lower/vector/masks.h"
#include "lower/vector/sized.h"
#include "lower/vector/split.h"
#include "lower/vector/suitable.h"
#include "lower/vector/trees.h"
#include "lower/vector/unread.h"
#include "lower/vector/waits.h"

#include <stdio.h>

#define TILE_LANES 8
#define NARROW_LANES 16
#define WIDE_LANES 32
// In instructions. A second form for AVX2 would take seconds to compile for a kernel this large.
#define MAX_AVX2_SIZE 5000

// Leaves each barrier at the end of its block, and each value of a loop inside that loop.
static const char before_split[] = "globaldce,function(mem2reg,sccp,instsimplify,adce,lcssa)";

// Each round of inlining makes the next one's calls direct.
static const char after_split[] =
    "function(lower-expect,sroa),always-inline,always-inline,always-inline,globaldce,"
    "function(sroa,simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,"
    "simplifycfg,loop-mssa(loop-rotate,licm),loop(indvars),early-cse,dse,"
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

static vector_source prepare(const program *self, const kernel *entry, flat_forms flat) {
    const char *objection = flat.by_rows == NULL
                                ? "it is recursive, very large, or uses function pointers"
                                : suitable_objection(flat.by_rows);
    if (objection != NULL) {
        remark(self, entry, objection);
        return (vector_source){0};
    }
    const analysis *facts = entry->info.flags & RH_KERNEL_USES_WARP
                                ? NULL
                                : analyse(flat.by_rows, NARROW_LANES, (map){0});
    const bool exchanges = facts != NULL && exchange_is_likely(entry, facts);
    if (facts != NULL && !exchanges && suitable_is_slower(facts)) {
        remark(self, entry, "its loops would mostly gather");
        return (vector_source){.flat.by_rows = flat.by_rows, .is_serial = true};
    }
    if (flat.across_rows != NULL && suitable_objection(flat.across_rows) != NULL)
        flat.across_rows = NULL;
    if (flat.sized != NULL &&
        (suitable_objection(flat.sized) != NULL || !sized_pays(flat.sized, flat.threads)))
        flat.sized = NULL;
    vector_source source = {.flat = flat,
                            .is_for_short_grids = indices_bound_grid(flat.by_rows),
                            .never_waits = waits_are_impossible(flat.by_rows),
                            .exchanges = exchanges};
    const list functions = flatten_functions(&flat);
    EACH (LLVMValueRef, function, &functions) {
        exchange_finish_broadcasts(entry, function);
        locality_improve(function);
        if (function != flat.sized)
            barriers_sink(function);
    }
    source.skips_whole_avx2 =
        ir_instructions(flat.by_rows).count > MAX_AVX2_SIZE ||
        (flat.across_rows == NULL && !flatten_has_rows(flat.by_rows) &&
         !suitable_gains_by_whole_groups(analyse(flat.by_rows, NARROW_LANES, (map){0})));
    return source;
}

const vector_source *vector_prepare(const program *self) {
    const flat_forms *flat = flatten_kernels(self);
    vector_source *sources = NEW(vector_source, self->kernels.count);
    for (size_t i = 0; i < self->kernels.count; i++) {
        sources[i] = prepare(self, self->kernels.items[i], flat[i]);
        const list functions = flatten_functions(&flat[i]);
        EACH (LLVMValueRef, function, &functions)
            ir_make_internal(function); // Those that a form does not use go.
        if (flat[i].is_inside != NULL)
            ir_make_internal(flat[i].is_inside);
    }
    return sources;
}

// Where blocks have rows at all, those of 16 and of 8 are common. Otherwise two registers a value
// hide latency, and halve the cost of a barrier.
static unsigned choose_lanes(const program *self, const kernel *entry, bool exchanges,
                             LLVMValueRef flat, vector_form form) {
    if (exchanges && flatten_has_rows(flat) && form == FORM_RAGGED)
        return NARROW_LANES;
    if (exchanges || (entry->info.flags & RH_KERNEL_USES_WARP))
        return self->options->warp_size;
    if (flatten_has_rows(flat))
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
    if (out->threads != 0) // Its frames turn into registers anyway.
        out->together.common = (map){0};
    out->pending = pending_find(&out->together);
}

static rh_cut choose_cut(const flat_forms *forms, LLVMValueRef flat, vector_form form) {
    if (flat == forms->across_rows)
        return RH_CUT_BLOCK;
    return form == FORM_RAGGED || flatten_has_rows(flat) ? RH_CUT_ROWS : RH_CUT_ONE_ROW;
}

static widener *widen(const program *self, const kernel *entry, const vector_source *source,
                      LLVMValueRef flat, vector_form form) {
    const flat_forms *forms = &source->flat;
    widener *out = NEW(widener, 1);
    *out = (widener){.module = self->module,
                     .isa = form == FORM_AVX512 ? RH_ISA_AVX512 : RH_ISA_AVX2,
                     .is_whole = form != FORM_RAGGED,
                     .cut = choose_cut(forms, flat, form),
                     .threads = flat == forms->sized ? forms->threads : 0,
                     .frame_alignment = RH_CACHE_LINE,
                     .lanes = choose_lanes(self, entry, source->exchanges, flat, form)};
    rewrite(out, flat);
    out->skips_idle =
        out->cut == RH_CUT_ONE_ROW && out->threads == 0 &&
        (out->together.holds ? !out->together.may_thin_out : !out->together.has_stops);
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

static LLVMValueRef finish(const char *name, widener *out, map *scopes, rh_vector_kernel *facts) {
    const list states = split_at_barriers(out);
    out->frame_bytes = rh_round_up(out->frame_bytes, out->frame_alignment);
    LLVMValueRef function = entry_build(out, name, &states);
    ir_make_internal(out->step);
    map_put(scopes, function, LLVMGetSubprogram(out->step));
    facts->frame_bytes = (uint32_t)out->frame_bytes;
    facts->lanes = (uint8_t)out->lanes;
    facts->cut = (uint8_t)out->cut;
    facts->pauses = entry_pauses(out, &states);
    return function;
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

// What one kernel has in the form at hand.
typedef struct {
    LLVMValueRef serial;
    widener *general, *sized;
    LLVMValueRef sized_shared; // Once it is finished.
} draft;

// Functions that are needed later must outlast the passes before the split.
static draft start(const program *self, const kernel *entry, const vector_source *source,
                   vector_form form) {
    const flat_forms *flat = &source->flat;
    draft made = {0};
    if (source->is_serial && form == FORM_RAGGED)
        LLVMSetLinkage(made.serial = flat->by_rows, LLVMExternalLinkage);
    if (source->is_serial || flat->by_rows == NULL ||
        (form == FORM_AVX2 && source->skips_whole_avx2))
        return made;
    const bool is_across = form == FORM_RAGGED && flat->across_rows != NULL;
    made.general = widen(self, entry, source, is_across ? flat->across_rows : flat->by_rows, form);
    // Only AVX-512 has the registers for it.
    if (form == FORM_AVX512 && flat->sized != NULL && made.general->together.holds &&
        made.general->skips_idle) {
        made.sized = widen(self, entry, source, flat->sized, form);
        LLVMSetLinkage(flat->is_inside, LLVMExternalLinkage);
    }
    return made;
}

static LLVMValueRef finish_row(const kernel *entry, const vector_source *source, draft *made,
                               map *scopes) {
    if (made->serial != NULL)
        return finish_serial(entry, made->serial, scopes);
    rh_vector_kernel facts = {.is_for_short_grids = source->is_for_short_grids,
                              .never_waits = source->never_waits};
    LLVMValueRef function =
        made->general != NULL ? finish(entry->info.name, made->general, scopes, &facts) : NULL;
    if (made->sized != NULL) {
        LLVMValueRef sized = finish(text_format("%s.sized", entry->info.name), made->sized, scopes,
                                    &(rh_vector_kernel){0});
        made->sized_shared = LLVMGetParam(sized, SIZED_SHARED);
        function = entry_build_choice(text_format("%s.either", entry->info.name), &source->flat,
                                      sized, function);
    }
    return image_vector_kernel(function, facts);
}

void vector_write_object(const program *self, const vector_source *sources, vector_form form,
                         const char *path) {
    LLVMTargetMachineRef machine =
        target_x86(form == FORM_AVX512 ? "x86-64-v4" : "x86-64-v3", true);
    // It would take a quarter of the code generator's time, and a vector's work hides what it
    // saves.
    target_configure("-disable-lsr");
    const size_t count = self->kernels.count;
    draft *drafts = NEW(draft, count);
    for (size_t i = 0; i < count; i++)
        drafts[i] = start(self, self->kernels.items[i], &sources[i], form);
    target_run_passes(machine, self->module, before_split);
    list rows = {0};
    map scopes = {0};
    for (size_t i = 0; i < count; i++)
        list_add(&rows, finish_row(self->kernels.items[i], &sources[i], &drafts[i], &scopes));
    image_define_vectors(self, self->module, form, &rows);
    library_link(self->module, LIBRARY_CPU_GROUPS);
    target_adopt(machine, self->module);
    target_run_passes(machine, self->module, after_split);
    for (size_t i = 0; i < count; i++) {
        if (drafts[i].sized != NULL) {
            trees_pack(drafts[i].sized_shared);
            unread_drop_stores(drafts[i].sized_shared);
        }
    }
    demand_trim_shuffles(self->module);
    if (form == FORM_AVX512)
        masks_settle_unions(self->module);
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
