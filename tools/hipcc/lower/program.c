// Loads device code, and describes its kernels and variables.
#include "lower/program.h"

#include "lower/check.h"
#include "lower/layout.h"
#include "lower/local_values.h"
#include "lower/reach.h"
#include "lower/target.h"

#include <ctype.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <string.h>

#define GRID_PRIMITIVES "__rh_is_cooperative __rh_grid_sync __rh_multi_grid_*"
// Names that NVIDIA's assembler keeps for itself, and one that LLVM gives a register.
#define TAKEN_IN_PTX "_ A7 WARP_SZ function_name inlined_at mask temp"

const index_variable index_variables[] = {
    {"threadIdx", "thread_index", offsetof(rh_block, thread_index)},
    {"blockIdx", "block_index", offsetof(rh_block, block_index)},
    {"blockDim", "block_size", offsetof(rh_block, block_size)},
    {"gridDim", "grid_size", offsetof(rh_block, grid_size)},
};

const index_variable *program_index_variable(LLVMValueRef global) {
    for (size_t i = 0; i < INDEX_VARIABLE_COUNT; i++)
        if (LLVMIsAGlobalVariable(global) && LLVMIsDeclaration(global) &&
            text_equals(ir_name(global), index_variables[i].variable))
            return &index_variables[i];
    return NULL;
}

const char *program_symbol(const program *self, const char *part) {
    const char *id = "";
    EACH (const lower_unit *, unit, self->units)
        id = unit->id != NULL ? unit->id : id;
    return text_format("__rh_%s_%s", part, id);
}

void program_reunite_statics(LLVMModuleRef module) {
    EACH_VARIABLE (global, module) {
        const char *name = ir_name(global);
        const char *suffix = strstr(name, ".static.");
        LLVMValueRef old =
            suffix == NULL
                ? NULL
                : LLVMGetNamedGlobal(module, text_format("%.*s", (int)(suffix - name), name));
        if (old != NULL && LLVMIsDeclaration(old)) {
            LLVMReplaceAllUsesWith(old, LLVMConstPointerCast(global, LLVMTypeOf(old)));
            LLVMSetValueName2(old, "", 0);
        }
    }
}

static LLVMModuleRef link_units(const list *units) {
    LLVMModuleRef whole = NULL;
    EACH (const lower_unit *, unit, units) {
        LLVMModuleRef module;
        if (LLVMParseBitcode2(LLVMCreateMemoryBufferWithMemoryRange(unit->bitcode.data,
                                                                    unit->bitcode.size, "", false),
                              &module))
            fail("an object's device code is damaged");
        program_reunite_statics(module);
        if (whole == NULL)
            whole = module;
        else if (LLVMLinkModules2(whole, module))
            fail("cannot link the device code");
    }
    return whole;
}

// PTX has no dots in its names, and no letters outside ASCII.
const char *program_ptx_name(const char *name) {
    char *const result = NEW(char, 3 * strlen(name) + 1);
    const bool is_taken = text_among(name, TAKEN_IN_PTX);
    for (char *out = result; *name != '\0'; name++) {
        if (!is_taken && (isalnum((unsigned char)*name) || *name == '_'))
            *out++ = *name;
        else
            out += sprintf(out, "$%02x", (unsigned char)*name);
    }
    return result;
}

static void find_kernels(program *self) {
    static const char annotations[] = "nvvm.annotations";
    const unsigned count = LLVMGetNamedMetadataNumOperands(self->module, annotations);
    LLVMValueRef *nodes = NEW(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(self->module, annotations, nodes);
    map found = {0};
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef function = LLVMGetOperand(nodes[i], 0);
        if (function == NULL || !LLVMIsAFunction(function) || LLVMIsDeclaration(function))
            continue;
        unsigned length;
        const char *text = LLVMGetMDString(LLVMGetOperand(nodes[i], 1), &length);
        const char *key = text_format("%.*s", (int)length, text);
        kernel *entry = map_get(&found, function);
        if (entry == NULL && text_equals(key, "kernel")) {
            entry = NEW(kernel, 1);
            entry->function = function;
            entry->info.name = text_format("%s", ir_name(function));
            entry->info.ptx_name = program_ptx_name(entry->info.name);
            map_put(&found, function, entry);
        } else if (entry != NULL && text_equals(key, "maxntidx")) {
            entry->info.max_threads =
                (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(nodes[i], 2));
        }
    }
    self->kernels = found.values;
}

// Clang keeps some variables alive with a list. Returns those, and drops the list.
static map take_kept(LLVMModuleRef module, const char *name, map kept) {
    LLVMValueRef names = LLVMGetNamedGlobal(module, name);
    if (names != NULL) {
        reach_add_named(LLVMGetInitializer(names), &kept);
        LLVMDeleteGlobal(names);
    }
    return kept;
}

static void find_variables(program *self) {
    const map kept = take_kept(self->module, "llvm.used",
                               take_kept(self->module, "llvm.compiler.used", (map){0}));
    EACH_VARIABLE (global, self->module) {
        const bool on_device =
            ir_space(global) == SPACE_GLOBAL || ir_space(global) == SPACE_CONSTANT;
        const bool named = LLVMIsExternallyInitialized(global) || map_has(&kept, global) ||
                           LLVMGetLinkage(global) == LLVMExternalLinkage;
        // The host holds a managed variable's initial value.
        if (!on_device || !named || LLVMIsDeclaration(global) ||
            text_ends(ir_name(global), ".managed"))
            continue;
        rh_variable_info *info = NEW(rh_variable_info, 1);
        info->name = text_format("%s", ir_name(global));
        info->ptx_name = program_ptx_name(info->name);
        info->size = ir_size(self->module, LLVMGlobalGetValueType(global));
        map_put(&self->listed, global, info);
    }
}

static void set_linkage(LLVMValueRef global, bool is_root) {
    LLVMSetComdat(global, NULL);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    if (is_root)
        LLVMSetLinkage(global, LLVMExternalLinkage);
    else if (!LLVMIsDeclaration(global))
        ir_make_internal(global);
}

static void drop_unused(program *self) {
    // Clang makes one constructor an alias of another, and PTX has no use for that.
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(self->module); alias != NULL;
         alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        ir_make_internal(alias);
    }
    EACH_FUNCTION (function, self->module)
        set_linkage(function, false);
    EACH_VARIABLE (global, self->module)
        set_linkage(global, map_has(&self->listed, global));
    EACH (kernel *, each, &self->kernels)
        set_linkage(each->function, true);
    target_run_passes(NULL, self->module, "globaldce");
}

static void describe_params(LLVMModuleRef module, kernel *self) {
    const unsigned count = LLVMCountParams(self->function);
    rh_kernel_param *params = NEW(rh_kernel_param, count);
    uint64_t end = 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMAttributeRef copied = ir_attribute(self->function, i + 1, "byval");
        LLVMAttributeRef aligned = ir_attribute(self->function, i + 1, "align");
        LLVMTypeRef type = copied != NULL ? LLVMGetTypeAttributeValue(copied)
                                          : LLVMTypeOf(LLVMGetParam(self->function, i));
        uint64_t alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type);
        if (copied != NULL && aligned != NULL)
            alignment = rh_max(alignment, LLVMGetEnumAttributeValue(aligned));
        const uint64_t offset = rh_round_up(end, alignment);
        end = offset + ir_size(module, type);
        if (end > RH_MAX_PARAM_BYTES)
            check_refuse(
                self->function,
                text_format("a kernel's parameters may take at most %d bytes", RH_MAX_PARAM_BYTES));
        params[i] = (rh_kernel_param){(uint32_t)offset, (uint32_t)(end - offset)};
    }
    self->info.params = params;
    self->info.param_count = count;
    self->info.param_bytes = (uint32_t)end;
}

typedef struct {
    uint64_t local_bytes;
    bool has_volatile;
} body_facts;

static const body_facts *examine(LLVMValueRef function) {
    static map known;
    body_facts *facts = map_get(&known, function);
    if (facts != NULL)
        return facts;
    facts = NEW(body_facts, 1);
    map_put(&known, function, facts);
    const list instructions = ir_instructions(function);
    EACH (LLVMValueRef, instruction, &instructions) {
        facts->has_volatile |= ir_is_volatile(instruction);
        if (LLVMIsAAllocaInst(instruction))
            facts->local_bytes +=
                ir_size(LLVMGetGlobalParent(function), LLVMGetAllocatedType(instruction));
    }
    return facts;
}

static void describe_needs(kernel *self) {
    bool has_shared = false;
    bool has_volatile = false;
    bool uses_warp = false;
    bool uses_grid = false;
    uint64_t local_bytes = 0;
    self->reach = reach_all(self->function);
    EACH (LLVMValueRef, global, &self->reach) {
        has_shared |= ir_space(global) == SPACE_SHARED;
        if (LLVMIsAFunction(global)) {
            uses_warp |= text_among(ir_name(global), WARP_PRIMITIVES " __rh_lane");
            uses_grid |= text_among(ir_name(global), GRID_PRIMITIVES);
            has_volatile |= examine(global)->has_volatile;
            local_bytes += examine(global)->local_bytes;
        }
    }
    self->lockstep = has_shared && has_volatile;
    self->private_bytes = (uint32_t)rh_min(local_bytes, UINT32_MAX);
    if (uses_warp || self->lockstep)
        self->info.flags |= RH_KERNEL_USES_WARP;
    if (uses_grid)
        self->info.flags |= RH_KERNEL_USES_GRID;
}

static void fence_synchronisation(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, call, &instructions)
        if (text_among(
                ir_callee_name(call),
                "__rh_barrier* __rh_grid_sync __rh_multi_grid_sync __rh_warp_sync __rh_fence_*"))
            ir_keep_accesses_apart(call);
}

program program_load(const list *units, const lower_options *options) {
    target_start();
    program self = {.module = link_units(units), .options = options, .units = units};
    find_kernels(&self);
    find_variables(&self);
    local_values_build(self.module);
    drop_unused(&self);
    check_module(self.module);
    EACH (kernel *, each, &self.kernels) {
        describe_params(self.module, each);
        describe_needs(each);
        if (options->address_sanitizer)
            each->info.flags |= RH_KERNEL_WATCHABLE;
    }
    layout_variables(&self);
    fence_synchronisation(self.module);
    if (!options->keep_debug_info)
        LLVMStripModuleDebugInfo(self.module);
    return self;
}
