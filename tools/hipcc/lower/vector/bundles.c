// Brings together the accesses to the fields of one record.
#include "lower/vector/bundles.h"

#include "kernel/cpu_code.h"
#include "lower/vector/flatten.h"

#include <stdlib.h>

// With wider gaps than this for each field that is wanted, gathering is cheaper.
#define MAX_SPACING_A_FIELD 4
#define MAX_TERMS 6
// How far to look for company, in instructions.
#define MAX_DISTANCE 400

// An address as a pointer, multiples of some values, and a constant.
typedef struct {
    LLVMValueRef root;
    LLVMValueRef terms[MAX_TERMS];
    uint64_t scales[MAX_TERMS];
    unsigned term_count;
    uint64_t offset;
} address_sum;

static void add_term(address_sum *sum, LLVMValueRef index, uint64_t scale) {
    const bool is_wide = LLVMTypeOf(index) == LLVMInt64Type();
    if (LLVMIsAConstantInt(index)) {
        sum->offset += (uint64_t)LLVMConstIntGetSExtValue(index) * scale;
    } else if (is_wide && ir_is_sum(index) && LLVMIsAConstantInt(LLVMGetOperand(index, 1))) {
        add_term(sum, LLVMGetOperand(index, 0), scale);
        add_term(sum, LLVMGetOperand(index, 1), scale);
    } else { // A narrow index stands for its sign extension.
        sum->terms[sum->term_count] = ir_extends_sign(index) ? LLVMGetOperand(index, 0) : index;
        sum->scales[sum->term_count++] = scale;
    }
}

static address_sum take_apart(LLVMValueRef address) {
    address_sum sum = {.root = address};
    while (LLVMIsAGetElementPtrInst(sum.root) &&
           sum.term_count + ir_operand_count(sum.root) - 1 <= MAX_TERMS) {
        for (unsigned i = 1; i < ir_operand_count(sum.root); i++) {
            const index_step step = ir_index_step(sum.root, i);
            add_term(&sum, LLVMGetOperand(sum.root, i), step.scale);
            sum.offset += step.offset;
        }
        sum.root = LLVMGetOperand(sum.root, 0);
    }
    return sum;
}

static bool differ_by_constant(const address_sum *a, const address_sum *b) {
    bool same = a->root == b->root && a->term_count == b->term_count;
    for (unsigned i = 0; same && i < a->term_count; i++)
        same = a->terms[i] == b->terms[i] && a->scales[i] == b->scales[i];
    return same;
}

LLVMValueRef bundles_moved_value(LLVMValueRef access) {
    return LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
}

uint64_t bundles_element_size(LLVMValueRef access) {
    if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
        return 0;
    LLVMModuleRef module = LLVMGetGlobalParent(ir_function_of(access));
    LLVMTypeRef type = LLVMTypeOf(bundles_moved_value(access));
    const uint64_t size = ir_size(module, type);
    const bool fills = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), type) == size * 8;
    const bool plain = LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic &&
                       LLVMGetTypeKind(type) != LLVMStructTypeKind;
    return fills && plain && size <= sizeof(uint64_t) ? size : 0;
}

bool bundles_beat_gathers(const bundle *what) {
    return what->count >= (LLVMIsAStoreInst(what->accesses[0]) ? 2U : 4U);
}

// A bundle while it grows. Places count fields from that of the first access.
typedef struct {
    bundle *made;
    address_sum start;
    int64_t places[BUNDLE_MAX_FIELDS];
} draft;

// False unless the access is to a field near the first one's.
static bool find_place(const draft *self, LLVMValueRef access, int64_t *out) {
    const int64_t size = (int64_t)self->made->size;
    if (bundles_element_size(access) != self->made->size || LLVMGetVolatile(access))
        return false;
    const address_sum sum = take_apart(ir_address_of(access));
    const int64_t distance = (int64_t)(sum.offset - self->start.offset);
    *out = distance / size;
    return differ_by_constant(&sum, &self->start) && distance % size == 0 &&
           *out > -BUNDLE_MAX_FIELDS && *out < BUNDLE_MAX_FIELDS;
}

// Keeps the accesses in the order of their places.
static void try_add(draft *self, LLVMValueRef access, int64_t place) {
    bundle *made = self->made;
    const int64_t length = made->spacing != 0 ? made->spacing : BUNDLE_MAX_FIELDS;
    for (unsigned i = 0; i < made->count; i++)
        if (self->places[i] == place || llabs(self->places[i] - place) >= length)
            return;
    unsigned i = made->count++;
    for (; i > 0 && self->places[i - 1] > place; i--) {
        self->places[i] = self->places[i - 1];
        made->accesses[i] = made->accesses[i - 1];
    }
    self->places[i] = place;
    made->accesses[i] = access;
}

static bool is_obstacle(LLVMValueRef instruction, bool to_stores) {
    if (LLVMIsALoadInst(instruction) && !ir_is_watched(instruction))
        return to_stores && !flatten_is_input(ir_address_of(instruction));
    if (LLVMIsACallInst(instruction))
        return !ir_touches_no_memory(instruction) &&
               !text_starts(ir_callee_name(instruction), "llvm.prefetch.");
    return ir_address_of(instruction) != NULL || LLVMIsAFenceInst(instruction);
}

// Loads move up to the first, and stores down to the last, past any access to other fields.
static void gather_company(draft *self, LLVMValueRef first, const map *taken) {
    const bool stores = LLVMIsAStoreInst(first) != NULL;
    bool passed[2 * BUNDLE_MAX_FIELDS] = {false};
    passed[BUNDLE_MAX_FIELDS] = true;
    LLVMValueRef next = first;
    for (unsigned distance = 0; distance < MAX_DISTANCE; distance++) {
        int64_t place = 0;
        next = (stores ? LLVMGetPreviousInstruction : LLVMGetNextInstruction)(next);
        if (next == NULL)
            return;
        if (!find_place(self, next, &place)) {
            if (is_obstacle(next, stores))
                return;
            continue;
        }
        const bool is_free = !passed[BUNDLE_MAX_FIELDS + place] && !map_has(taken, next);
        if (is_free && LLVMGetInstructionOpcode(next) == LLVMGetInstructionOpcode(first))
            try_add(self, next, place);
        passed[BUNDLE_MAX_FIELDS + place] = true;
    }
}

static void move_together(const draft *self, LLVMValueRef first) {
    const bundle *made = self->made;
    LLVMValueRef address = ir_address_of(first);
    ir_build_before(first);
    for (unsigned i = 0; i < made->count; i++)
        LLVMSetOperand(made->accesses[i], LLVMIsAStoreInst(first) ? 1 : 0,
                       ir_offset(address, (uint64_t)self->places[i] * made->size));
    LLVMValueRef anchor = LLVMBuildFreeze(builder, ir_i32(0), "");
    LLVMPositionBuilderBefore(builder, anchor);
    for (unsigned i = 0; i < made->count; i++) {
        LLVMInstructionRemoveFromParent(made->accesses[i]);
        LLVMInsertIntoBuilder(builder, made->accesses[i]);
    }
    LLVMInstructionEraseFromParent(anchor);
}

static uint64_t grain_of(const analysis *facts, const address_sum *sum) {
    uint64_t bits = RH_CPU_ALIGNMENT;
    for (unsigned i = 0; i < sum->term_count; i++)
        bits |= sum->scales[i] << shapes_of(facts, sum->terms[i]).zeros;
    return bits & -bits;
}

static void try_bundle(const analysis *facts, LLVMValueRef first, map *found) {
    const uint64_t size = bundles_element_size(first);
    if (size == 0 || map_has(found, first))
        return;
    const shape place = shapes_of(facts, ir_address_of(first));
    const uint64_t stride = (uint64_t)llabs(place.stride);
    if (place.kind != SHAPE_VARYING && stride == 0)
        return;
    const bool is_spaced = stride % size == 0 && stride / size <= BUNDLE_MAX_FIELDS;
    draft self = {.made = NEW(bundle, 1), .start = take_apart(ir_address_of(first))};
    bundle *made = self.made;
    *made = (bundle){.size = size,
                     .spacing = is_spaced ? (unsigned)(stride / size) : 0,
                     .descends = place.stride < 0,
                     .grain = grain_of(facts, &self.start),
                     .offset = self.start.offset,
                     .count = 1,
                     .accesses = {first}};
    if (made->spacing != 1 && !LLVMGetVolatile(first))
        gather_company(&self, first, found);
    if (made->spacing == 0 ? !bundles_beat_gathers(made)
                           : made->spacing > MAX_SPACING_A_FIELD * made->count)
        return;
    if (made->count > 1)
        move_together(&self, first);
    for (unsigned i = 0; i < made->count; i++) {
        made->fields[i] = (unsigned)(self.places[i] - self.places[0]);
        map_put(found, made->accesses[i], made);
    }
}

map bundles_form(const analysis *facts) {
    map found = {0};
    const list instructions = ir_instructions(facts->function);
    EACH (LLVMValueRef, load, &instructions)
        if (LLVMIsALoadInst(load))
            try_bundle(facts, load, &found);
    for (size_t i = instructions.count; i-- > 0;)
        if (LLVMIsAStoreInst(instructions.items[i]))
            try_bundle(facts, instructions.items[i], &found);
    return found;
}
