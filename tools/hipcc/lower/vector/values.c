// Keeps the parts of each widened value.
//
// A group may skip a block, so a definition need not dominate its uses any longer. Values travel
// between blocks in stack variables, which LLVM then turns back into registers.
#include "builtins/groups.h"
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

typedef struct {
    wide value;
    wide variables;
    size_t position;
    unsigned cost;
} definition;

LLVMTypeRef values_wide_type(const widener *self, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return LLVMVectorType(type, self->lanes);
    const unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *fields = NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        fields[i] = LLVMVectorType(LLVMStructGetTypeAtIndex(type, i), self->lanes);
    return LLVMStructType(fields, count, false);
}

LLVMTypeRef values_part_type(const widener *self, LLVMValueRef value, part which) {
    if (which == PART_GUARD)
        return LLVMInt1Type();
    return which == PART_BASE ? LLVMTypeOf(value) : values_wide_type(self, LLVMTypeOf(value));
}

bool values_has_part(const widener *self, LLVMValueRef value, part which) {
    const shape_kind kind = shapes_of(self->facts, value).kind;
    return kind == SHAPE_GUARDED || which == (kind == SHAPE_LINEAR ? PART_BASE : PART_VECTOR);
}

LLVMValueRef values_common_slot(const widener *self, LLVMValueRef value, bool next) {
    LLVMValueRef slot = map_get(&self->together.common, value);
    if (slot == NULL)
        return NULL;
    return ir_offset(LLVMGetParam(self->step, STEP_COMMON),
                     (LLVMConstIntGetZExtValue(slot) + next) * sizeof(uint64_t));
}

void values_note_idle(const widener *self, LLVMValueRef holds) {
    if (!self->skips_idle)
        return;
    LLVMValueRef flag =
        ir_offset(LLVMGetParam(self->step, STEP_COMMON), offsetof(rh_common, rest_idle));
    LLVMValueRef earlier = LLVMBuildLoad2(builder, LLVMInt8Type(), flag, "");
    LLVMBuildStore(
        builder, LLVMBuildSelect(builder, holds, earlier, LLVMConstNull(LLVMInt8Type()), ""), flag);
}

void values_defer(widener *self, LLVMValueRef value, wide result, unsigned cost) {
    LLVMValueRef slot = values_common_slot(self, value, false);
    if (slot != NULL)
        LLVMBuildStore(builder, result.parts[PART_BASE], slot);
    definition *made = NEW(definition, 1);
    *made = (definition){.value = result, .position = self->position, .cost = cost};
    map_put(&self->values, value, made);
}

void values_define(widener *self, LLVMValueRef value, wide result) {
    values_defer(self, value, result, 0);
}

unsigned values_cost(const widener *self, LLVMValueRef value) {
    const definition *found = map_get(&self->values, value);
    return found != NULL ? found->cost : 0;
}

static void store_before(LLVMValueRef instruction, LLVMValueRef value, LLVMValueRef variable) {
    LLVMBuilderRef aside = LLVMCreateBuilder();
    LLVMPositionBuilderBefore(aside, instruction);
    LLVMBuildStore(aside, value, variable);
    LLVMDisposeBuilder(aside);
}

uint64_t values_reserve(widener *self, uint64_t bytes, uint64_t alignment) {
    const uint64_t offset = rh_round_up(self->frame_bytes, alignment);
    self->frame_alignment = rh_max(self->frame_alignment, alignment);
    self->frame_bytes = offset + bytes;
    return offset;
}

LLVMValueRef values_variable(widener *self, LLVMTypeRef type, size_t position) {
    LLVMValueRef variable = ir_local(type);
    const size_t loop = order_at(&self->facts->order, position)->loop;
    if (loop != NO_LOOP) // Otherwise it would seem to live from one round to the next.
        store_before(LLVMGetFirstInstruction(self->starts[loop]), LLVMGetPoison(type), variable);
    return variable;
}

static LLVMValueRef stored_part(widener *self, LLVMValueRef value, part which) {
    LLVMValueRef slot = values_common_slot(self, value, false);
    if (slot != NULL)
        return LLVMBuildLoad2(builder, LLVMTypeOf(value), slot, "");
    definition *found = map_get(&self->values, value);
    LLVMValueRef result = found->value.parts[which];
    if (found->position == self->position || LLVMIsAConstant(result))
        return result;
    LLVMValueRef *variable = &found->variables.parts[which];
    if (*variable == NULL) {
        *variable = values_variable(self, LLVMTypeOf(result), found->position);
        store_before(LLVMGetBasicBlockTerminator(self->tails[found->position]), result, *variable);
    }
    return LLVMBuildLoad2(builder, LLVMTypeOf(result), *variable, "");
}

static LLVMValueRef parameter_base(const widener *self, LLVMValueRef parameter) {
    const unsigned index = ir_parameter_index(parameter);
    if (index == FLAT_LANE)
        return ir_i32(0);
    if (index < FLAT_X)
        return LLVMGetParam(self->step, index == FLAT_BLOCK ? STEP_BLOCK : STEP_PARAMS);
    if (self->cut == RH_CUT_ONE_ROW) {
        LLVMValueRef x =
            LLVMBuildNUWMul(builder, LLVMGetParam(self->step, STEP_GROUP), ir_i32(self->lanes), "");
        LLVMSetNSW(x, true);
        return x;
    }
    // The mask changes nothing, but lets LLVM prove many guards.
    return LLVMBuildAnd(builder, LLVMGetParam(self->step, STEP_X + index - FLAT_X),
                        ir_i32(RH_MAX_BLOCK_THREADS - (index == FLAT_X ? self->lanes : 1)), "");
}

LLVMValueRef values_splat(const widener *self, LLVMValueRef scalar) {
    LLVMTypeRef type = values_wide_type(self, LLVMTypeOf(scalar));
    LLVMValueRef result = LLVMGetPoison(type);
    if (ir_is_vector(type))
        return values_shuffle(LLVMBuildInsertElement(builder, result, scalar, ir_i32(0), ""), NULL,
                              self->lanes, 0, 0);
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        result = LLVMBuildInsertValue(
            builder, result, values_splat(self, LLVMBuildExtractValue(builder, scalar, i, "")), i,
            "");
    return result;
}

LLVMValueRef values_advance(LLVMValueRef base, LLVMValueRef distance) {
    if (LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMPointerTypeKind)
        return LLVMBuildGEP2(builder, LLVMInt8Type(), base, &distance, 1, "");
    return LLVMBuildAdd(builder, base,
                        LLVMBuildIntCast2(builder, distance, LLVMTypeOf(base), true, ""), "");
}

LLVMValueRef values_spread(const widener *self, LLVMValueRef base, int64_t stride) {
    if (stride == 0)
        return values_splat(self, base);
    LLVMValueRef distances[RH_MAX_WARP_LANES];
    for (unsigned i = 0; i < self->lanes; i++)
        distances[i] = ir_i32((uint64_t)(stride * i));
    const bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMPointerTypeKind;
    return values_advance(is_pointer ? base : values_splat(self, base),
                          LLVMConstVector(distances, self->lanes));
}

LLVMValueRef values_get(widener *self, LLVMValueRef value, part which) {
    if (LLVMIsUndef(value) && which == PART_VECTOR)
        return LLVMGetUndef(values_wide_type(self, LLVMTypeOf(value)));
    if (!values_has_part(self, value, which))
        return which == PART_GUARD ? LLVMConstAllOnes(LLVMInt1Type())
                                   : values_spread(self, values_get(self, value, PART_BASE),
                                                   shapes_of(self->facts, value).stride);
    if (LLVMIsAArgument(value))
        return parameter_base(self, value);
    if (!LLVMIsAInstruction(value))
        return value;
    if (which == PART_VECTOR && values_cost(self, value) != 0)
        return arithmetic_vector(self, value);
    return stored_part(self, value, which);
}

LLVMValueRef values_vector(widener *self, LLVMValueRef value) {
    return values_get(self, value, PART_VECTOR);
}

LLVMValueRef values_natural(widener *self, LLVMValueRef value) {
    return values_get(self, value, shapes_is_uniform(self->facts, value) ? PART_BASE : PART_VECTOR);
}

LLVMValueRef values_active_at(const widener *self, const unsigned *lanes, unsigned count) {
    LLVMValueRef *bits = NEW(LLVMValueRef, count);
    unsigned *words = NEW(unsigned, count);
    for (unsigned i = 0; i < count; i++) {
        bits[i] = ir_i32(lanes[i] < self->lanes ? UINT64_C(1) << lanes[i] % 32 : 0);
        words[i] = lanes[i] < self->lanes ? lanes[i] / 32 : 0;
    }
    const unsigned word_count = (unsigned)rh_divide_up(self->lanes, 32);
    LLVMValueRef whole =
        LLVMBuildZExtOrBitCast(builder, self->mask, LLVMIntType(32 * word_count), "");
    whole = LLVMBuildBitCast(builder, whole, LLVMVectorType(LLVMInt32Type(), word_count), "");
    LLVMValueRef own = LLVMBuildAnd(builder, values_pick(whole, NULL, words, count),
                                    LLVMConstVector(bits, count), "");
    return LLVMBuildIsNotNull(builder, own, "");
}

LLVMValueRef values_active(const widener *self) {
    if (self->isa == RH_ISA_AVX512)
        return LLVMBuildBitCast(builder, self->mask, values_wide_type(self, LLVMInt1Type()), "");
    // For AVX2, LLVM would take the cast apart bit by bit.
    unsigned lanes[RH_MAX_WARP_LANES];
    for (unsigned i = 0; i < self->lanes; i++)
        lanes[i] = i;
    return values_active_at(self, lanes, self->lanes);
}

LLVMValueRef values_all_active(const widener *self) {
    return LLVMBuildICmp(builder, LLVMIntEQ, self->mask, LLVMConstAllOnes(LLVMTypeOf(self->mask)),
                         "");
}

// Frozen, since poison in an idle lane would spread to the whole integer.
LLVMValueRef values_to_bits(const widener *self, LLVMValueRef truths) {
    return LLVMBuildBitCast(builder, LLVMBuildFreeze(builder, truths, ""), LLVMTypeOf(self->mask),
                            "");
}

LLVMValueRef values_active_where(const widener *self, LLVMValueRef truths) {
    LLVMValueRef mask = LLVMBuildAnd(builder, values_to_bits(self, truths), self->mask, "");
    return LLVMBuildZExtOrBitCast(builder, mask, LLVMInt64Type(), "");
}

LLVMValueRef values_or_else(const widener *self, LLVMValueRef vector, LLVMValueRef otherwise) {
    return LLVMBuildSelect(builder, values_active(self), vector, otherwise, "");
}

LLVMValueRef values_pick(LLVMValueRef a, LLVMValueRef b, const unsigned *places, unsigned count) {
    LLVMValueRef *indices = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = ir_i32(places[i]);
    return LLVMBuildShuffleVector(builder, a, b != NULL ? b : LLVMConstNull(LLVMTypeOf(a)),
                                  LLVMConstVector(indices, count), "");
}

LLVMValueRef values_shuffle(LLVMValueRef a, LLVMValueRef b, unsigned count, unsigned first,
                            unsigned step) {
    unsigned *places = NEW(unsigned, count);
    for (unsigned i = 0; i < count; i++)
        places[i] = first + i * step;
    return values_pick(a, b, places, count);
}
