// Makes each kernel one optimised function with no calls of the program's own functions.
#include "lower/vector/flatten.h"

#include "lower/cpu.h"
#include "lower/order.h"
#include "lower/reach.h"
#include "lower/vector/halves.h"
#include "lower/vector/packing.h"
#include "lower/vector/sized.h"
#include "lower/wrap.h"

// Past this many instructions, vector code takes longer to compile than it is likely to save.
#define MAX_FLAT_SIZE 40000
// Past this many, a kernel has no hope of coming out short enough for a sized form.
#define MAX_SIZED_SIZE 1500

// Loops stay whole unless they can go altogether: a remainder loop would diverge. Nothing threads
// jumps or widens counters, since the first hides joins and the second halves the lanes.
static const char before_unrolling[] =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm,loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,loop-simplify)";
static const char from_unrolling[] =
    "function(instsimplify,loop-unroll<O3;no-runtime;no-partial;no-peeling>,sroa,"
    "gvn<no-pre;no-load-pre>,sccp,"
    "instcombine<no-verify-fixpoint>,dse,simplifycfg,scalarizer)";
static const char last_passes[] = "function(instsimplify,adce,lower-switch,loop-simplify,lcssa)";

// With every call inlined. Recursion makes it too large.
static size_t flat_size(LLVMValueRef function, map *known) {
    size_t *size = map_get(known, function);
    if (size != NULL)
        return *size;
    size = NEW(size_t, 1);
    *size = MAX_FLAT_SIZE;
    map_put(known, function, size);
    const list instructions = ir_instructions(function);
    size_t sum = instructions.count;
    EACH (LLVMValueRef, instruction, &instructions)
        if (*ir_callee_name(instruction) != '\0' &&
            !text_among(ir_callee_name(instruction), KEPT_CALLS))
            sum += flat_size(LLVMGetCalledValue(instruction), known);
    return *size = rh_min(sum, MAX_FLAT_SIZE);
}

// Its address would name this object's copy, which has no thread to run on.
static bool takes_function_address(const kernel *entry) {
    EACH (LLVMValueRef, global, &entry->reach)
        if (LLVMIsAFunction(global) && reach_address_is_taken(global))
            return true;
    return false;
}

void flatten_mark_inputs(LLVMValueRef function) {
    static const size_t sizes[] = {
        [FLAT_BLOCK] = sizeof(rh_block), [FLAT_PARAMS] = RH_MAX_PARAM_BYTES};
    for (unsigned i = 0; i < RH_COUNT(sizes); i++) {
        ir_add_attribute(function, i + 1, "noalias", 0);
        ir_add_attribute(function, i + 1, "readonly", 0);
        ir_add_attribute(function, i + 1, "dereferenceable", sizes[i]);
    }
    ir_add_attribute(function, FLAT_BLOCK + 1, "align", _Alignof(rh_block));
    ir_add_attribute(function, FLAT_PARAMS + 1, "align", RH_CPU_ALIGNMENT);
    ir_add_attribute(function, WHOLE_FUNCTION, "nounwind", 0);
}

bool flatten_has_rows(LLVMValueRef flat) {
    return LLVMGetFirstUse(LLVMGetParam(flat, FLAT_Y)) != NULL ||
           LLVMGetFirstUse(LLVMGetParam(flat, FLAT_Z)) != NULL;
}

bool flatten_reads_field(LLVMValueRef value, size_t offset) {
    LLVMValueRef field = LLVMIsALoadInst(value) ? LLVMGetOperand(value, 0) : value;
    return field != value && ir_is_constant_offset(field) &&
           LLVMGetOperand(field, 0) == LLVMGetParam(ir_function_of(field), FLAT_BLOCK) &&
           LLVMGetOperand(field, 1) == ir_i64(offset);
}

bool flatten_is_input(LLVMValueRef address) {
    return LLVMIsAArgument(ir_base_of(address)) != NULL;
}

bool flatten_is_shared(LLVMValueRef address) {
    LLVMValueRef base = ir_base_of(address);
    return flatten_reads_field(base, offsetof(rh_block, shared)) ||
           flatten_reads_field(base, offsetof(rh_block, dynamic_shared)) ||
           flatten_reads_field(base, offsetof(rh_block, tally));
}

bool flatten_is_global(LLVMValueRef address) {
    LLVMValueRef base = ir_base_of(address);
    return flatten_reads_field(base, offsetof(rh_block, variables)) ||
           (LLVMIsALoadInst(base) &&
            ir_base_of(ir_address_of(base)) == LLVMGetParam(ir_function_of(base), FLAT_PARAMS));
}

static void limit_parameter(LLVMValueRef function, unsigned index, uint64_t end) {
    LLVMAddAttributeAtIndex(function, index + 1,
                            LLVMCreateConstantRangeAttribute(LLVMGetGlobalContext(),
                                                             ir_attribute_kind("range"), 32,
                                                             (uint64_t[]){0}, &end));
    ir_add_attribute(function, index + 1, "noundef", 0);
}

static LLVMValueRef build_flat(const program *self, const kernel *entry) {
    LLVMTypeRef number = LLVMInt32Type();
    LLVMTypeRef types[] = {ir_pointer_type(), ir_pointer_type(), number, number, number, number};
    LLVMValueRef function = LLVMAddFunction(
        self->module, "flat", LLVMFunctionType(LLVMVoidType(), types, FLAT_PARAMETER_COUNT, false));
    flatten_mark_inputs(function);
    for (unsigned i = FLAT_X; i <= FLAT_Z; i++)
        limit_parameter(function, i, RH_MAX_BLOCK_THREADS);
    limit_parameter(function, FLAT_LANE, self->options->warp_size);
    ir_begin(function);
    cpu_call_kernel(entry, LLVMGetParam(function, FLAT_PARAMS));
    LLVMBuildRetVoid(builder);
    return function;
}

static void inline_everything(const program *self, LLVMTargetMachineRef machine, const list *flat) {
    map kept = {0};
    EACH (LLVMValueRef, function, flat)
        map_add(&kept, function);
    EACH_FUNCTION (function, self->module) {
        if (LLVMIsDeclaration(function) || map_has(&kept, function) ||
            text_among(ir_name(function), KEPT_CALLS))
            continue;
        ir_force_inline(function);
        const list calls = ir_calls(self->module, ir_name(function));
        EACH (LLVMValueRef, call, &calls)
            LLVMRemoveCallSiteEnumAttribute(call, WHOLE_FUNCTION, ir_attribute_kind("noinline"));
    }
    target_run_passes(machine, self->module, "globaldce,always-inline,globaldce");
}

static bool tells_rows_apart(const kernel *entry) {
    EACH (LLVMValueRef, global, &entry->reach) {
        const list instructions = LLVMIsAFunction(global) ? ir_instructions(global) : (list){0};
        EACH (LLVMValueRef, instruction, &instructions) {
            for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
                LLVMValueRef operand = LLVMGetOperand(instruction, i);
                if (LLVMIsAConstantExpr(operand) &&
                    program_index_variable(ir_base_of(operand)) == &index_variables[THREAD_INDEX] &&
                    (!LLVMIsALoadInst(instruction) ||
                     LLVMGetConstOpcode(operand) == LLVMGetElementPtr))
                    return true;
            }
        }
    }
    return false;
}

// For numbers up to a block's threads. No vector instruction divides.
static LLVMValueRef divide_small(LLVMValueRef number, LLVMValueRef divisor) {
    enum { BITS = 20 };
    _Static_assert(RH_MAX_BLOCK_THREADS * RH_MAX_BLOCK_THREADS <= 1 << BITS, "it must be exact");
    LLVMValueRef reciprocal = LLVMBuildAdd(
        builder, LLVMBuildUDiv(builder, ir_i32((1 << BITS) - 1), divisor, ""), ir_i32(1), "");
    return LLVMBuildLShr(builder, LLVMBuildMul(builder, number, reciprocal, ""), ir_i32(BITS), "");
}

static LLVMValueRef build_thread_index(LLVMValueRef function, bool spans_rows) {
    ir_build_at_entry(function);
    LLVMValueRef index = ir_local(LLVMArrayType2(LLVMInt32Type(), 3));
    LLVMValueRef rest = LLVMGetParam(function, FLAT_X);
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef value = LLVMGetParam(function, FLAT_X + axis);
        if (spans_rows) {
            LLVMValueRef field =
                ir_offset(LLVMGetParam(function, FLAT_BLOCK),
                          offsetof(rh_block, block_size) + axis * sizeof(uint32_t));
            LLVMValueRef size = LLVMBuildLoad2(builder, LLVMInt32Type(), field, "");
            LLVMValueRef rows = divide_small(rest, size);
            value = LLVMBuildSub(builder, rest, LLVMBuildMul(builder, rows, size, ""), "");
            rest = rows;
        }
        LLVMBuildStore(builder, value, ir_offset(index, axis * sizeof(uint32_t)));
    }
    return index;
}

static void supply_indices(LLVMValueRef function, bool spans_rows) {
    LLVMValueRef index = build_thread_index(function, spans_rows);
    const list instructions = ir_instructions(function);
    EACH (LLVMValueRef, instruction, &instructions) {
        const char *callee = ir_callee_name(instruction);
        if (text_equals(callee, "__rh_block"))
            ir_replace(instruction, LLVMGetParam(function, FLAT_BLOCK));
        else if (text_equals(callee, "__rh_lane"))
            ir_replace(instruction, LLVMGetParam(function, FLAT_LANE));
        else if (text_equals(callee, "__rh_thread_index"))
            ir_replace(instruction, index);
    }
}

// Each copy of a barrier would need a loop over the groups, and would gain nothing by it, unless
// unrolling can put a local array into registers.
static void keep_barrier_loops(LLVMValueRef function) {
    if (LLVMIsAAllocaInst(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function))))
        return;
    const block_order order = order_blocks(function);
    EACH (const ordered_block *, place, &order.blocks.values)
        if (place->loop != NO_LOOP && ir_block_calls(place->block, "__rh_barrier"))
            order_unroll(&order, place->loop, 1);
}

typedef struct {
    bool is_wanted, spans_rows;
    unsigned threads;
    LLVMMetadataRef scope;
} plan;

// Only a kernel that tells rows apart is likely to be launched with them.
static plan make_plan(const kernel *entry) {
    plan made = {.is_wanted = !takes_function_address(entry),
                 .scope = LLVMGetSubprogram(entry->function)};
    if (made.scope != NULL) // Two functions cannot share debug information.
        return made;
    if (tells_rows_apart(entry))
        made.spans_rows = (entry->info.flags & RH_KERNEL_USES_WARP) != 0;
    else
        made.threads = sized_guess(entry);
    return made;
}

static flat_forms build_forms(const program *self, const kernel *entry, const plan *wanted,
                              map *sizes) {
    ir_make_internal(entry->function);
    if (!wanted->is_wanted || flat_size(entry->function, sizes) == MAX_FLAT_SIZE)
        return (flat_forms){0};
    flat_forms made = {.by_rows = build_flat(self, entry), .threads = wanted->threads};
    if (wanted->spans_rows)
        made.across_rows = build_flat(self, entry);
    if (wanted->threads != 0 && flat_size(entry->function, sizes) < MAX_SIZED_SIZE)
        made.sized = build_flat(self, entry);
    return made;
}

list flatten_functions(const flat_forms *forms) {
    list functions = {0};
    // A kernel has at most one of the last two.
    LIST_ADD(&functions, forms->by_rows, forms->sized != NULL ? forms->sized : forms->across_rows);
    return functions;
}

static void optimise(const program *self, LLVMTargetMachineRef machine, flat_forms *forms) {
    target_run_passes(machine, self->module, "function(lower-expect,sroa)");
    wrap_shared_indices(self->module, flatten_is_shared);
    target_run_passes(machine, self->module, before_unrolling);
    for (size_t i = 0; i < self->kernels.count; i++) {
        const list functions = flatten_functions(&forms[i]);
        EACH (LLVMValueRef, function, &functions) {
            if (function != forms[i].sized) {
                keep_barrier_loops(function);
                continue;
            }
            limit_parameter(function, FLAT_X, forms[i].threads);
            forms[i].is_inside = sized_assume(function, forms[i].threads);
        }
    }
    target_run_passes(machine, self->module, from_unrolling);
    packing_spell_out(self->module);
    target_run_passes(machine, self->module, last_passes);
    EACH_FUNCTION (function, self->module)
        halves_join(function);
}

flat_forms *flatten_kernels(const program *self) {
    LLVMTargetMachineRef machine = target_x86("x86-64-v3", true);
    const size_t count = self->kernels.count;
    plan *plans = NEW(plan, count);
    for (size_t i = 0; i < count; i++)
        plans[i] = make_plan(self->kernels.items[i]);
    cpu_prepare(self, machine);
    target_run_passes(machine, self->module, CPU_FIRST_PASSES);
    cpu_link(self, machine, NULL);
    flat_forms *forms = NEW(flat_forms, count);
    list all = {0};
    map sizes = {0};
    for (size_t i = 0; i < count; i++) {
        forms[i] = build_forms(self, self->kernels.items[i], &plans[i], &sizes);
        const list functions = flatten_functions(&forms[i]);
        list_extend(&all, &functions);
    }
    inline_everything(self, machine, &all);
    for (size_t i = 0; i < count; i++) {
        const list functions = flatten_functions(&forms[i]);
        EACH (LLVMValueRef, function, &functions) {
            LLVMSetSubprogram(function, plans[i].scope); // Its lines are the kernel's.
            supply_indices(function, function == forms[i].across_rows);
        }
    }
    optimise(self, machine, forms);
    return forms;
}
