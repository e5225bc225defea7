// Writes the tables of kernel/image.h and kernel/cpu_code.h, field by field.
#include "lower/image.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(rh_image) == 56 && sizeof(rh_kernel_info) == 48 &&
                  sizeof(rh_variable_info) == 24 && sizeof(rh_cpu_code) == 56 &&
                  sizeof(rh_thread_kernel) == 24 && sizeof(rh_vector_kernel) == 16,
              "a table has changed, so its writer must too");

static LLVMValueRef characters(const char *text) {
    return LLVMConstStringInContext2(LLVMGetGlobalContext(), text, strlen(text), false);
}

static LLVMValueRef half_word(uint16_t value) {
    return LLVMConstInt(LLVMInt16Type(), value, false);
}

static LLVMValueRef string(const program *self, const char *text) {
    return ir_constant(self->module, characters(text));
}

static LLVMValueRef kernel_table(const program *self) {
    list rows = {0};
    EACH (const kernel *, each, &self->kernels) {
        const rh_kernel_info *info = &each->info;
        list params = {0};
        for (uint32_t i = 0; i < info->param_count; i++)
            list_add(&params,
                     IR_RECORD(ir_i32(info->params[i].offset), ir_i32(info->params[i].size)));
        list_add(&rows, IR_RECORD(string(self, info->name), string(self, info->ptx_name),
                                  ir_array(self->module, &params), ir_i32(info->param_count),
                                  ir_i32(info->param_bytes), ir_i32(info->static_shared_bytes),
                                  ir_i32(info->max_threads), ir_i32(info->flags)));
    }
    return ir_array(self->module, &rows);
}

static LLVMValueRef variable_table(const program *self) {
    list rows = {0};
    EACH (const rh_variable_info *, info, &self->listed.values)
        list_add(&rows, IR_RECORD(string(self, info->name), string(self, info->ptx_name),
                                  ir_i64(info->size)));
    return ir_array(self->module, &rows);
}

static LLVMValueRef thread_table(const program *self, const list *entries) {
    list rows = {0};
    EACH (const kernel *, each, &self->kernels) {
        list shared = {0};
        EACH (const rh_extent *, extent, &each->shared)
            list_add(&shared, IR_RECORD(ir_i64(extent->offset), ir_i64(extent->size)));
        list_add(&rows, IR_RECORD(entries->items[rows.count], ir_array(self->module, &shared),
                                  ir_i32(shared.count), ir_i32(each->private_bytes)));
    }
    return ir_array(self->module, &rows);
}

static const char *vectors_symbol(const program *self, vector_form form) {
    return program_symbol(self, text_format("vectors%u", form));
}

static LLVMValueRef cpu_code(const program *self, const list *entries, LLVMValueRef initialiser,
                             bool has_vectors) {
    LLVMValueRef vectors[VECTOR_FORMS];
    for (vector_form form = 0; form < VECTOR_FORMS; form++)
        vectors[form] = has_vectors ? ir_shared_symbol(self->module, vectors_symbol(self, form))
                                    : LLVMConstNull(ir_pointer_type());
    list offsets = {0};
    EACH (LLVMValueRef, variable, &self->listed.keys)
        list_add(&offsets, ir_i64(((rh_extent *)map_get(&self->instanced, variable))->offset));
    return ir_constant(self->module,
                       IR_RECORD(thread_table(self, entries),
                                 LLVMConstArray2(ir_pointer_type(), vectors, RH_VECTOR_ISAS),
                                 initialiser, ir_array(self->module, &offsets),
                                 ir_i64(self->instance_bytes), vectors[FORM_RAGGED]));
}

static void add_alias(LLVMValueRef global, const char *prefix, const char *id) {
    LLVMValueRef alias = LLVMAddAlias2(LLVMGetGlobalParent(global), LLVMGlobalGetValueType(global),
                                       SPACE_GENERIC, global, text_format("%s%s", prefix, id));
    LLVMSetVisibility(alias, LLVMHiddenVisibility);
}

// With one handle for them all, only the first unit registers the image.
static void name_for_host(const program *self) {
    LLVMValueRef image = LLVMGetNamedGlobal(self->module, program_symbol(self, "image"));
    LLVMValueRef handle = ir_constant(self->module, LLVMConstNull(ir_pointer_type()));
    LLVMSetGlobalConstant(handle, false);
    EACH (const lower_unit *, unit, self->units) {
        if (unit->id != NULL) {
            add_alias(image, LOWER_IMAGE_PREFIX, unit->id);
            add_alias(handle, LOWER_HANDLE_PREFIX, unit->id);
        }
    }
}

void image_define(const program *self, const list *entries, LLVMValueRef initialiser,
                  bool has_vectors) {
    LLVMValueRef ptx =
        LLVMConstGEP2(LLVMInt8Type(), ir_shared_symbol(self->module, program_symbol(self, "ptx")),
                      (LLVMValueRef[]){ir_i64(sizeof(rh_image *))}, 1);
    ir_define_shared_symbol(self->module, program_symbol(self, "image"),
                            IR_RECORD(ir_i64(RH_IMAGE_MAGIC), ir_i32(RH_IMAGE_VERSION),
                                      half_word(self->options->warp_size),
                                      half_word(self->options->architecture), ptx,
                                      kernel_table(self), variable_table(self),
                                      ir_i32(self->kernels.count), ir_i32(self->listed.keys.count),
                                      cpu_code(self, entries, initialiser, has_vectors)));
    name_for_host(self);
}

void image_define_ptx(const program *self, LLVMModuleRef module, const char *ptx) {
    ir_define_shared_symbol(
        module, program_symbol(self, "ptx"),
        IR_RECORD(ir_shared_symbol(module, program_symbol(self, "image")), characters(ptx)));
}

LLVMValueRef image_vector_kernel(LLVMValueRef entry, rh_vector_kernel facts) {
    return IR_RECORD(
        entry != NULL ? entry : LLVMConstNull(ir_pointer_type()), ir_i32(facts.frame_bytes),
        LLVMConstInt(LLVMInt8Type(), facts.lanes, false),
        LLVMConstInt(LLVMInt8Type(), facts.cut, false),
        LLVMConstInt(LLVMInt8Type(), facts.pauses, false),
        LLVMConstInt(LLVMInt8Type(), facts.is_for_short_grids + 2U * facts.never_waits, false));
}

void image_define_vectors(const program *self, LLVMModuleRef module, vector_form form,
                          const list *kernels) {
    ir_define_shared_symbol(module, vectors_symbol(self, form),
                            LLVMConstArray2(LLVMTypeOf(kernels->items[0]),
                                            (LLVMValueRef *)kernels->items, kernels->count));
}
