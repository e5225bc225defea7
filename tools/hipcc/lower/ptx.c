// Lowers a program for NVIDIA.
#include "lower/ptx.h"

#include "lower/addresses.h"
#include "lower/alignment.h"
#include "lower/copies.h"
#include "lower/grid_param.h"
#include "lower/large_shared.h"
#include "lower/library.h"
#include "lower/ptx_choice.h"
#include "lower/ptx_data.h"
#include "lower/ptx_hints.h"
#include "lower/system_scope.h"
#include "lower/target.h"
#include "lower/warps.h"
#include "lower/wrap.h"

#include <string.h>

// What the primitives need to settle which of their forms applies.
static const char least_passes[] =
    "always-inline,globaldce,function(nvvm-reflect,sroa,instsimplify,"
    "lower-constant-intrinsics),globaldce";

static LLVMValueRef build_index(const void *context, LLVMValueRef variable) {
    (void)context;
    LLVMValueRef local = ir_local(LLVMArrayType2(LLVMInt32Type(), 3));
    IR_CALL(text_format("__rh_read_%s", program_index_variable(variable)->primitive),
            LLVMVoidType(), local);
    return local;
}

// Each function gets copies of its own, so one that may return a reference to them is inlined.
static void lower_indices(LLVMTargetMachineRef machine, LLVMModuleRef module) {
    address_plan plan = {.build = build_index};
    EACH_VARIABLE (global, module)
        if (program_index_variable(global) != NULL)
            map_add(&plan.chosen, global);
    EACH_FUNCTION (function, module) {
        LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
        if (!LLVMIsDeclaration(function) && result == ir_pointer_type())
            ir_force_inline(function);
    }
    target_run_passes(machine, module, "always-inline");
    addresses_replace(&plan, module);
}

static void build_fence(void) {
    ir_keep_accesses_apart(IR_CALL("__rh_fence_system", LLVMVoidType(), NULL));
}

// One order that serves an exchange both when it succeeds and when it fails.
static LLVMAtomicOrdering order_of_exchange(LLVMValueRef exchange) {
    const LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(exchange);
    const LLVMAtomicOrdering failure = LLVMGetCmpXchgFailureOrdering(exchange);
    if (success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire)
        return LLVMAtomicOrderingAcquireRelease;
    return success > failure ? success : failure;
}

// LLVM 19 gives NVPTX only relaxed atomics, so the order has to come from fences.
static void lower_order(LLVMValueRef instruction) {
    const bool exchanges = LLVMIsAAtomicCmpXchgInst(instruction) != NULL;
    const LLVMAtomicOrdering order =
        exchanges ? order_of_exchange(instruction) : LLVMGetOrdering(instruction);
    if (order <= LLVMAtomicOrderingMonotonic)
        return;
    ir_build_before(instruction);
    if (order != LLVMAtomicOrderingAcquire)
        build_fence();
    ir_build_before(LLVMGetNextInstruction(instruction));
    if (order != LLVMAtomicOrderingRelease && !LLVMIsAStoreInst(instruction))
        build_fence();
    if (exchanges) {
        LLVMSetCmpXchgSuccessOrdering(instruction, LLVMAtomicOrderingMonotonic);
        LLVMSetCmpXchgFailureOrdering(instruction, LLVMAtomicOrderingMonotonic);
    } else {
        LLVMSetOrdering(instruction, LLVMAtomicOrderingMonotonic);
    }
}

// LLVM's own expansion, a - trunc(a / b) * b, is far from exact.
static void lower_remainder(LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (ir_is_vector(type))
        return;
    LLVMTypeRef wide = type == LLVMDoubleType() ? type : LLVMFloatType();
    ir_build_before(instruction);
    LLVMValueRef dividend = LLVMBuildFPCast(builder, LLVMGetOperand(instruction, 0), wide, "");
    LLVMValueRef divisor = LLVMBuildFPCast(builder, LLVMGetOperand(instruction, 1), wide, "");
    LLVMValueRef remainder =
        IR_CALL(wide == LLVMFloatType() ? "__rh_fmodf" : "__rh_fmod", wide, dividend, divisor);
    ir_replace(instruction, LLVMBuildFPCast(builder, remainder, type, ""));
}

// LLVM's own loop exchanges even where nothing would change, which is nearly always.
static void lower_extremum(LLVMValueRef update) {
    const LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    LLVMTypeRef type = LLVMTypeOf(update);
    if ((operation != LLVMAtomicRMWBinOpFMax && operation != LLVMAtomicRMWBinOpFMin) ||
        (type != LLVMFloatType() && type != LLVMDoubleType()))
        return;
    ir_build_before(update);
    LLVMValueRef address =
        LLVMBuildPointerCast(builder, ir_address_of(update), ir_pointer_type(), "");
    const char *name =
        text_format("__rh_atomic_%s%s", operation == LLVMAtomicRMWBinOpFMax ? "fmax" : "fmin",
                    type == LLVMFloatType() ? "f" : "");
    ir_replace(update, IR_CALL(name, type, address, LLVMGetOperand(update, 1)));
}

static void lower_instructions(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions) {
        if (LLVMIsAFenceInst(instruction)) {
            ir_build_before(instruction);
            if (!LLVMIsAtomicSingleThread(instruction))
                build_fence();
        } else if (ir_address_of(instruction) != NULL) {
            lower_order(instruction);
            if (LLVMIsAAtomicRMWInst(instruction))
                lower_extremum(instruction);
        } else if (LLVMGetInstructionOpcode(instruction) == LLVMFRem) {
            lower_remainder(instruction);
        }
    }
}

static void lower_declarations(LLVMModuleRef module) {
    EACH_FUNCTION (function, module) {
        if (text_among(ir_name(function), ABSENT_VIRTUALS)) {
            ir_redirect(function, "__rh_trap");
        } else if (text_starts(ir_name(function), "__ubsan_handle_")) {
            // Only the CPU reports. A check that was to end the program still ends the kernel.
            ir_begin(function);
            if (text_ends(ir_name(function), "_abort"))
                IR_CALL("__rh_trap", LLVMVoidType(), NULL);
            LLVMBuildRetVoid(builder);
            ir_make_internal(function);
        }
    }
}

// They have kept the optimiser in order, and the code generator knows none.
static void drop_fences(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions)
        if (LLVMIsAFenceInst(instruction))
            LLVMInstructionEraseFromParent(instruction);
}

// LLVM reads through a read-only restrict parameter by a cache that other threads' stores do not
// reach, and has no atomic form of that load.
static void keep_coherent(LLVMValueRef kernel) {
    const list instructions = ir_instructions(kernel);
    EACH (LLVMValueRef, load, &instructions) {
        if (!LLVMIsALoadInst(load) || !ir_is_atomic(load))
            continue;
        LLVMValueRef base = ir_base_of(ir_address_of(load));
        const bool may_be_any = LLVMIsAPHINode(base) || LLVMIsASelectInst(base);
        for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
            if ((may_be_any || base == LLVMGetParam(kernel, i)) &&
                ir_attribute(kernel, i + 1, "noalias"))
                LLVMRemoveEnumAttributeAtIndex(kernel, i + 1, ir_attribute_kind("readonly"));
    }
}

// A name with a dot that the host does not know is an intrinsic's, or one that LLVM respells.
static void respell(LLVMValueRef global) {
    if (strchr(ir_name(global), '.') == NULL)
        ir_set_name(global, program_ptx_name(ir_name(global)));
}

static void give_ptx_names(const program *self) {
    EACH_FUNCTION (function, self->module)
        respell(function);
    EACH_VARIABLE (global, self->module)
        respell(global);
    EACH (const kernel *, each, &self->kernels)
        ir_set_name(each->function, each->info.ptx_name);
    EACH (LLVMValueRef, global, &self->listed.keys)
        ir_set_name(global, ((rh_variable_info *)map_get(&self->listed, global))->ptx_name);
}

static bool is_shared(LLVMValueRef address) {
    return ir_space(ir_base_of(address)) == SPACE_SHARED;
}

static void add_library(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *library) {
    library_link(module, library);
    target_adopt(machine, module);
}

const char *ptx_lower(const program *self) {
    LLVMModuleRef module = self->module;
    const bool optimise = self->options->optimise_ptx;
    LLVMTargetMachineRef machine = target_ptx(optimise);
    LLVMStripModuleDebugInfo(module);
    const list system_wide = system_scope_kernels(self);
    give_ptx_names(self);
    large_shared_move(self);
    lower_indices(machine, module);
    lower_instructions(module);
    lower_declarations(module);
    ptx_data_fit_constants(module);
    library_redirect_maths(module);
    add_library(machine, module, LIBRARY_PTX);
    warps_prepare(module);
    if (optimise) {
        // The maths comes in later. While it is calls, loops are short enough to unroll.
        target_run_passes(machine, module, "thinlto-pre-link<O2>");
        ptx_hints_give(self, machine);
    } else {
        wrap_shared_indices(module, is_shared);
    }
    add_library(machine, module, LIBRARY_PTX_MATHS);
    target_run_passes(machine, module, optimise ? "default<O3>" : least_passes);
    drop_fences(module);
    alignment_infer_in_dynamic_bytes(module);
    alignment_follow_accesses(module);
    const bool has_new_kernels = grid_param_add(self);
    EACH (const kernel *, each, &self->kernels) {
        keep_coherent(each->function);
        if (each->lockstep)
            warps_keep_in_step(each->function);
    }
    const bool has_joins = warps_name_lanes(machine, module);
    if (copies_widen(module) || has_joins) {
        add_library(machine, module, LIBRARY_PTX);
        target_run_passes(machine, module, "always-inline,globaldce,function(sroa)");
    }
    ptx_choice_make(module);
    ptx_data_mend_values(module);
    // LLVM 19 remembers each function's annotations by its address, even once it is deleted. So a
    // kernel that was made anew could get another's launch bounds, or pass for no kernel.
    const char *ptx = target_assemble(machine, has_new_kernels ? LLVMCloneModule(module) : module);
    return system_scope_widen(ptx, &system_wide);
}
