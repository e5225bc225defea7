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
    return ir_build_like(instruction, ir_is_sum(instruction) ? LLVMAdd : opcode,
                         operand_bases(self, instruction));
}

// The least and the greatest of the lanes' values, unless they wrap around.
typedef struct {
    LLVMValueRef low;
    LLVMValueRef high;
    LLVMValueRef span;
    bool never_wrap;
} extremes;

static extremes extremes_of(widener *self, LLVMValueRef value) {
    const int64_t reach = shapes_of(self->facts, value).stride * (self->lanes - 1);
    LLVMValueRef first = values_get(self, value, PART_BASE);
    LLVMValueRef last = values_advance(first, ir_i64((uint64_t)reach));
    LLVMValueRef span =
        LLVMConstInt(LLVMTypeOf(value), (uint64_t)(reach < 0 ? -reach : reach), false);
    return reach < 0 ? (extremes){last, first, span, false}
                     : (extremes){first, last, span, shapes_never_wraps(self->facts, value)};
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
    return lanes.never_wrap ? LLVMConstAllOnes(LLVMInt1Type())
                            : at_most(lanes.low, lanes.high, is_signed);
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
    if (rule == RULE_QUOTIENT && shapes_of(self->facts, instruction).stride != 0)
        fits = LLVMConstAllOnes(LLVMInt1Type());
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
    const bool is_signed = ir_extends_sign(extension);
    LLVMValueRef narrow = LLVMGetOperand(extension, 0);
    extremes lanes = extremes_of(self, narrow);
    lanes.never_wrap |= shapes_is_marked_small(extension);
    return (wide){{[PART_BASE] = LLVMBuildIntCast2(builder, values_get(self, narrow, PART_BASE),
                                                   LLVMTypeOf(extension), is_signed, ""),
                   [PART_GUARD] = does_not_wrap(lanes, is_signed)}};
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

wide linear_check(widener *self, LLVMValueRef guess, LLVMValueRef vector) {
    const int64_t stride = shapes_of(self->facts, guess).stride;
    if (!LLVMIsAConstant(vector)) // A shuffle is only fast while its lanes are constants.
        vector = LLVMBuildFreeze(builder, vector, "");
    LLVMValueRef lane = INTRINSIC("llvm.cttz", LLVMInt64Type(),
                                  LLVMBuildZExtOrBitCast(builder, self->mask, LLVMInt64Type(), ""),
                                  LLVMConstAllOnes(LLVMInt1Type()));
    LLVMValueRef base = values_advance(LLVMBuildExtractElement(builder, vector, lane, ""),
                                       LLVMBuildMul(builder, lane, ir_i64((uint64_t)-stride), ""));
    LLVMValueRef strays =
        LLVMBuildICmp(builder, LLVMIntNE, vector, values_spread(self, base, stride), "");
    return (wide){{base, vector, LLVMBuildIsNull(builder, values_active_where(self, strays), "")}};
}

static certainty certain(LLVMValueRef here, bool lasts) {
    return (certainty){here, lasts ? here : LLVMConstNull(LLVMInt1Type())};
}

// A comparison of a linear value with a uniform one, with the linear one on the left.
typedef struct {
    LLVMValueRef value; // NULL for any other condition.
    LLVMValueRef limit;
    LLVMIntPredicate predicate;
} index_test;

static index_test read_test(const widener *self, LLVMValueRef condition) {
    static const LLVMIntPredicate mirrored[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntULT, LLVMIntULE,
                                                LLVMIntUGT, LLVMIntUGE, LLVMIntSLT, LLVMIntSLE,
                                                LLVMIntSGT, LLVMIntSGE};
    if (!LLVMIsAICmpInst(condition))
        return (index_test){0};
    index_test test = {LLVMGetOperand(condition, 0), LLVMGetOperand(condition, 1),
                       LLVMGetICmpPredicate(condition)};
    if (shapes_is_uniform(self->facts, test.value))
        test = (index_test){test.limit, test.value, mirrored[test.predicate - LLVMIntEQ]};
    const bool fits = shapes_is_uniform(self->facts, test.limit) &&
                      shapes_is_narrow(self->facts, test.value) &&
                      LLVMGetTypeKind(LLVMTypeOf(test.value)) == LLVMIntegerTypeKind;
    return fits ? test : (index_test){0};
}

static bool is_equality(LLVMIntPredicate predicate) {
    return predicate == LLVMIntEQ || predicate == LLVMIntNE;
}

static verdict judge_test(widener *self, index_test test) {
    extremes lanes = extremes_of(self, test.value);
    LLVMValueRef limit = values_get(self, test.limit, PART_BASE);
    LLVMValueRef guard = values_get(self, test.value, PART_GUARD);
    const bool rises = shapes_rises_with_counter(self->facts, test.value);
    const bool passes_for_good = rises && together_agree(&self->together, test.limit);
    if (is_equality(test.predicate)) {
        LLVMValueRef beyond = LLVMBuildICmp(
            builder, LLVMIntUGT, LLVMBuildSub(builder, limit, lanes.low, ""), lanes.span, "");
        const certainty never = certain(LLVMConstNull(LLVMInt1Type()), false);
        const certainty apart =
            certain(only_if(guard, beyond), passes_for_good && LLVMIsNull(test.limit));
        return test.predicate == LLVMIntEQ ? (verdict){never, apart} : (verdict){apart, never};
    }
    // Without a wrap, the lane that is likeliest to fail speaks for all; and so does the other.
    const bool less = ir_wants_less(test.predicate);
    LLVMValueRef worst =
        LLVMBuildICmp(builder, test.predicate, less ? lanes.high : lanes.low, limit, "");
    LLVMValueRef best =
        LLVMBuildICmp(builder, test.predicate, less ? lanes.low : lanes.high, limit, "");
    lanes.never_wrap |= rises;
    guard = only_if(guard, does_not_wrap(lanes, test.predicate >= LLVMIntSGT));
    return (verdict){
        certain(only_if(guard, worst), passes_for_good && !less),
        certain(only_if(guard, LLVMBuildNot(builder, best, "")), passes_for_good && less)};
}

LLVMValueRef linear_split(widener *self, LLVMValueRef condition) {
    const index_test test = read_test(self, condition);
    if (test.value == NULL || values_has_part(self, test.value, PART_GUARD) ||
        shapes_of(self->facts, test.value).stride != 1 ||
        !(is_equality(test.predicate) || shapes_never_wraps(self->facts, test.value)))
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(self->mask);
    LLVMValueRef one = LLVMConstInt(type, 1, false);
    LLVMValueRef lane = LLVMBuildSub(builder, values_get(self, test.limit, PART_BASE),
                                     values_get(self, test.value, PART_BASE), "");
    LLVMValueRef at_limit =
        LLVMBuildShl(builder, one, LLVMBuildIntCast2(builder, lane, type, false, ""), "");
    LLVMValueRef before = LLVMBuildSub(builder, at_limit, one, "");
    LLVMValueRef up_to = LLVMBuildOr(builder, before, at_limit, "");
    switch (test.predicate) {
    case LLVMIntEQ:
        return at_limit;
    case LLVMIntNE:
        return LLVMBuildNot(builder, at_limit, "");
    case LLVMIntULT:
    case LLVMIntSLT:
        return before;
    case LLVMIntULE:
    case LLVMIntSLE:
        return up_to;
    case LLVMIntUGT:
    case LLVMIntSGT:
        return LLVMBuildNot(builder, up_to, "");
    default:
        return LLVMBuildNot(builder, before, "");
    }
}

static certainty combine(LLVMValueRef (*how)(LLVMValueRef, LLVMValueRef), certainty a,
                         certainty b) {
    return (certainty){how(a.here, b.here), how(a.onwards, b.onwards)};
}

verdict linear_judge(widener *self, LLVMValueRef condition) {
    if (shapes_is_uniform(self->facts, condition)) {
        LLVMValueRef holds = LLVMBuildFreeze(builder, values_get(self, condition, PART_BASE), "");
        const bool lasts = together_agree(&self->together, condition);
        return (verdict){certain(holds, lasts), certain(LLVMBuildNot(builder, holds, ""), lasts)};
    }
    const index_test test = read_test(self, condition);
    if (test.value != NULL)
        return judge_test(self, test);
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
        a.all.here == NULL
            ? a
            : linear_judge(self, LLVMGetOperand(condition, selects && !is_and ? 2 : 1));
    if (b.all.here == NULL)
        return b;
    return is_and ? (verdict){combine(only_if, a.all, b.all), combine(either, a.none, b.none)}
                  : (verdict){combine(either, a.all, b.all), combine(only_if, a.none, b.none)};
}
