// What both routes to CPU code have in common.
#include "lower/cpu.h"

#include "lower/library.h"
#include "lower/numbers.h"

static LLVMValueRef build_address(const void *context, LLVMValueRef variable) {
    const program *self = context;
    const index_variable *index = program_index_variable(variable);
    const rh_extent *shared = map_get(&self->shared, variable);
    const rh_extent *instanced = map_get(&self->instanced, variable);
    if (index != NULL)
        return IR_CALL(text_format("__rh_%s", index->primitive), ir_pointer_type(), NULL);
    if (shared != NULL)
        return ir_offset(IR_CALL("__rh_shared", ir_pointer_type(), NULL), shared->offset);
    if (instanced != NULL)
        return ir_offset(IR_CALL("__rh_variables", ir_pointer_type(), NULL), instanced->offset);
    return IR_CALL("__rh_dynamic_shared", ir_pointer_type(), NULL);
}

static void lower_variables(const program *self) {
    address_plan plan = {.build = build_address, .context = self};
    EACH_VARIABLE (global, self->module)
        if (ir_space(global) == SPACE_SHARED || program_index_variable(global) != NULL ||
            map_has(&self->instanced, global))
            map_add(&plan.chosen, global);
    addresses_replace(&plan, self->module);
    EACH (LLVMValueRef, global, &self->listed.keys)
        ir_make_internal(global);
}

static void lower_wrapping_atomic(LLVMValueRef call, LLVMAtomicRMWBinOp operation) {
    ir_build_before(call);
    ir_replace(call,
               LLVMBuildAtomicRMW(builder, operation, LLVMGetOperand(call, 0),
                                  LLVMGetOperand(call, 1), LLVMAtomicOrderingMonotonic, false));
}

// Programs read a local array as float4 or double4, and x86 traps unless it is aligned for those.
// Following the accesses would not do for unoptimised code, whose pointers pass through memory.
static void align_for_vectors(LLVMModuleRef module, LLVMValueRef local) {
    const uint64_t size = ir_size(module, LLVMGetAllocatedType(local));
    for (unsigned bytes = 4 * sizeof(float); bytes <= 4 * sizeof(double); bytes *= 2)
        if (size >= bytes && LLVMGetAlignment(local) < bytes)
            LLVMSetAlignment(local, bytes);
}

static void lower_instructions(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions) {
        if (LLVMIsAAllocaInst(instruction))
            align_for_vectors(module, instruction);
        else if (text_equals(ir_callee_name(instruction), "__rh_atomic_inc"))
            lower_wrapping_atomic(instruction, LLVMAtomicRMWBinOpUIncWrap);
        else if (text_equals(ir_callee_name(instruction), "__rh_atomic_dec"))
            lower_wrapping_atomic(instruction, LLVMAtomicRMWBinOpUDecWrap);
        else
            numbers_define(instruction);
    }
}

void cpu_prepare(const program *self, LLVMTargetMachineRef machine) {
    // A CPU gains nothing by a long body, and with the maths inlined, the nests of `#pragma unroll`
    // in some libraries would come to 100,000 instructions a kernel.
    target_configure("-pragma-unroll-threshold=1024");
    target_adopt(machine, self->module);
    lower_variables(self);
    lower_instructions(self->module);
    library_redirect_maths(self->module);
    EACH_FUNCTION (function, self->module) {
        if (text_among(ir_name(function), "llvm.trap " ABSENT_VIRTUALS))
            ir_redirect(function, "__rh_trap");
        else if (text_equals(ir_name(function), "vprintf"))
            ir_redirect(function, "__rh_print");
        else if (!LLVMIsDeclaration(function))
            ir_add_attribute(function, WHOLE_FUNCTION, "uwtable", UNWIND_TABLES_ALWAYS);
    }
}

void cpu_call_kernel(const kernel *entry, LLVMValueRef params) {
    const unsigned count = entry->info.param_count;
    LLVMValueRef *arguments = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = ir_offset(params, entry->info.params[i].offset);
        if (!ir_attribute(entry->function, i + 1, "byval"))
            arguments[i] = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(entry->function, i)),
                                          arguments[i], "");
    }
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(entry->function),
                                       entry->function, arguments, count, "");
    for (unsigned place = 1; place <= count; place++) {
        const list attributes = ir_attributes(entry->function, place);
        EACH (LLVMAttributeRef, attribute, &attributes)
            LLVMAddCallSiteAttribute(call, place, attribute);
    }
}

void cpu_link(const program *self, LLVMTargetMachineRef machine, const char *route_library) {
    library_link(self->module, LIBRARY_CPU_MATHS);
    library_link(self->module, LIBRARY_CPU);
    if (route_library != NULL)
        library_link(self->module, route_library);
    target_adopt(machine, self->module);
    const list calls = ir_calls(self->module, "__rh_warp_size");
    EACH (LLVMValueRef, call, &calls)
        ir_replace(call, ir_i32(self->options->warp_size));
}
