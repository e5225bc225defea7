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

static LLVMValueRef combine(widener *self, const combiner *how, LLVMValueRef a, LLVMValueRef b) {
    return how->intrinsic != NULL ? INTRINSIC(self, how->intrinsic, LLVMTypeOf(a), a, b)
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
    LLVMBuildCondBr(
        builder, LLVMBuildICmp(builder, LLVMIntEQ, combine(self, how, seen, operands[1]), seen, ""),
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
    LLVMBuildStore(builder, combine(self, how, old, operands[1]), operands[0]);
    return old;
}

static LLVMValueRef reduce(widener *self, const combiner *how, LLVMValueRef value) {
    LLVMValueRef vector = values_vector(self, value);
    LLVMTypeRef type = LLVMTypeOf(vector);
    if (how->opcode == LLVMFAdd) {
        LLVMValueRef nothing = LLVMConstReal(LLVMTypeOf(value), -0.0);
        LLVMValueRef sum = INTRINSIC(self, how->reduction, type, nothing,
                                     values_or_else(self, vector, values_splat(self, nothing)));
        LLVMSetFastMathFlags(sum, LLVMFastMathAllowReassoc); // Atomics come in no set order.
        return sum;
    }
    // Where repeating a value changes nothing, idle lanes repeat an active one's.
    LLVMValueRef filler = LLVMConstNull(type);
    if (how->intrinsic != NULL || how->opcode == LLVMAnd) {
        LLVMValueRef lane = INTRINSIC(self, "llvm.cttz", LLVMTypeOf(self->mask), self->mask,
                                      LLVMConstAllOnes(LLVMInt1Type()));
        filler = values_splat(self, LLVMBuildExtractElement(builder, vector, lane, ""));
    }
    return INTRINSIC(self, how->reduction, type, values_or_else(self, vector, filler));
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

// NULL unless the instruction is an unread, unordered addition of a type that can wait.
static const char *sum_field(LLVMValueRef instruction) {
    const combiner *how = combiner_of(instruction);
    if (how == NULL || (how->opcode != LLVMAdd && how->opcode != LLVMFAdd) ||
        LLVMGetFirstUse(instruction) != NULL ||
        LLVMGetOrdering(instruction) != LLVMAtomicOrderingMonotonic)
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return type == LLVMInt32Type()    ? "u32"
           : type == LLVMInt64Type()  ? "u64"
           : type == LLVMFloatType()  ? "f32"
           : type == LLVMDoubleType() ? "f64"
                                      : NULL;
}

static bool may_observe(LLVMValueRef instruction, bool is_later) {
    LLVMValueRef address = ir_address_of(instruction);
    if (address != NULL && (flatten_is_shared(address) || LLVMIsAArgument(ir_base_of(address)) ||
                            LLVMIsAAllocaInst(ir_base_of(address))))
        return false;
    if (sum_field(instruction) != NULL)
        return false;
    if (address != NULL)
        return is_later || (ir_is_watched(instruction) && LLVMGetFirstUse(instruction) != NULL);
    const bool calls =
        LLVMIsACallInst(instruction) &&
        (!text_starts(ir_callee_name(instruction), "llvm.") || LLVMIsAMemIntrinsic(instruction));
    return is_later && (calls || LLVMIsAFenceInst(instruction));
}

// A pointer from anywhere else might lead into memory that ends with the block.
static bool is_global(LLVMValueRef address) {
    LLVMValueRef base = ir_base_of(address);
    return flatten_reads_field(base, offsetof(rh_block, variables)) ||
           (LLVMIsALoadInst(base) &&
            ir_base_of(ir_address_of(base)) == LLVMGetParam(ir_function_of(base), FLAT_PARAMS));
}

// When every block ends by adding to the same totals, the cores would spend their time passing
// those cache lines around. If nothing follows it and no thread watches memory, nobody can tell
// that it is late.
static bool can_wait(const widener *self, LLVMValueRef atomic) {
    if (sum_field(atomic) == NULL || !is_global(LLVMGetOperand(atomic, 0)) ||
        order_at(&self->facts->order, self->position)->loop != NO_LOOP)
        return false;
    bool is_later = false;
    EACH (LLVMBasicBlockRef, block, &self->facts->order.blocks.keys) {
        EACH_IN_BLOCK (instruction, block) {
            if (may_observe(instruction, is_later))
                return false;
            is_later |= instruction == atomic;
        }
    }
    return true;
}

static LLVMValueRef add_later(widener *self, LLVMValueRef atomic, LLVMValueRef *operands) {
    return IR_CALL(text_format("__rh_add_later_%s", sum_field(atomic)), LLVMVoidType(),
                   LLVMGetParam(self->step, STEP_BLOCK),
                   LLVMBuildPointerCast(builder, operands[0], ir_pointer_type(), ""), operands[1]);
}

void atomics_widen(widener *self, LLVMValueRef atomic) {
    const combiner *how = combiner_of(atomic);
    LLVMValueRef address = LLVMGetOperand(atomic, 0);
    LLVMValueRef value = LLVMGetOperand(atomic, 1);
    const bool is_read = LLVMGetFirstUse(atomic) != NULL;
    lane_fn *build = can_wait(self, atomic) ? add_later : update;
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
