// Builds the function that runs a whole block.
#include "lower/vector/entry.h"

#include "builtins/groups.h"
#include "lower/vector/flatten.h"

// Pieces that several states lead to are copied for each. Past this growth, all share one loop.
#define MAX_GROWTH 3

enum { DISPATCH_STATE = 4, DISPATCH_PARAMETER_COUNT };

static LLVMValueRef add_function(const widener *self, const char *name, LLVMTypeRef *types,
                                 unsigned count) {
    LLVMValueRef function =
        LLVMAddFunction(self->module, name, LLVMFunctionType(LLVMVoidType(), types, count, false));
    ir_make_internal(function);
    ir_begin(function);
    return function;
}

static size_t blocks_reached(LLVMBasicBlockRef start) {
    map reached = {0};
    map_add(&reached, start);
    EACH (LLVMBasicBlockRef, block, &reached.keys) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            map_add(&reached, LLVMGetSuccessor(branch, i));
    }
    return reached.keys.count;
}

static bool pieces_stay_small(LLVMValueRef step) {
    LLVMValueRef choice = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(step));
    size_t sum = 0;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(choice); i++)
        sum += blocks_reached(LLVMGetSuccessor(choice, i));
    return sum <= MAX_GROWTH * (size_t)LLVMCountBasicBlocks(step);
}

static LLVMValueRef build_copy(const widener *self) {
    LLVMValueRef copy =
        add_function(self, "copy", (LLVMTypeRef[]){ir_pointer_type(), ir_pointer_type()}, 2);
    ir_force_inline(copy);
    const list *types = &self->together.slot_types;
    for (size_t i = 0; i < types->count; i++) {
        LLVMValueRef from = ir_offset(LLVMGetParam(copy, 1), i * sizeof(uint64_t));
        LLVMBuildStore(builder, LLVMBuildLoad2(builder, types->items[i], from, ""),
                       ir_offset(LLVMGetParam(copy, 0), i * sizeof(uint64_t)));
    }
    LLVMBuildRetVoid(builder);
    return copy;
}

// `copy` is NULL unless the groups stay together.
static void build_run(const widener *self, LLVMValueRef dispatch, LLVMValueRef state,
                      LLVMValueRef copy) {
    IR_CALL(copy != NULL ? "__rh_sweep_together" : "__rh_sweep_apart", LLVMVoidType(),
            LLVMGetParam(dispatch, 0), LLVMGetParam(dispatch, 1), LLVMGetParam(dispatch, 2),
            LLVMGetParam(dispatch, 3), state, self->step, ir_i32(self->frame_bytes), copy,
            ir_i32(self->together.may_thin_out));
    LLVMBuildRetVoid(builder);
}

static LLVMValueRef build_dispatch(const widener *self, const list *states) {
    LLVMValueRef copy = self->together.holds ? build_copy(self) : NULL;
    LLVMTypeRef pointer = ir_pointer_type();
    LLVMTypeRef types[] = {pointer, pointer, pointer, pointer, LLVMInt32Type()};
    LLVMValueRef dispatch = add_function(self, "dispatch", types, DISPATCH_PARAMETER_COUNT);
    ir_force_inline(dispatch);
    LLVMValueRef state = LLVMGetParam(dispatch, DISPATCH_STATE);
    if (!pieces_stay_small(self->step)) {
        build_run(self, dispatch, state, copy);
        return dispatch;
    }
    LLVMBasicBlockRef start = ir_new_block(dispatch);
    LLVMValueRef choice = LLVMBuildSwitch(builder, state, start, (unsigned)states->count);
    LLVMPositionBuilderAtEnd(builder, start);
    build_run(self, dispatch, ir_i32(RH_STEP_START), copy);
    EACH (LLVMValueRef, known, states) {
        LLVMBasicBlockRef piece = ir_new_block(dispatch);
        LLVMAddCase(choice, known, piece);
        LLVMPositionBuilderAtEnd(builder, piece);
        build_run(self, dispatch, known, copy);
    }
    return dispatch;
}

LLVMValueRef entry_build(const widener *self, const char *name, const list *states) {
    const bool stops = states->count > 0;
    LLVMValueRef inner = stops ? build_dispatch(self, states) : self->step;
    LLVMTypeRef types[] = {ir_pointer_type(), ir_pointer_type()};
    LLVMValueRef function =
        add_function(self, text_format("%s.vector", name), types, RH_COUNT(types));
    flatten_mark_inputs(function);
    ir_add_attribute(function, WHOLE_FUNCTION, "uwtable", UNWIND_TABLES_ALWAYS);
    IR_CALL(!stops                 ? "__rh_run_straight"
            : self->together.holds ? "__rh_run_together"
                                   : "__rh_run_apart",
            LLVMVoidType(), LLVMGetParam(function, 0), LLVMGetParam(function, 1), inner);
    LLVMBuildRetVoid(builder);
    return function;
}
