// Widens atomic operations, with as few locked instructions as will do.
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

typedef struct {
    LLVMAtomicRMWBinOp operation;
    LLVMOpcode opcode; // Combines two values, unless there is an intrinsic for that.
    const char *intrinsic;
    const char *reduction; // Combines a vector's elements.
} combiner;

static const combiner combiners[] = {
    {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL, "llvm.vector.reduce.add"},
    {LLVMAtomicRMWBinOpSub, LLVMSub, NULL, "llvm.vector.reduce.add"},
    {LLVMAtomicRMWBinOpFAdd, LLVMFAdd, NULL, "llvm.vector.reduce.fadd"},
    {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL, "llvm.vector.reduce.and"},
    {LLVMAtomicRMWBinOpOr, LLVMOr, NULL, "llvm.vector.reduce.or"},
    {LLVMAtomicRMWBinOpXor, LLVMXor, NULL, "llvm.vector.reduce.xor"},
    {LLVMAtomicRMWBinOpMax, 0, "llvm.smax", "llvm.vector.reduce.smax"},
    {LLVMAtomicRMWBinOpMin, 0, "llvm.smin", "llvm.vector.reduce.smin"},
    {LLVMAtomicRMWBinOpUMax, 0, "llvm.umax", "llvm.vector.reduce.umax"},
    {LLVMAtomicRMWBinOpUMin, 0, "llvm.umin", "llvm.vector.reduce.umin"},
    {LLVMAtomicRMWBinOpFMax, 0, "llvm.maxnum", "llvm.vector.reduce.fmax"},
    {LLVMAtomicRMWBinOpFMin, 0, "llvm.minnum", "llvm.vector.reduce.fmin"},
};

static const combiner *combiner_of(LLVMValueRef atomic) {
    for (size_t i = 0; LLVMIsAAtomicRMWInst(atomic) && i < RH_COUNT(combiners); i++)
        if (combiners[i].operation == LLVMGetAtomicRMWBinOp(atomic))
            return &combiners[i];
    return NULL;
}

static LLVMValueRef combine(const combiner *how, LLVMValueRef a, LLVMValueRef b) {
    return how->intrinsic != NULL ? INTRINSIC(how->intrinsic, LLVMTypeOf(a), a, b)
                                  : LLVMBuildBinOp(builder, how->opcode, a, b, "");
}

// A running maximum or a set of flags seldom changes, and the cores can share a line that they
// only read.
static bool mostly_changes_nothing(const combiner *how, LLVMValueRef atomic) {
    return (how->intrinsic != NULL || how->opcode == LLVMAnd || how->opcode == LLVMOr) &&
           LLVMGetTypeKind(LLVMTypeOf(atomic)) == LLVMIntegerTypeKind &&
           LLVMGetOrdering(atomic) == LLVMAtomicOrderingMonotonic;
}

static LLVMValueRef update_if_changed(widener *self, const combiner *how, LLVMValueRef atomic,
                                      LLVMValueRef *operands) {
    LLVMValueRef seen = LLVMBuildLoad2(builder, LLVMTypeOf(atomic), operands[0], "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMBasicBlockRef sources[] = {LLVMGetInsertBlock(builder), ir_new_block(self->step)};
    LLVMBasicBlockRef after = ir_new_block(self->step);
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, LLVMIntEQ, combine(how, seen, operands[1]), seen, ""),
                    after, sources[1]);
    LLVMPositionBuilderAtEnd(builder, sources[1]);
    LLVMValueRef replaced = serial_copy(self, atomic, operands);
    LLVMBuildBr(builder, after);
    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef old = LLVMBuildPhi(builder, LLVMTypeOf(atomic), "");
    LLVMAddIncoming(old, (LLVMValueRef[]){seen, replaced}, sources, 2);
    return old;
}

static LLVMValueRef update(widener *self, LLVMValueRef atomic, LLVMValueRef *operands) {
    const combiner *how = combiner_of(atomic);
    if (how == NULL)
        return serial_copy(self, atomic, operands);
    if (!flatten_is_shared(LLVMGetOperand(atomic, 0)))
        return mostly_changes_nothing(how, atomic) ? update_if_changed(self, how, atomic, operands)
                                                   : serial_copy(self, atomic, operands);
    // Only the thread that runs the block touches its shared memory.
    LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(atomic), operands[0], "");
    LLVMBuildStore(builder, combine(how, old, operands[1]), operands[0]);
    return old;
}

static LLVMValueRef reduce(widener *self, const combiner *how, LLVMValueRef value) {
    LLVMValueRef vector = values_vector(self, value);
    LLVMTypeRef type = LLVMTypeOf(vector);
    if (how->opcode == LLVMFAdd) {
        LLVMValueRef nothing = LLVMConstReal(LLVMTypeOf(value), -0.0);
        LLVMValueRef sum = INTRINSIC(how->reduction, type, nothing,
                                     values_or_else(self, vector, values_splat(self, nothing)));
        LLVMSetFastMathFlags(sum, LLVMFastMathAllowReassoc); // Atomics come in no set order.
        return sum;
    }
    // Where repeating a value changes nothing, idle lanes repeat an active one's.
    LLVMValueRef filler = LLVMConstNull(type);
    if (how->intrinsic != NULL || how->opcode == LLVMAnd) {
        LLVMValueRef lane = INTRINSIC("llvm.cttz", LLVMTypeOf(self->mask), self->mask,
                                      LLVMConstAllOnes(LLVMInt1Type()));
        filler = values_splat(self, LLVMBuildExtractElement(builder, vector, lane, ""));
    }
    return INTRINSIC(how->reduction, type, values_or_else(self, vector, filler));
}

// For each lane, the sum of the active lanes before it.
static LLVMValueRef sums_before(widener *self, LLVMValueRef value) {
    LLVMValueRef own = values_vector(self, value);
    LLVMValueRef zeros = LLVMConstNull(LLVMTypeOf(own));
    own = values_or_else(self, own, zeros);
    LLVMValueRef sums = own;
    for (unsigned distance = 1; distance < self->lanes; distance *= 2)
        sums = LLVMBuildAdd(
            builder, sums, values_shuffle(zeros, sums, self->lanes, self->lanes - distance, 1), "");
    return LLVMBuildSub(builder, sums, own, "");
}

void atomics_widen(widener *self, LLVMValueRef atomic) {
    const combiner *how = combiner_of(atomic);
    LLVMValueRef address = LLVMGetOperand(atomic, 0);
    LLVMValueRef value = LLVMGetOperand(atomic, 1);
    const bool is_read = LLVMGetFirstUse(atomic) != NULL;
    lane_fn *build = map_has(&self->pending.sums, atomic) ? pending_add : update;
    if (how == NULL || !shapes_is_uniform(self->facts, address) ||
        (is_read && how->opcode != LLVMAdd)) {
        if (how != NULL && !is_read && flatten_is_shared(address))
            serial_run_unrolled(self, atomic, build);
        else
            values_define(self, atomic, (wide){{[PART_VECTOR] = serial_run(self, atomic, build)}});
        return;
    }
    LLVMValueRef old =
        build(self, atomic,
              (LLVMValueRef[]){values_get(self, address, PART_BASE), reduce(self, how, value)});
    if (is_read)
        values_define(self, atomic,
                      (wide){{[PART_VECTOR] = LLVMBuildAdd(builder, values_splat(self, old),
                                                           sums_before(self, value), "")}});
}
