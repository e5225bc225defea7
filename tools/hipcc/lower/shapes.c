// How each value of a kernel differs between the active lanes of a group.
#include "lower/shapes.h"

#include "kernel/cpu_code.h"

#include <string.h>

// Keeps every product of a stride and a factor, or a lane, well inside 64 bits.
#define MAX_STRIDE (INT64_C(1) << 24)
#define MAX_BOUND_DEPTH 6
#define MAX_ZEROS 30

static const shape uniform = {.kind = SHAPE_LINEAR};
static const shape varying = {.kind = SHAPE_VARYING};
static const shape unknown = {.kind = SHAPE_UNKNOWN, .zeros = MAX_ZEROS};

static unsigned bits_of(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 64;
}

static unsigned zeros_in(uint64_t number) {
    return rh_lowest_bit(number | UINT64_C(1) << MAX_ZEROS);
}

shape shapes_of(const analysis *self, LLVMValueRef value) {
    // A group starts at a multiple of its size.
    if (value == self->sources.counters[0] || value == self->sources.counters[1])
        return (shape){SHAPE_LINEAR, 1, zeros_in(self->sources.lanes)};
    if (LLVMIsAConstantInt(value) && bits_of(value) <= 64)
        return (shape){SHAPE_LINEAR, 0, zeros_in(LLVMConstIntGetZExtValue(value))};
    const shape *known = map_get(&self->shapes, value);
    if (known != NULL)
        return *known;
    return LLVMIsAInstruction(value) ? unknown : uniform;
}

bool shapes_is_uniform(const analysis *self, LLVMValueRef value) {
    const shape found = shapes_of(self, value);
    return found.kind == SHAPE_LINEAR && found.stride == 0;
}

static shape operand_shape(const analysis *self, LLVMValueRef instruction, unsigned index) {
    return shapes_of(self, LLVMGetOperand(instruction, index));
}

static shape make(shape_kind a, shape_kind b, int64_t stride) {
    const shape_kind kind = a > b ? a : b;
    return kind == SHAPE_VARYING || stride > MAX_STRIDE || stride < -MAX_STRIDE
               ? varying
               : (shape){.kind = kind, .stride = stride};
}

static shape merge(shape a, shape b) {
    if (a.kind == SHAPE_UNKNOWN || b.kind == SHAPE_UNKNOWN)
        return a.kind == SHAPE_UNKNOWN ? b : a;
    return a.stride == b.stride ? make(a.kind, b.kind, a.stride) : varying;
}

// False unless the value is a constant of modest size.
static bool read_factor(LLVMValueRef value, int64_t *out) {
    if (!LLVMIsAConstantInt(value) || bits_of(value) > 64)
        return false;
    *out = LLVMConstIntGetSExtValue(value);
    return *out >= -MAX_STRIDE && *out <= MAX_STRIDE;
}

static int64_t combine_bounds(LLVMOpcode opcode, int64_t a, int64_t b) {
    switch (opcode) {
    case LLVMAdd:
    case LLVMOr:
        return a + b;
    case LLVMMul:
        return a * b;
    case LLVMShl:
        return b < 32 ? a << b : INT64_MAX;
    case LLVMLShr:
        return a;
    case LLVMAnd:
        return a < b ? a : b;
    default:
        return INT64_MAX;
    }
}

// A bound on a value that is known to be small and not negative, or else more than MAX_STRIDE.
static int64_t bound(LLVMValueRef value, unsigned depth) {
    const int64_t none = MAX_STRIDE + 1;
    int64_t constant;
    if (read_factor(value, &constant))
        return constant < 0 ? none : constant;
    if (LLVMIsAArgument(value) && LLVMTypeOf(value) == LLVMInt32Type())
        return RH_MAX_BLOCK_THREADS;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (depth == MAX_BOUND_DEPTH || bits_of(value) < 32 || !LLVMIsABinaryOperator(value))
        return none;
    const int64_t a = bound(LLVMGetOperand(value, 0), depth + 1);
    const int64_t b = bound(LLVMGetOperand(value, 1), depth + 1);
    const int64_t result = combine_bounds(opcode, a, b);
    return result < none ? result : none;
}

bool shapes_is_narrow(const analysis *self, LLVMValueRef value) {
    const shape found = shapes_of(self, value);
    const int64_t span = (found.stride < 0 ? -found.stride : found.stride) * self->sources.lanes;
    return self->sources.lanes != 0 && found.kind != SHAPE_VARYING && bits_of(value) >= 32 &&
           bits_of(value) <= 64 && span < INT32_MAX;
}

// Whether all lanes lie in one aligned stretch, of a size that divides `unit`.
static bool stays_within(const analysis *self, LLVMValueRef value, uint64_t unit) {
    const shape found = shapes_of(self, value);
    return shapes_is_narrow(self, value) && found.stride >= 0 &&
           found.stride * (self->sources.lanes - 1) < INT64_C(1)
                                                          << rh_min(found.zeros, zeros_in(unit));
}

bool shapes_never_wraps(const analysis *self, LLVMValueRef value) {
    return stays_within(self, value, 0) ||
           (LLVMTypeOf(value) == LLVMInt32Type() && shapes_is_marked_small(value));
}

static bool is_made_of_counter(const analysis *self, LLVMValueRef value) {
    if (LLVMIsAConstantInt(value) || value == self->sources.counters[0])
        return true;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return (ir_is_sum(value) || opcode == LLVMMul || opcode == LLVMShl) &&
           is_made_of_counter(self, LLVMGetOperand(value, 0)) &&
           LLVMIsAConstantInt(LLVMGetOperand(value, 1));
}

bool shapes_rises_with_counter(const analysis *self, LLVMValueRef value) {
    if (LLVMIsAZExtInst(value) || LLVMIsASExtInst(value))
        value = LLVMGetOperand(value, 0);
    return bound(value, 0) <= MAX_STRIDE && is_made_of_counter(self, value);
}

static unsigned small_mark(void) {
    return LLVMGetMDKindID(IR_TEXT("rosehip.small"));
}

void shapes_mark_small(LLVMValueRef instruction) {
    LLVMSetMetadata(instruction, small_mark(), LLVMMDNode(NULL, 0));
}

bool shapes_is_marked_small(LLVMValueRef value) {
    return LLVMIsAInstruction(value) && LLVMGetMetadata(value, small_mark()) != NULL;
}

static shape of_extension(const analysis *self, LLVMValueRef extension) {
    LLVMValueRef narrow = LLVMGetOperand(extension, 0);
    if (!shapes_is_narrow(self, narrow) || bits_of(extension) > 64)
        return varying;
    const bool is_exact = shapes_never_wraps(self, narrow) || bound(narrow, 0) <= MAX_STRIDE ||
                          shapes_is_marked_small(extension);
    const shape found = shapes_of(self, narrow);
    return make(found.kind, is_exact ? SHAPE_LINEAR : SHAPE_GUARDED, found.stride);
}

static shape of_offset(const analysis *self, LLVMValueRef gep) {
    shape result = operand_shape(self, gep, 0);
    for (unsigned i = 1; i < ir_operand_count(gep); i++) {
        const shape index = operand_shape(self, gep, i);
        const uint64_t scale = ir_index_step(gep, i).scale;
        if (index.stride != 0 && (bits_of(LLVMGetOperand(gep, i)) != 64 || scale > MAX_STRIDE))
            return varying;
        result = make(result.kind, index.kind, result.stride + index.stride * (int64_t)scale);
    }
    return result;
}

// Of an instruction that takes a linear operand and a uniform one. `step` is the value of the
// divisor, or 0 if that is not a constant.
static shape of_division(const analysis *self, LLVMValueRef instruction, int64_t step,
                         bool remainder) {
    LLVMValueRef dividend = LLVMGetOperand(instruction, 0);
    const shape a = shapes_of(self, dividend);
    if (!shapes_is_narrow(self, dividend) ||
        !shapes_is_uniform(self, LLVMGetOperand(instruction, 1)) || a.stride < 0)
        return varying;
    // Such as the index of a pair.
    if (!remainder && step > 0 && a.stride != 0 && a.stride % step == 0)
        return make(a.kind, SHAPE_GUARDED, a.stride / step);
    if (step != 0 && step <= a.stride * (self->sources.lanes - 1))
        return varying;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const bool is_signed = opcode == LLVMAShr || opcode == LLVMSDiv || opcode == LLVMSRem;
    const bool aligned = step > 0 && stays_within(self, dividend, (uint64_t)step) &&
                         (!is_signed || bound(dividend, 0) <= MAX_STRIDE);
    return make(a.kind, aligned ? SHAPE_LINEAR : SHAPE_GUARDED, remainder ? a.stride : 0);
}

unsigned shapes_clamped_operand(const analysis *self, LLVMValueRef call) {
    return shapes_is_uniform(self, LLVMGetOperand(call, 0)) ? 1 : 0;
}

static shape of_clamp(const analysis *self, LLVMValueRef call) {
    const unsigned kept = shapes_clamped_operand(self, call);
    if (!shapes_is_uniform(self, LLVMGetOperand(call, 1 - kept)) ||
        !shapes_is_narrow(self, LLVMGetOperand(call, kept)))
        return varying;
    return make(SHAPE_GUARDED, SHAPE_GUARDED, operand_shape(self, call, kept).stride);
}

// The least exact of the operands' kinds, if no operand has a stride.
static shape of_equal_lanes(const analysis *self, LLVMValueRef instruction) {
    shape result = uniform;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        result = merge(result, operand_shape(self, instruction, i));
    return result;
}

bool shapes_has_uniform_operands(const analysis *self, LLVMValueRef instruction) {
    return of_equal_lanes(self, instruction).kind == SHAPE_LINEAR;
}

linear_rule shapes_rule(const analysis *self, LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const shape_kind equal = of_equal_lanes(self, instruction).kind;
    // A guess must not trap, or call anything.
    if (equal == SHAPE_LINEAR ||
        (equal == SHAPE_GUARDED && !ir_is_division(opcode) && opcode != LLVMCall))
        return RULE_SAME;
    switch (opcode) {
    case LLVMSExt:
    case LLVMZExt:
        return RULE_EXTEND;
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMSDiv:
        return RULE_QUOTIENT;
    case LLVMAnd:
    case LLVMURem:
    case LLVMSRem:
        return RULE_REMAINDER;
    case LLVMCall:
        return text_among(ir_callee_name(instruction),
                          "llvm.smin.* llvm.smax.* llvm.umin.* llvm.umax.*")
                   ? RULE_CLAMP
                   : RULE_NONE;
    default:
        return RULE_SAME;
    }
}

static shape of_binary(const analysis *self, LLVMValueRef instruction, LLVMOpcode opcode) {
    const shape a = operand_shape(self, instruction, 0);
    const shape b = operand_shape(self, instruction, 1);
    LLVMValueRef right = LLVMGetOperand(instruction, 1);
    int64_t factor = 0;
    const bool constant = read_factor(right, &factor);
    const bool short_shift = constant && factor >= 0 && factor < 32;
    switch (opcode) {
    case LLVMOr:
        return LLVMGetIsDisjoint(instruction) ? make(a.kind, b.kind, a.stride + b.stride) : varying;
    case LLVMAdd:
        return make(a.kind, b.kind, a.stride + b.stride);
    case LLVMSub:
        return make(a.kind, b.kind, a.stride - b.stride);
    case LLVMXor: // With -1, which is how LLVM writes -1 - a.
        return constant && factor == -1 ? make(a.kind, b.kind, -a.stride) : varying;
    case LLVMMul:
        return constant ? make(a.kind, b.kind, a.stride * factor) : varying;
    case LLVMShl:
        return short_shift ? make(a.kind, b.kind, a.stride * (INT64_C(1) << factor)) : varying;
    case LLVMLShr:
    case LLVMAShr:
        return short_shift ? of_division(self, instruction, INT64_C(1) << factor, false) : varying;
    case LLVMAnd: {
        const uint64_t mask =
            LLVMIsAConstantInt(right) && bits_of(right) <= 64 ? LLVMConstIntGetZExtValue(right) : 0;
        const bool low_bits = mask != 0 && mask <= UINT32_MAX && (mask & (mask + 1)) == 0;
        return low_bits ? of_division(self, instruction, (int64_t)mask + 1, true) : varying;
    }
    default:
        return ir_is_division(opcode) ? of_division(self, instruction, constant ? factor : 0,
                                                    opcode == LLVMURem || opcode == LLVMSRem)
                                      : varying;
    }
}

static shape of_computation(const analysis *self, LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const linear_rule rule = shapes_rule(self, instruction);
    const shape equal = of_equal_lanes(self, instruction);
    if (rule == RULE_SAME && equal.kind != SHAPE_VARYING)
        return equal;
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    const shape a = shapes_of(self, first);
    switch (opcode) {
    case LLVMSExt:
    case LLVMZExt:
        return of_extension(self, instruction);
    case LLVMTrunc:
        return bits_of(instruction) >= 32 ? a : varying;
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return bits_of(instruction) == bits_of(first) ? a : varying;
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return a;
    case LLVMGetElementPtr:
        return of_offset(self, instruction);
    case LLVMSelect:
        return shapes_is_uniform(self, first)
                   ? merge(operand_shape(self, instruction, 1), operand_shape(self, instruction, 2))
                   : varying;
    case LLVMCall:
        return rule == RULE_CLAMP ? of_clamp(self, instruction) : varying;
    default:
        return LLVMIsABinaryOperator(instruction) ? of_binary(self, instruction, opcode) : varying;
    }
}

static shape of_call(const analysis *self, LLVMValueRef call) {
    const char *name = ir_callee_name(call);
    if (text_among(name, "__rh_vote __rh_wall_clock llvm.readcyclecounter"))
        return uniform;
    if (text_starts(name, "__rh_permute"))
        return shapes_is_uniform(self, LLVMGetOperand(call, 1)) ? uniform : varying;
    return ir_touches_no_memory(call) ? of_computation(self, call) : varying;
}

uint64_t shapes_local_stride(LLVMValueRef local) {
    LLVMModuleRef module = LLVMGetGlobalParent(ir_function_of(local));
    return rh_round_up(rh_max(ir_size(module, LLVMGetAllocatedType(local)), 1),
                       LLVMGetAlignment(local));
}

static bool is_source(const analysis *self, LLVMValueRef value) {
    return self->sources.varies != NULL && self->sources.varies(value);
}

static shape of_incoming(const analysis *self, LLVMValueRef phi) {
    shape result = unknown;
    for (unsigned i = 0; i < ir_operand_count(phi); i++)
        if (!LLVMIsUndef(LLVMGetOperand(phi, i)))
            result = merge(result, operand_shape(self, phi, i));
    return result.kind == SHAPE_UNKNOWN ? varying : result;
}

static shape of_instruction(const analysis *self, LLVMValueRef instruction, size_t position) {
    if (is_source(self, instruction))
        return varying;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPHI:
        return self->flow.blocks[position].joins ? varying : of_incoming(self, instruction);
    case LLVMAlloca:
        return map_has(&self->sources.whole_locals, instruction)
                   ? uniform
                   : (shape){.kind = SHAPE_LINEAR,
                             .stride = (int64_t)shapes_local_stride(instruction)};
    case LLVMLoad:
        return of_equal_lanes(self, instruction);
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return varying;
    case LLVMCall:
        return of_call(self, instruction);
    default:
        return of_computation(self, instruction);
    }
}

static unsigned zeros_of(const analysis *self, LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    unsigned least = MAX_ZEROS;
    unsigned most = 0;
    for (unsigned i = opcode == LLVMSelect; i < ir_operand_count(instruction); i++) {
        least = (unsigned)rh_min(least, operand_shape(self, instruction, i).zeros);
        most = (unsigned)rh_max(most, operand_shape(self, instruction, i).zeros);
    }
    int64_t shift = 0;
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
        return least;
    case LLVMAnd:
        return most;
    case LLVMMul:
        return least + most;
    case LLVMShl:
        read_factor(LLVMGetOperand(instruction, 1), &shift);
        return operand_shape(self, instruction, 0).zeros +
               (shift > 0 && shift < 32 ? (unsigned)shift : 0);
    default:
        return 0;
    }
}

static bool is_choice_of_uniforms(const analysis *self, LLVMValueRef value) {
    if (LLVMIsASelectInst(value))
        return shapes_is_uniform(self, LLVMGetOperand(value, 1)) &&
               shapes_is_uniform(self, LLVMGetOperand(value, 2));
    return LLVMIsACastInst(value) && LLVMTypeOf(LLVMGetOperand(value, 0)) == LLVMInt1Type();
}

// An index that is treated otherwise at the edge of the data is linear in all other groups. Gives
// the stride that it has there, or 0.
static int64_t guess_stride(const analysis *self, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (self->sources.lanes == 0 ||
        (type != LLVMInt32Type() && type != LLVMInt64Type() && type != ir_pointer_type()))
        return 0;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMPHI)
        return of_incoming(self, instruction).stride;
    if (opcode == LLVMSelect) {
        const shape a = operand_shape(self, instruction, 1);
        const shape b = operand_shape(self, instruction, 2);
        if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING)
            return 0;
        return a.stride > b.stride ? a.stride : b.stride;
    }
    for (unsigned i = 0; i < (opcode == LLVMAdd ? 2U : opcode == LLVMSub); i++)
        if (is_choice_of_uniforms(self, LLVMGetOperand(instruction, 1 - i)))
            return operand_shape(self, instruction, i).stride;
    return 0;
}

bool shapes_is_guess(const analysis *self, LLVMValueRef instruction) {
    return map_has(&self->guesses, instruction) &&
           shapes_of(self, instruction).kind == SHAPE_GUARDED;
}

static shape examine(analysis *self, LLVMValueRef instruction, size_t position) {
    shape found = of_instruction(self, instruction, position);
    const int64_t stride = found.kind == SHAPE_VARYING ? guess_stride(self, instruction) : 0;
    if (stride == 0) {
        found.zeros = zeros_of(self, instruction);
        return found;
    }
    map_add(&self->guesses, instruction);
    return (shape){SHAPE_GUARDED, stride, 0};
}

static bool update_block(analysis *self, const ordered_block *place) {
    bool changed = false;
    EACH_IN_BLOCK (instruction, place->block) {
        if (LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind)
            continue;
        if (!map_has(&self->shapes, instruction))
            map_put(&self->shapes, instruction, memcpy(NEW(shape, 1), &unknown, sizeof unknown));
        shape *known = map_get(&self->shapes, instruction);
        const shape found = examine(self, instruction, place->position);
        shape now = merge(*known, found);
        now.zeros = (unsigned)rh_min(known->zeros, found.zeros);
        changed |= now.kind != known->kind || now.zeros != known->zeros;
        *known = now;
    }
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(place->block);
    self->flow.blocks[place->position].diverges =
        frontier_target_count(&self->flow, place->position) == 2 &&
        !shapes_is_uniform(self, LLVMGetCondition(branch));
    return changed;
}

// Starts from the hope that all is uniform, and gives up only what it must.
analysis *shapes_analyse(LLVMValueRef function, shape_sources sources) {
    analysis *self = NEW(analysis, 1);
    self->function = function;
    self->sources = sources;
    self->order = order_blocks(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (is_source(self, LLVMGetParam(function, i)))
            map_put(&self->shapes, LLVMGetParam(function, i), &varying);
    self->flow = frontier_create(&self->order);
    for (bool changed = true; changed;) {
        changed = false;
        EACH (const ordered_block *, place, &self->order.blocks.values)
            changed |= update_block(self, place);
        while (frontier_update(&self->flow))
            changed = true;
    }
    return self;
}
