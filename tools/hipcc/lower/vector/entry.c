// Builds the function that runs a whole block.
#include "lower/vector/entry.h"

#include "builtins/groups.h"
#include "lower/vector/flatten.h"

// Pieces that several states lead to are copied for each. Past this growth, all share one loop.
#define MAX_GROWTH 3

enum { ENTRY_BLOCK, ENTRY_PARAMS, ENTRY_RESUMES };
enum { DISPATCH_SCHEDULE = ENTRY_PARAMS + 1, DISPATCH_STATE };

// Its first parameters are pointers, and any others are words.
static LLVMValueRef add_function(LLVMModuleRef module, const char *name, LLVMTypeRef result,
                                 unsigned pointers, unsigned words) {
    LLVMTypeRef *types = NEW(LLVMTypeRef, pointers + words);
    for (unsigned i = 0; i < pointers + words; i++)
        types[i] = i < pointers ? ir_pointer_type() : LLVMInt32Type();
    LLVMValueRef function =
        LLVMAddFunction(module, name, LLVMFunctionType(result, types, pointers + words, false));
    ir_make_internal(function);
    ir_begin(function);
    return function;
}

static list blocks_reached(LLVMBasicBlockRef start) {
    map reached = {0};
    map_add(&reached, start);
    EACH (LLVMBasicBlockRef, block, &reached.keys) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            map_add(&reached, LLVMGetSuccessor(branch, i));
    }
    return reached.keys;
}

// The step function's switch has a case for the start, and then one for each stop.
static list piece_at(LLVMValueRef step, size_t index) {
    LLVMValueRef choice = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(step));
    return blocks_reached(LLVMGetSuccessor(choice, (unsigned)index + 1));
}

static bool pieces_stay_small(LLVMValueRef step, const list *states) {
    size_t sum = 0;
    for (size_t i = 0; i <= states->count; i++)
        sum += piece_at(step, i).count;
    return sum <= MAX_GROWTH * (size_t)LLVMCountBasicBlocks(step);
}

static LLVMValueRef build_copy(const widener *self) {
    LLVMValueRef copy = add_function(self->module, "copy", LLVMVoidType(), 2, 0);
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

static LLVMValueRef add_runner(LLVMModuleRef module, const char *name, unsigned pointers,
                               unsigned words) {
    LLVMValueRef entry =
        add_function(module, text_format("%s.vector", name), LLVMInt32Type(), pointers, words);
    flatten_mark_inputs(entry);
    ir_add_attribute(entry, WHOLE_FUNCTION, "uwtable", UNWIND_TABLES_ALWAYS);
    return entry;
}

static LLVMValueRef add_entry(LLVMModuleRef module, const char *name) {
    return add_runner(module, name, 2, 1);
}

typedef struct {
    LLVMValueRef entry, copy, common;
    LLVMValueRef block, frames; // Of a sized form.
    LLVMBasicBlockRef done;
} sweeper;

// With constant arguments, the inliner leaves out what each group skips.
static LLVMValueRef call_each_group(const widener *self, const sweeper *with, LLVMValueRef state) {
    LLVMValueRef next = NULL;
    for (unsigned group = 0; group < self->threads / self->lanes; group++) {
        LLVMValueRef arguments[STEP_PARAMETER_COUNT];
        for (unsigned i = 0; i < STEP_PARAMETER_COUNT; i++)
            arguments[i] = LLVMConstNull(LLVMTypeOf(LLVMGetParam(self->step, i)));
        arguments[STEP_BLOCK] = with->block;
        arguments[STEP_PARAMS] = LLVMGetParam(with->entry, ENTRY_PARAMS);
        arguments[STEP_FRAME] = ir_offset(with->frames, group * self->frame_bytes);
        arguments[STEP_STATE] = state;
        arguments[STEP_GROUP] = ir_i32(group);
        next = LLVMBuildCall2(builder, LLVMGlobalGetValueType(self->step), self->step, arguments,
                              STEP_PARAMETER_COUNT, "");
    }
    return next;
}

static LLVMValueRef sweep_together(const widener *self, const sweeper *with, LLVMValueRef state) {
    if (self->threads != 0)
        return call_each_group(self, with, state);
    return IR_CALL("__rh_sweep_together", LLVMInt32Type(), LLVMGetParam(with->entry, ENTRY_BLOCK),
                   LLVMGetParam(with->entry, ENTRY_PARAMS), with->common, state, self->step,
                   ir_i32(self->frame_bytes), with->copy, ir_i32(self->together.may_thin_out),
                   ir_i32(self->skips_idle));
}

// Each piece's loop leads straight to those of the stops that it can reach.
static void link_sweeps(const widener *self, const sweeper *with, const list *states) {
    map sweeps = {0};
    map_put(&sweeps, ir_i32(RH_STEP_START), LLVMGetInsertBlock(builder));
    EACH (LLVMValueRef, state, states)
        map_put(&sweeps, state, ir_new_block(with->entry));
    for (size_t i = 0; i < sweeps.keys.count; i++) {
        LLVMPositionBuilderAtEnd(builder, sweeps.values.items[i]);
        LLVMValueRef choice = LLVMBuildSwitch(
            builder, sweep_together(self, with, sweeps.keys.items[i]), with->done, 0);
        const list piece = states->count != 0 ? piece_at(self->step, i) : (list){0};
        EACH (LLVMBasicBlockRef, block, &piece) {
            LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
            if (LLVMIsAReturnInst(end) && map_has(&sweeps, LLVMGetOperand(end, 0)))
                LLVMAddCase(choice, LLVMGetOperand(end, 0),
                            map_get(&sweeps, LLVMGetOperand(end, 0)));
        }
    }
}

static void repeat_sweep(const widener *self, const sweeper *with) {
    LLVMBasicBlockRef blocks[] = {LLVMGetInsertBlock(builder), ir_new_block(with->entry)};
    LLVMBuildBr(builder, blocks[1]);
    LLVMPositionBuilderAtEnd(builder, blocks[1]);
    LLVMValueRef state = LLVMBuildPhi(builder, LLVMInt32Type(), "");
    LLVMValueRef next = sweep_together(self, with, state);
    LLVMAddIncoming(state, (LLVMValueRef[]){ir_i32(RH_STEP_START), next}, blocks, 2);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, next, ""), with->done, blocks[1]);
}

static LLVMValueRef build_together(const widener *self, const char *name, const list *states) {
    sweeper with = {.copy = build_copy(self)};
    with.entry = add_entry(self->module, name);
    with.common = ir_local(LLVMArrayType2(LLVMInt64Type(), sizeof(rh_common) / sizeof(uint64_t)));
    with.done = ir_new_block(with.entry);
    if (pieces_stay_small(self->step, states))
        link_sweeps(self, &with, states);
    else
        repeat_sweep(self, &with);
    LLVMPositionBuilderAtEnd(builder, with.done);
    LLVMBuildRet(builder, ir_i32(false));
    return with.entry;
}

static LLVMValueRef local_bytes(uint64_t count, uint64_t alignment) {
    LLVMValueRef local = ir_local(LLVMArrayType2(LLVMInt8Type(), count));
    LLVMSetAlignment(local, (unsigned)alignment);
    return local;
}

// LLVM learns that no other pointer leads to shared memory, so what a reduction or a scan stores
// there can stay in registers.
static LLVMValueRef build_sized(const widener *self, const char *name, const list *states) {
    sweeper with = {.entry = add_runner(self->module, name, 3, 0)};
    ir_add_attribute(with.entry, SIZED_SHARED + 1, "noalias", 0);
    with.done = ir_new_block(with.entry);
    with.block = local_bytes(sizeof(rh_block), _Alignof(rh_block));
    with.frames =
        local_bytes(self->frame_bytes * (self->threads / self->lanes), self->frame_alignment);
    IR_CALL("__rh_copy_block", LLVMVoidType(), with.block, LLVMGetParam(with.entry, ENTRY_BLOCK),
            LLVMGetParam(with.entry, SIZED_SHARED));
    link_sweeps(self, &with, states);
    LLVMPositionBuilderAtEnd(builder, with.done);
    LLVMBuildRet(builder, ir_i32(false));
    return with.entry;
}

static void sweep_apart(const widener *self, LLVMValueRef dispatch, LLVMValueRef state) {
    IR_CALL("__rh_sweep_apart", LLVMVoidType(), LLVMGetParam(dispatch, ENTRY_BLOCK),
            LLVMGetParam(dispatch, ENTRY_PARAMS), LLVMGetParam(dispatch, DISPATCH_SCHEDULE), state,
            self->step, ir_i32(self->frame_bytes));
    LLVMBuildRetVoid(builder);
}

static LLVMValueRef build_dispatch(const widener *self, const list *states) {
    LLVMValueRef dispatch = add_function(self->module, "dispatch", LLVMVoidType(), 3, 1);
    ir_force_inline(dispatch);
    LLVMValueRef state = LLVMGetParam(dispatch, DISPATCH_STATE);
    if (!pieces_stay_small(self->step, states)) {
        sweep_apart(self, dispatch, state);
        return dispatch;
    }
    LLVMBasicBlockRef start = ir_new_block(dispatch);
    LLVMValueRef choice = LLVMBuildSwitch(builder, state, start, (unsigned)states->count);
    LLVMPositionBuilderAtEnd(builder, start);
    sweep_apart(self, dispatch, ir_i32(RH_STEP_START));
    EACH (LLVMValueRef, known, states) {
        LLVMBasicBlockRef piece = ir_new_block(dispatch);
        LLVMAddCase(choice, known, piece);
        LLVMPositionBuilderAtEnd(builder, piece);
        sweep_apart(self, dispatch, known);
    }
    return dispatch;
}

static LLVMValueRef build_apart(const widener *self, const char *name, const list *states) {
    LLVMValueRef dispatch = build_dispatch(self, states);
    LLVMValueRef entry = add_entry(self->module, name);
    LLVMBuildRet(builder,
                 IR_CALL("__rh_run_apart", LLVMInt32Type(), LLVMGetParam(entry, ENTRY_BLOCK),
                         LLVMGetParam(entry, ENTRY_PARAMS), LLVMGetParam(entry, ENTRY_RESUMES),
                         dispatch, ir_i32(self->frame_bytes)));
    return entry;
}

// `may_skip` is NULL for a loop that has no such parameter.
static LLVMValueRef build_plain(const char *loop, LLVMValueRef body, LLVMValueRef may_skip,
                                const char *name) {
    LLVMValueRef entry = add_entry(LLVMGetGlobalParent(body), name);
    IR_CALL(loop, LLVMVoidType(), LLVMGetParam(entry, ENTRY_BLOCK),
            LLVMGetParam(entry, ENTRY_PARAMS), body, may_skip);
    LLVMBuildRet(builder, ir_i32(false));
    return entry;
}

LLVMValueRef entry_build(const widener *self, const char *name, const list *states) {
    if (self->threads != 0)
        return build_sized(self, name, states);
    if (states->count == 0)
        return build_plain("__rh_run_straight", self->step, ir_i32(self->skips_idle), name);
    return (self->together.holds ? build_together : build_apart)(self, name, states);
}

bool entry_pauses(const widener *self, const list *states) {
    EACH (LLVMValueRef, state, states)
        if (LLVMConstIntGetZExtValue(state) % 2 == 0)
            return !self->together.holds;
    return false;
}

LLVMValueRef entry_build_choice(const char *name, const flat_forms *flat, LLVMValueRef sized,
                                LLVMValueRef general) {
    ir_make_internal(flat->is_inside);
    ir_force_inline(flat->is_inside);
    LLVMValueRef entry = add_entry(LLVMGetGlobalParent(general), name);
    LLVMBuildRet(builder,
                 IR_CALL("__rh_run_sized_if", LLVMInt32Type(), LLVMGetParam(entry, ENTRY_BLOCK),
                         LLVMGetParam(entry, ENTRY_PARAMS), ir_i32(flat->threads), flat->is_inside,
                         sized, general));
    return entry;
}

LLVMValueRef entry_build_serial(LLVMValueRef flat, const char *name) {
    return build_plain("__rh_run_serially", flat, NULL, name);
}
