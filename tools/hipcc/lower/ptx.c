// Lowers a program for NVIDIA.
#include "lower/ptx.h"

#include "lower/addresses.h"
#include "lower/grid_param.h"
#include "lower/large_shared.h"
#include "lower/library.h"
#include "lower/target.h"
#include "lower/warps.h"

// All of a module's __constant__ data has to fit, with the maths library's tables.
#define CONSTANT_BANK_BYTES (48 * RH_KIB)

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
    IR_CALL("__rh_fence_system", LLVMVoidType(), NULL);
}

// LLVM 19 gives NVPTX only relaxed atomics, so the order has to come from fences.
static void lower_order(LLVMValueRef instruction) {
    const bool exchanges = LLVMIsAAtomicCmpXchgInst(instruction) != NULL;
    const LLVMAtomicOrdering order =
        exchanges ? LLVMGetCmpXchgSuccessOrdering(instruction) : LLVMGetOrdering(instruction);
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
    if (type != LLVMFloatType() && type != LLVMDoubleType())
        return;
    ir_build_before(instruction);
    ir_replace(instruction,
               IR_CALL(type == LLVMFloatType() ? "__rh_fmodf" : "__rh_fmod", type,
                       LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)));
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
        } else if (LLVMIsAAllocaInst(instruction) &&
                   !LLVMIsAConstant(LLVMGetOperand(instruction, 0))) {
            // LLVM 19 writes 0 for any alignment up to the stack's own.
            LLVMSetAlignment(instruction, (unsigned)rh_max(LLVMGetAlignment(instruction), 16));
        } else if (LLVMGetInstructionOpcode(instruction) == LLVMFRem) {
            lower_remainder(instruction);
        }
    }
}

static void lower_declarations(LLVMModuleRef module) {
    EACH_FUNCTION (function, module) {
        const char *maths = library_maths_name(function);
        if (maths != NULL) {
            ir_redirect(function, maths);
        } else if (text_among(ir_name(function), ABSENT_VIRTUALS)) {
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

static void move_to_global_memory(LLVMModuleRef module, LLVMValueRef constant) {
    LLVMValueRef moved =
        LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(constant), "", SPACE_GLOBAL);
    LLVMSetInitializer(moved, LLVMGetInitializer(constant));
    LLVMSetAlignment(moved, LLVMGetAlignment(constant));
    LLVMSetLinkage(moved, LLVMGetLinkage(constant));
    LLVMSetGlobalConstant(moved, LLVMIsGlobalConstant(constant));
    LLVMSetExternallyInitialized(moved, LLVMIsExternallyInitialized(constant));
    LLVMReplaceAllUsesWith(constant, LLVMConstAddrSpaceCast(moved, LLVMTypeOf(constant)));
    const char *name = text_format("%s", ir_name(constant));
    LLVMDeleteGlobal(constant);
    ir_set_name(moved, name);
}

// AMD has no limit on constants, so those that NVIDIA's bank cannot hold go to global memory.
static void fit_constants(LLVMModuleRef module) {
    uint64_t used = 0;
    list constants = {0};
    EACH_VARIABLE (global, module)
        if (ir_space(global) == SPACE_CONSTANT && !LLVMIsDeclaration(global))
            list_add(&constants, global);
    EACH (LLVMValueRef, constant, &constants) {
        const uint64_t size = ir_size(module, LLVMGlobalGetValueType(constant));
        if (used + size <= CONSTANT_BANK_BYTES)
            used += rh_round_up(size, 16);
        else
            move_to_global_memory(module, constant);
    }
}

// They have kept the optimiser in order, and the code generator knows none.
static void drop_fences(LLVMModuleRef module) {
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions)
        if (LLVMIsAFenceInst(instruction))
            LLVMInstructionEraseFromParent(instruction);
}

const char *ptx_lower(const program *self) {
    LLVMModuleRef module = self->module;
    const bool optimise = self->options->optimise_ptx;
    LLVMTargetMachineRef machine = target_ptx(optimise);
    LLVMStripModuleDebugInfo(module);
    EACH (const kernel *, each, &self->kernels)
        ir_set_name(each->function, each->info.ptx_name);
    EACH (LLVMValueRef, global, &self->listed.keys)
        ir_set_name(global, ((rh_variable_info *)map_get(&self->listed, global))->ptx_name);
    large_shared_move(self);
    fit_constants(module);
    lower_indices(machine, module);
    lower_instructions(module);
    lower_declarations(module);
    library_link(module, LIBRARY_PTX_MATHS);
    library_link(module, LIBRARY_PTX);
    target_adopt(machine, module);
    warps_prepare(module);
    target_run_passes(machine, module, optimise ? "default<O3>" : least_passes);
    drop_fences(module);
    const bool has_new_kernels = grid_param_add(self);
    EACH (const kernel *, each, &self->kernels)
        if (each->lockstep)
            warps_keep_in_step(each->function);
    warps_name_lanes(machine, module);
    // LLVM 19 remembers each function's annotations by its address, even once it is deleted. So a
    // kernel that was made anew could get another's launch bounds, or pass for no kernel.
    return target_assemble(machine, has_new_kernels ? LLVMCloneModule(module) : module);
}
