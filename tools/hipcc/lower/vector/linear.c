// Builds the base of a value that is linear in the lane, and the guard under which it is.
#include "lower/vector/widen.h"

static LLVMValueRef *operand_bases(widener *self, LLVMValueRef instruction) {
    LLVMValueRef *bases = NEW(LLVMValueRef, ir_operand_count(instruction));
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        bases[i] = values_get(self, LLVMGetOperand(instruction, i), PART_BASE);
    return bases;
}

LLVMValueRef linear_copy(widener *self, LLVMValueRef instruction) {
    return serial_copy(self, instruction, operand_bases(self, instruction));
}

// Lane 0 may be idle, so what the instruction promises of its operands need not hold for the base.
static LLVMValueRef build_base(widener *self, LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const bool promises = LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
                          opcode == LLVMGetElementPtr;
    if (!promises || shapes_has_uniform_operands(self->facts, instruction))
        return linear_copy(self, instruction);
    const bool adds = opcode == LLVMOr && LLVMGetIsDisjoint(instruction);
    return ir_build_like(instruction, adds ? LLVMAdd : opcode, operand_bases(self, instruction));
}

// The least and the greatest of the lanes' values, unless they wrap around.
typedef struct {
    LLVMValueRef low;
    LLVMValueRef high;
    LLVMValueRef span;
} extremes;

static extremes extremes_of(widener *self, LLVMValueRef value) {
    const int64_t reach = shapes_of(self->facts, value).stride * (self->lanes - 1);
    LLVMValueRef first = values_get(self, value, PART_BASE);
    LLVMValueRef last = values_advance(first, ir_i64((uint64_t)reach));
    LLVMValueRef span =
        LLVMConstInt(LLVMTypeOf(value), (uint64_t)(reach < 0 ? -reach : reach), false);
    return reach < 0 ? (extremes){last, first, span} : (extremes){first, last, span};
}

static LLVMValueRef at_most(LLVMValueRef a, LLVMValueRef b, bool is_signed) {
    return LLVMBuildICmp(builder, is_signed ? LLVMIntSLE : LLVMIntULE, a, b, "");
}

static LLVMValueRef both(LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildAnd(builder, a, b, "");
}

// Like `both`, but `b` may be poison when `a` fails.
static LLVMValueRef only_if(LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildSelect(builder, a, b, LLVMConstNull(LLVMInt1Type()), "");
}

static LLVMValueRef either(LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildOr(builder, LLVMBuildFreeze(builder, a, ""), LLVMBuildFreeze(builder, b, ""),
                       "");
}

static LLVMValueRef does_not_wrap(extremes lanes, bool is_signed) {
    return at_most(lanes.low, lanes.high, is_signed);
}

static LLVMValueRef divisor_of(widener *self, LLVMValueRef instruction) {
    LLVMValueRef right = values_get(self, LLVMGetOperand(instruction, 1), PART_BASE);
    LLVMValueRef one = LLVMConstInt(LLVMTypeOf(right), 1, false);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLShr:
    case LLVMAShr:
        return LLVMBuildShl(builder, one, right, "");
    case LLVMAnd:
        return LLVMBuildAdd(builder, right, one, "");
    default:
        return right;
    }
}

// Among numbers that are not negative, every kind of division agrees with the unsigned one.
static wide build_division(widener *self, LLVMValueRef instruction, linear_rule rule) {
    const extremes lanes = extremes_of(self, LLVMGetOperand(instruction, 0));
    LLVMValueRef divisor = divisor_of(self, instruction);
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(divisor));
    LLVMValueRef remainder = LLVMBuildURem(builder, lanes.low, divisor, "");
    LLVMValueRef fits = LLVMBuildICmp(
        builder, LLVMIntULT, LLVMBuildAdd(builder, remainder, lanes.span, ""), divisor, "");
    LLVMValueRef positive = at_most(zero, LLVMBuildOr(builder, lanes.low, divisor, ""), true);
    return (wide){{
        [PART_BASE] =
            rule == RULE_REMAINDER ? remainder : LLVMBuildUDiv(builder, lanes.low, divisor, ""),
        [PART_GUARD] = both(both(fits, positive), does_not_wrap(lanes, true)),
    }};
}

static wide build_clamp(widener *self, LLVMValueRef call) {
    const unsigned kept = shapes_clamped_operand(self->facts, call);
    const extremes lanes = extremes_of(self, LLVMGetOperand(call, kept));
    LLVMValueRef limit = values_get(self, LLVMGetOperand(call, 1 - kept), PART_BASE);
    const bool is_signed = text_starts(ir_callee_name(call), "llvm.s");
    LLVMValueRef inside = text_among(ir_callee_name(call), "llvm.smin.* llvm.umin.*")
                              ? at_most(lanes.high, limit, is_signed)
                              : at_most(limit, lanes.low, is_signed);
    return (wide){{[PART_BASE] = values_get(self, LLVMGetOperand(call, kept), PART_BASE),
                   [PART_GUARD] = both(inside, does_not_wrap(lanes, is_signed))}};
}

static wide build_extension(widener *self, LLVMValueRef extension) {
    // Where no active lane is negative, the signed reading also copes with idle ones that are.
    const bool is_signed = LLVMIsASExtInst(extension) || LLVMGetNNeg(extension);
    LLVMValueRef narrow = LLVMGetOperand(extension, 0);
    return (wide){{[PART_BASE] = LLVMBuildIntCast2(builder, values_get(self, narrow, PART_BASE),
                                                   LLVMTypeOf(extension), is_signed, ""),
                   [PART_GUARD] = does_not_wrap(extremes_of(self, narrow), is_signed)}};
}

wide linear_build(widener *self, LLVMValueRef instruction) {
    const linear_rule rule = shapes_rule(self->facts, instruction);
    wide result = rule == RULE_SAME     ? (wide){{[PART_BASE] = build_base(self, instruction)}}
                  : rule == RULE_EXTEND ? build_extension(self, instruction)
                  : rule == RULE_CLAMP  ? build_clamp(self, instruction)
                                        : build_division(self, instruction, rule);
    LLVMValueRef *guard = &result.parts[PART_GUARD];
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!values_has_part(self, operand, PART_GUARD))
            continue;
        LLVMValueRef earlier = values_get(self, operand, PART_GUARD);
        *guard = *guard == NULL ? earlier : only_if(earlier, *guard);
    }
    if (*guard == NULL)
        *guard = LLVMConstAllOnes(LLVMInt1Type());
    return result;
}

static verdict judge_comparison(widener *self, LLVMValueRef comparison) {
    const unsigned moving = shapes_is_uniform(self->facts, LLVMGetOperand(comparison, 0)) ? 1 : 0;
    LLVMValueRef value = LLVMGetOperand(comparison, moving);
    LLVMValueRef other = LLVMGetOperand(comparison, 1 - moving);
    if (!shapes_is_uniform(self->facts, other) || !shapes_is_narrow(self->facts, value) ||
        LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return (verdict){0};
    const extremes lanes = extremes_of(self, value);
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef limit = values_get(self, other, PART_BASE);
    LLVMValueRef never = LLVMConstNull(LLVMInt1Type());
    LLVMValueRef guard = values_get(self, value, PART_GUARD);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        LLVMValueRef beyond = LLVMBuildICmp(
            builder, LLVMIntUGT, LLVMBuildSub(builder, limit, lanes.low, ""), lanes.span, "");
        beyond = only_if(guard, beyond);
        return predicate == LLVMIntEQ ? (verdict){never, beyond} : (verdict){beyond, never};
    }
    // Without a wrap, the lane that is likeliest to fail speaks for all; and so does the other.
    const bool below = predicate == LLVMIntULT || predicate == LLVMIntULE ||
                       predicate == LLVMIntSLT || predicate == LLVMIntSLE;
    const bool high_fails_first = below == (moving == 0);
    LLVMValueRef results[2];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef end = (i == 0) == high_fails_first ? lanes.high : lanes.low;
        results[i] = LLVMBuildICmp(builder, predicate, moving == 0 ? end : limit,
                                   moving == 0 ? limit : end, "");
    }
    guard = only_if(guard, does_not_wrap(lanes, predicate >= LLVMIntSGT));
    return (verdict){only_if(guard, results[0]),
                     only_if(guard, LLVMBuildNot(builder, results[1], ""))};
}

verdict linear_judge(widener *self, LLVMValueRef condition) {
    if (shapes_is_uniform(self->facts, condition)) {
        LLVMValueRef holds = LLVMBuildFreeze(builder, values_get(self, condition, PART_BASE), "");
        return (verdict){holds, LLVMBuildNot(builder, holds, "")};
    }
    if (LLVMIsAICmpInst(condition))
        return judge_comparison(self, condition);
    // LLVM writes && and || as selects where the second operand may be poison.
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(condition);
    const bool selects = opcode == LLVMSelect;
    const bool is_and = opcode == LLVMAnd || (selects && LLVMIsNull(LLVMGetOperand(condition, 2)));
    const bool is_or = opcode == LLVMOr || (selects && LLVMGetOperand(condition, 1) ==
                                                           LLVMConstAllOnes(LLVMInt1Type()));
    if (!is_and && !is_or)
        return (verdict){0};
    const verdict a = linear_judge(self, LLVMGetOperand(condition, 0));
    const verdict b =
        a.all == NULL ? a
                      : linear_judge(self, LLVMGetOperand(condition, selects && !is_and ? 2 : 1));
    if (b.all == NULL)
        return b;
    return is_and ? (verdict){only_if(a.all, b.all), either(a.none, b.none)}
                  : (verdict){either(a.all, b.all), only_if(a.none, b.none)};
}
