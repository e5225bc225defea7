#include "lower/watch.h"

#include "kernel/cpu_code.h"
#include "lower/library.h"

#define GRANULE_BYTES 8

void watch_prepare(LLVMModuleRef module) {
    EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            ir_add_attribute(function, WHOLE_FUNCTION, "sanitize_address", 0);
    // The checker is fastest where one instruction walks through memory, and in an unrolled loop
    // each one skips.
    target_configure("-unroll-runtime=false");
    target_configure("-unroll-allow-partial=false");
}

static bool is_running_block(LLVMValueRef pointer) {
    return LLVMIsALoadInst(pointer) &&
           text_starts(ir_callee_name(LLVMGetOperand(pointer, 0)), "llvm.threadlocal.address");
}

// Whether it loads a pointer from the running block, other than that to the device's variables.
static bool is_blocks_memory(LLVMValueRef pointer) {
    LLVMValueRef field = LLVMIsALoadInst(pointer) ? LLVMGetOperand(pointer, 0) : NULL;
    return field != NULL && ir_is_constant_offset(field) &&
           is_running_block(LLVMGetOperand(field, 0)) &&
           LLVMConstIntGetZExtValue(LLVMGetOperand(field, 1)) != offsetof(rh_block, variables);
}

// The checker knows such memory too, so a miss here costs only time.
static bool is_kernels_own(LLVMValueRef address) {
    LLVMValueRef base = ir_base_of(address);
    return LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base) || is_running_block(base) ||
           is_blocks_memory(base) ||
           text_among(ir_callee_name(base), "llvm.threadlocal.address* __rh_shared "
                                            "__rh_dynamic_shared __rh_thread_index __rh_block_* "
                                            "__rh_grid_size");
}

typedef struct {
    LLVMValueRef watch; // As the function that is being changed finds it on entry.
    uint32_t site_count;
} hooks;

static void build_watch(hooks *self, LLVMValueRef address, LLVMValueRef size, rh_access_mode mode,
                        bool one_granule) {
    IR_CALL("__rh_watch", LLVMVoidType(), self->watch, ir_i32(++self->site_count),
            LLVMBuildPointerCast(builder, address, ir_pointer_type(), ""),
            LLVMBuildZExtOrBitCast(builder, size, LLVMInt64Type(), ""), ir_i32(mode),
            LLVMConstInt(LLVMInt1Type(), one_granule, false));
}

static void hide_from_sanitizer(LLVMValueRef instruction) {
    LLVMSetMetadata(instruction, LLVMGetMDKindID(IR_TEXT("nosanitize")), LLVMMDNode(NULL, 0));
}

static rh_access_mode mode_of(LLVMValueRef access) {
    if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
        return RH_MODE_ATOMIC;
    const bool plain = !ir_is_watched(access);
    if (LLVMIsALoadInst(access))
        return plain ? RH_MODE_READ : RH_MODE_POLL;
    return plain ? RH_MODE_WRITE : RH_MODE_ATOMIC;
}

static void watch_access(hooks *self, LLVMValueRef access) {
    const uint64_t size = ir_access_size(access);
    ir_build_before(access);
    build_watch(self, ir_address_of(access), ir_i64(size), mode_of(access),
                size <= rh_min(LLVMGetAlignment(access), GRANULE_BYTES));
    hide_from_sanitizer(access);
}

static void watch_bulk(hooks *self, LLVMValueRef call) {
    LLVMValueRef dst = LLVMGetOperand(call, 0);
    LLVMValueRef src = LLVMIsAMemSetInst(call) ? NULL : LLVMGetOperand(call, 1);
    if (is_kernels_own(dst) && (src == NULL || is_kernels_own(src)))
        return;
    ir_build_before(call);
    if (src != NULL)
        build_watch(self, src, LLVMGetOperand(call, 2), RH_MODE_READ, false);
    build_watch(self, dst, LLVMGetOperand(call, 2), RH_MODE_WRITE, false);
    hide_from_sanitizer(call);
}

static void watch_function(hooks *self, LLVMValueRef function) {
    const list instructions = ir_instructions(function);
    ir_build_at_entry(function);
    self->watch = IR_CALL("__rh_watch_current", ir_pointer_type(), NULL);
    EACH (LLVMValueRef, instruction, &instructions) {
        LLVMValueRef address = ir_address_of(instruction);
        if (address != NULL && !is_kernels_own(address))
            watch_access(self, instruction);
        else if (LLVMIsAMemIntrinsic(instruction))
            watch_bulk(self, instruction);
    }
}

void watch_accesses(LLVMTargetMachineRef machine, LLVMModuleRef module) {
    hooks self = {0};
    EACH_FUNCTION (function, module) {
        if (ir_attribute(function, WHOLE_FUNCTION, "sanitize_address"))
            watch_function(&self, function);
        if (text_among(ir_name(function), THREAD_ENTRY_NAME " " THREAD_ENTRY_NAME ".*")) {
            ir_build_at_entry(function);
            IR_CALL("__rh_watch_enter", LLVMVoidType(), LLVMGetParam(function, 0));
        }
    }
    target_run_passes(machine, module, "asan");
    library_link(module, LIBRARY_CPU_WATCH);
    target_adopt(machine, module);
    target_run_passes(machine, module, "always-inline");
}
