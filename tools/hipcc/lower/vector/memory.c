// Widens loads and stores, each into the cheapest form that its address allows.
#include "lower/vector/widen.h"

// Elements up to this far apart are cheaper to move as whole vectors, with the gaps masked off.
#define MAX_SPACING 4

typedef struct {
    LLVMValueRef instruction;
    LLVMValueRef address;
    LLVMValueRef stored; // NULL for a load.
    LLVMTypeRef type;
    uint64_t size; // 0 for a type that no vector instruction moves.
} access;

typedef wide access_fn(widener *self, const access *what);

void memory_widen_local(widener *self, LLVMValueRef local) {
    const uint64_t offset =
        rh_round_up(self->frame_bytes, rh_max(LLVMGetAlignment(local), RH_CACHE_LINE));
    self->frame_alignment = rh_max(self->frame_alignment, LLVMGetAlignment(local));
    self->frame_bytes = offset + shapes_local_stride(local) * self->lanes;
    values_define(self, local,
                  (wide){{[PART_BASE] = ir_offset(LLVMGetParam(self->step, STEP_FRAME), offset)}});
}

static wide as_vector(LLVMValueRef vector) {
    return (wide){{[PART_VECTOR] = vector}};
}

static LLVMValueRef either_part(LLVMValueRef value, LLVMTypeRef type) {
    return value != NULL ? value : LLVMConstNull(type);
}

// Branches on a condition that nearly always holds, and merges the parts of a load's result.
static wide choose(widener *self, const access *what, LLVMValueRef condition, access_fn *usual,
                   access_fn *rare) {
    LLVMBasicBlockRef arms[] = {ir_new_block(self->step), ir_new_block(self->step)};
    LLVMBasicBlockRef after = ir_new_block(self->step);
    ir_expect(LLVMBuildCondBr(builder, condition, arms[0], arms[1]));
    wide results[2];
    for (size_t i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(builder, arms[i]);
        results[i] = (i == 0 ? usual : rare)(self, what);
        arms[i] = LLVMGetInsertBlock(builder);
        LLVMBuildBr(builder, after);
    }
    LLVMPositionBuilderAtEnd(builder, after);
    wide merged = {0};
    for (part which = 0; what->stored == NULL && which < PART_GUARD; which++) {
        if (results[0].parts[which] == NULL)
            continue;
        LLVMTypeRef type = LLVMTypeOf(results[0].parts[which]);
        merged.parts[which] = LLVMBuildPhi(builder, type, "");
        LLVMAddIncoming(
            merged.parts[which],
            (LLVMValueRef[]){results[0].parts[which], either_part(results[1].parts[which], type)},
            arms, 2);
    }
    return merged;
}

static LLVMValueRef masked(widener *self, const access *what, const char *name,
                           LLVMValueRef address, LLVMValueRef mask, LLVMValueRef stored) {
    LLVMTypeRef type = LLVMVectorType(what->type, LLVMGetVectorSize(LLVMTypeOf(mask)));
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(address), NULL};
    LLVMValueRef alignment = ir_i32(rh_min(LLVMGetAlignment(what->instruction), what->size));
    if (stored != NULL)
        return calls_intrinsic(self, name, overloads,
                               (LLVMValueRef[]){stored, address, alignment, mask, NULL});
    return calls_intrinsic(self, name, overloads,
                           (LLVMValueRef[]){address, alignment, mask, LLVMConstNull(type), NULL});
}

static wide one_by_one(widener *self, const access *what) {
    return as_vector(serial_run(self, what->instruction, NULL));
}

static wide scattered(widener *self, const access *what) {
    if (what->size < sizeof(uint32_t) || (what->stored != NULL && self->isa == RH_ISA_AVX2))
        return one_by_one(self, what);
    LLVMValueRef addresses = values_vector(self, what->address);
    if (what->stored == NULL)
        return as_vector(
            masked(self, what, "llvm.masked.gather", addresses, values_active(self), NULL));
    return as_vector(masked(self, what, "llvm.masked.scatter", addresses, values_active(self),
                            values_vector(self, what->stored)));
}

// All lanes name one place. Of several stores, the last lane's stays.
static wide single(widener *self, const access *what) {
    LLVMValueRef address = values_get(self, what->address, PART_BASE);
    if (what->stored == NULL) {
        LLVMValueRef value = serial_copy(self, what->instruction, &address);
        return (wide){{[PART_BASE] = value, [PART_VECTOR] = values_splat(self, value)}};
    }
    LLVMValueRef value = values_natural(self, what->stored);
    if (!shapes_is_uniform(self->facts, what->stored)) {
        LLVMTypeRef type = LLVMTypeOf(self->mask);
        LLVMValueRef idle =
            INTRINSIC(self, "llvm.ctlz", type, self->mask, LLVMConstAllOnes(LLVMInt1Type()));
        value = LLVMBuildExtractElement(
            builder, value,
            LLVMBuildSub(builder, LLVMConstInt(type, self->lanes - 1, false), idle, ""), "");
    }
    serial_copy(self, what->instruction, (LLVMValueRef[]){value, address});
    return (wide){0};
}

// In elements, or 0 if the lanes are too far apart.
static unsigned spacing_of(const widener *self, const access *what) {
    const int64_t stride = shapes_of(self->facts, what->address).stride;
    if (what->size == 0 || stride <= 0 || (uint64_t)stride % what->size != 0)
        return 0;
    const uint64_t spacing = (uint64_t)stride / what->size;
    return spacing <= MAX_SPACING ? (unsigned)spacing : 0;
}

static wide spaced(widener *self, const access *what) {
    const unsigned spacing = spacing_of(self, what);
    const unsigned count = self->lanes * spacing;
    LLVMValueRef *wanted = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        wanted[i] = LLVMConstInt(LLVMInt1Type(), i % spacing == 0, false);
    LLVMValueRef mask =
        LLVMBuildAnd(builder, values_shuffle(values_active(self), NULL, count, 0, 1, spacing),
                     LLVMConstVector(wanted, count), "");
    LLVMValueRef address = values_get(self, what->address, PART_BASE);
    if (what->stored == NULL)
        return as_vector(values_shuffle(masked(self, what, "llvm.masked.load", address, mask, NULL),
                                        NULL, self->lanes, 0, spacing, 1));
    return as_vector(
        masked(self, what, "llvm.masked.store", address, mask,
               values_shuffle(values_vector(self, what->stored), NULL, count, 0, 1, spacing)));
}

static wide whole(widener *self, const access *what) {
    LLVMValueRef address = values_get(self, what->address, PART_BASE);
    LLVMValueRef moved =
        what->stored == NULL
            ? LLVMBuildLoad2(builder, values_wide_type(self, what->type), address, "")
            : LLVMBuildStore(builder, values_vector(self, what->stored), address);
    LLVMSetAlignment(moved, 1);
    return as_vector(moved);
}

// AVX2 cannot mask small elements, and its masked stores are slow on many processors.
static wide contiguous(widener *self, const access *what) {
    const bool small = what->size < sizeof(uint32_t);
    if (self->isa == RH_ISA_AVX512 || (!small && what->stored == NULL))
        return spaced(self, what);
    LLVMValueRef all = LLVMConstAllOnes(LLVMTypeOf(self->mask));
    return choose(self, what, LLVMBuildICmp(builder, LLVMIntEQ, self->mask, all, ""), whole,
                  small ? one_by_one : spaced);
}

// NULL if knowing the stride does not help.
static access_fn *linear_form(const widener *self, const access *what) {
    const shape place = shapes_of(self->facts, what->address);
    if (place.kind == SHAPE_VARYING)
        return NULL;
    if (place.stride == 0)
        return single;
    const unsigned spacing = spacing_of(self, what);
    if (spacing == 1)
        return contiguous;
    const bool can_mask =
        self->isa == RH_ISA_AVX512 || (what->stored == NULL && what->size >= sizeof(uint32_t));
    return spacing != 0 && can_mask ? spaced : NULL;
}

static uint64_t element_size(const widener *self, LLVMValueRef instruction, LLVMTypeRef type) {
    const uint64_t size = ir_size(self->module, type);
    const bool fills =
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(self->module), type) == size * 8;
    const bool plain = LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic &&
                       LLVMGetTypeKind(type) != LLVMStructTypeKind;
    return fills && plain && size <= sizeof(uint64_t) ? size : 0;
}

void memory_widen_access(widener *self, LLVMValueRef instruction) {
    access what = {.instruction = instruction, .address = ir_address_of(instruction)};
    what.stored = LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    what.type = LLVMTypeOf(what.stored != NULL ? what.stored : instruction);
    what.size = element_size(self, instruction, what.type);
    access_fn *form = linear_form(self, &what);
    wide result;
    if (form != NULL && values_has_part(self, what.address, PART_GUARD)) {
        LLVMValueRef guard = values_get(self, what.address, PART_GUARD);
        result = choose(self, &what, guard, form, scattered);
        result.parts[PART_GUARD] = guard;
    } else {
        result = (form != NULL ? form : scattered)(self, &what);
    }
    values_define(self, instruction, result);
}
