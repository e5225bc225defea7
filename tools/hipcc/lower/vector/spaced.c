// Moves evenly spaced elements as whole vectors, and shuffles them to or from their lanes.
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

#define LINE_WORDS (unsigned)(RH_CACHE_LINE / sizeof(uint32_t))

// The memory that a bundle covers, as one long vector.
typedef struct {
    const bundle *what;
    LLVMTypeRef element;
    LLVMValueRef address;
    unsigned count;
    unsigned *lanes;    // For each element, the lane that it belongs to, or UINT32_MAX for a gap,
    unsigned *accesses; // and the access.
} stretch;

static unsigned place_of(const widener *self, const bundle *what, unsigned access, unsigned lane) {
    return (what->descends ? self->lanes - 1 - lane : lane) * what->spacing + what->fields[access];
}

// Integers, unless all fields have one type.
static LLVMTypeRef element_type(const bundle *what) {
    LLVMTypeRef type = LLVMTypeOf(bundles_moved_value(what->accesses[0]));
    for (unsigned i = 1; i < what->count; i++)
        if (LLVMTypeOf(bundles_moved_value(what->accesses[i])) != type)
            return LLVMIntType((unsigned)what->size * 8);
    return type;
}

static stretch lay_out(widener *self, const bundle *what, idle_memory idle) {
    stretch all = {.what = what,
                   .element = element_type(what),
                   .address = values_get(self, ir_address_of(what->accesses[0]), PART_BASE),
                   .count = (self->lanes - 1) * what->spacing + what->fields[what->count - 1] + 1};
    if (what->descends)
        all.address = ir_offset(all.address, -(what->size * what->spacing * (self->lanes - 1)));
    if (idle != IDLE_NONE) // LLVM splits no other length well.
        while ((all.count & (all.count - 1)) != 0)
            all.count++;
    all.lanes = NEW(unsigned, all.count);
    all.accesses = NEW(unsigned, all.count);
    for (unsigned i = 0; i < all.count; i++)
        all.lanes[i] = UINT32_MAX;
    for (unsigned access = 0; access < what->count; access++) {
        for (unsigned lane = 0; lane < self->lanes; lane++) {
            all.lanes[place_of(self, what, access, lane)] = lane;
            all.accesses[place_of(self, what, access, lane)] = access;
        }
    }
    return all;
}

static bool is_in_lane_order(const bundle *what) {
    return what->spacing == 1 && !what->descends;
}

static LLVMValueRef mask_of(const widener *self, const stretch *all) {
    return is_in_lane_order(all->what) ? values_active(self)
                                       : values_active_at(self, all->lanes, all->count);
}

// Pointers take a cast of their own.
static LLVMValueRef reinterpret(LLVMValueRef vector, LLVMTypeRef element) {
    const unsigned count = LLVMGetVectorSize(LLVMTypeOf(vector));
    LLVMTypeRef from = LLVMGetElementType(LLVMTypeOf(vector));
    const LLVMOpcode opcode = from == element                                   ? LLVMBitCast
                              : LLVMGetTypeKind(from) == LLVMPointerTypeKind    ? LLVMPtrToInt
                              : LLVMGetTypeKind(element) == LLVMPointerTypeKind ? LLVMIntToPtr
                                                                                : LLVMBitCast;
    return LLVMBuildCast(builder, opcode, vector, LLVMVectorType(element, count), "");
}

static LLVMValueRef load_plain(LLVMTypeRef type, LLVMValueRef address) {
    LLVMValueRef loaded = LLVMBuildLoad2(builder, type, address, "");
    LLVMSetAlignment(loaded, 1);
    return loaded;
}

// A step of a reduction loads, at some offset, what the step before has just stored. A load that
// straddles two stores has to wait until both are in the cache, which takes longer than the step.
static bool may_straddle_stores(const widener *self, const bundle *what) {
    LLVMValueRef load = what->accesses[0];
    if (self->isa != RH_ISA_AVX512 || !is_in_lane_order(what) ||
        (what->grain | what->offset) % RH_CACHE_LINE == 0 ||
        LLVMGetAlignment(load) < sizeof(uint32_t) || what->size < sizeof(uint32_t))
        return false;
    if (LLVMGetVolatile(load))
        return true;
    if (!self->skips_idle || !self->together.holds || LLVMIsAConstant(self->mask))
        return false;
    for (LLVMValueRef later = load; later != NULL; later = LLVMGetNextInstruction(later))
        if (LLVMIsAStoreInst(later) && flatten_is_shared(ir_address_of(later)))
            return true;
    return false;
}

// Lines `first` to `first + count` of the memory, each shifted down by the same number of words.
static LLVMValueRef load_shifted(widener *self, LLVMValueRef start, LLVMValueRef places,
                                 unsigned first, unsigned count) {
    if (count > 1) {
        LLVMValueRef low = load_shifted(self, start, places, first, count / 2);
        return values_shuffle(low, load_shifted(self, start, places, first + count / 2, count / 2),
                              count * LINE_WORDS, 0, 1);
    }
    LLVMValueRef lines[2];
    for (unsigned i = 0; i < 2; i++)
        lines[i] = load_plain(LLVMTypeOf(places), ir_offset(start, (first + i) * RH_CACHE_LINE));
    return ir_intrinsic("llvm.x86.avx512.vpermi2var.d.512", (LLVMTypeRef[]){NULL},
                        (LLVMValueRef[]){lines[0], places, lines[1], NULL});
}

static LLVMValueRef load_by_lines(widener *self, const stretch *all) {
    LLVMValueRef skew =
        LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, all->address, LLVMInt64Type(), ""),
                     ir_i64(RH_CACHE_LINE - 1), "");
    LLVMValueRef counts[2 * LINE_WORDS];
    for (unsigned i = 0; i < RH_COUNT(counts); i++)
        counts[i] = ir_i32(i);
    LLVMValueRef table = ir_constant(self->module, LLVMConstVector(counts, RH_COUNT(counts)));
    LLVMValueRef places =
        load_plain(LLVMVectorType(LLVMInt32Type(), LINE_WORDS), values_advance(table, skew));
    LLVMValueRef words =
        load_shifted(self, values_advance(all->address, LLVMBuildNeg(builder, skew, "")), places, 0,
                     (unsigned)(all->count * all->what->size / RH_CACHE_LINE));
    LLVMTypeRef integers = LLVMVectorType(LLVMIntType((unsigned)all->what->size * 8), all->count);
    return reinterpret(LLVMBuildBitCast(builder, words, integers, ""), all->element);
}

// As two of the vectors that groups store, so that LLVM can take them straight from those stores.
static LLVMValueRef load_by_groups(const stretch *all) {
    LLVMTypeRef type = LLVMVectorType(all->element, all->count);
    const uint64_t bytes = all->count * all->what->size;
    const uint64_t skew = all->what->offset % bytes / all->what->size;
    LLVMValueRef start = ir_offset(all->address, -(skew * all->what->size));
    LLVMValueRef low = load_plain(type, start);
    return values_shuffle(low, load_plain(type, ir_offset(start, bytes)), all->count,
                          (unsigned)skew, 1);
}

static LLVMValueRef load_stretch(widener *self, const stretch *all, idle_memory idle) {
    LLVMTypeRef type = LLVMVectorType(all->element, all->count);
    if (idle == IDLE_REWRITTEN && self->threads != 0 && is_in_lane_order(all->what) &&
        all->what->grain >= all->count * all->what->size)
        return load_by_groups(all);
    if (idle == IDLE_REWRITTEN && may_straddle_stores(self, all->what))
        return load_by_lines(self, all);
    if (idle != IDLE_MASKED)
        return load_plain(type, all->address);
    return ir_intrinsic(
        "llvm.masked.load", (LLVMTypeRef[]){type, LLVMTypeOf(all->address), NULL},
        (LLVMValueRef[]){all->address, ir_i32(1), mask_of(self, all), LLVMConstNull(type), NULL});
}

static void load(widener *self, const stretch *all, idle_memory idle, LLVMValueRef *fields) {
    LLVMValueRef loaded = load_stretch(self, all, idle);
    for (unsigned access = 0; access < all->what->count; access++) {
        unsigned places[RH_MAX_WARP_LANES];
        for (unsigned lane = 0; lane < self->lanes; lane++)
            places[lane] = place_of(self, all->what, access, lane);
        fields[access] = reinterpret(values_pick(loaded, NULL, places, self->lanes),
                                     LLVMTypeOf(all->what->accesses[access]));
    }
}

// The vectors of `count` accesses, end to end. That is a power of two, and may run past the last.
static LLVMValueRef join(const widener *self, const stretch *all, LLVMValueRef *fields,
                         unsigned first, unsigned count) {
    if (first >= all->what->count)
        return LLVMGetPoison(LLVMVectorType(all->element, count * self->lanes));
    if (count == 1)
        return reinterpret(fields[first], all->element);
    LLVMValueRef low = join(self, all, fields, first, count / 2);
    return values_shuffle(low, join(self, all, fields, first + count / 2, count / 2),
                          count * self->lanes, 0, 1);
}

static void store(widener *self, const stretch *all, idle_memory idle, LLVMValueRef *fields) {
    unsigned joined = 1;
    while (joined < all->what->count)
        joined *= 2;
    unsigned *places = NEW(unsigned, all->count);
    for (unsigned i = 0; i < all->count; i++) // A gap gets an element of the second operand.
        places[i] = all->lanes[i] == UINT32_MAX ? joined * self->lanes
                                                : all->accesses[i] * self->lanes + all->lanes[i];
    LLVMValueRef stored = join(self, all, fields, 0, joined);
    stored = values_pick(stored, LLVMGetPoison(LLVMTypeOf(stored)), places, all->count);
    if (idle == IDLE_REWRITTEN)
        stored = LLVMBuildSelect(builder, mask_of(self, all), stored,
                                 load_plain(LLVMTypeOf(stored), all->address), "");
    if (idle == IDLE_MASKED)
        ir_intrinsic("llvm.masked.store",
                     (LLVMTypeRef[]){LLVMTypeOf(stored), LLVMTypeOf(all->address), NULL},
                     (LLVMValueRef[]){stored, all->address, ir_i32(1), mask_of(self, all), NULL});
    else
        LLVMSetAlignment(LLVMBuildStore(builder, stored, all->address), 1);
}

void spaced_move(widener *self, const bundle *what, idle_memory idle, LLVMValueRef *fields) {
    const stretch all = lay_out(self, what, idle);
    (LLVMIsAStoreInst(what->accesses[0]) ? store : load)(self, &all, idle, fields);
}
