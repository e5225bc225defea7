// Widens loads and stores, each into the cheapest form that its address allows.
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

// Loads, or stores, that are made as one.
typedef struct {
    const bundle *group; // Of a single access, if it has no other.
    bool stores;
} access;

// Gives each load's result.
typedef void access_fn(widener *self, const access *what, wide *results);

void memory_widen_local(widener *self, LLVMValueRef local) {
    const uint64_t offset = values_reserve(self, shapes_local_stride(local) * self->lanes,
                                           rh_max(LLVMGetAlignment(local), RH_CACHE_LINE));
    values_define(self, local,
                  (wide){{[PART_BASE] = ir_offset(LLVMGetParam(self->step, STEP_FRAME), offset)}});
}

static LLVMValueRef merge(LLVMValueRef usual, LLVMValueRef rare, LLVMBasicBlockRef *arms) {
    if (usual == NULL)
        return NULL;
    LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(usual), "");
    LLVMAddIncoming(phi,
                    (LLVMValueRef[]){usual, rare != NULL ? rare : LLVMConstNull(LLVMTypeOf(usual))},
                    arms, 2);
    return phi;
}

// Branches on a condition that nearly always holds, and merges the parts of the loads' results.
static void choose(widener *self, const access *what, LLVMValueRef condition, access_fn *usual,
                   access_fn *rare, wide *results) {
    if (condition == LLVMConstAllOnes(LLVMInt1Type())) {
        usual(self, what, results);
        return;
    }
    LLVMBasicBlockRef arms[] = {ir_new_block(self->step), ir_new_block(self->step)};
    LLVMBasicBlockRef after = ir_new_block(self->step);
    ir_expect(LLVMBuildCondBr(builder, condition, arms[0], arms[1]));
    wide found[2][BUNDLE_MAX_FIELDS] = {0};
    for (size_t i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(builder, arms[i]);
        (i == 0 ? usual : rare)(self, what, found[i]);
        arms[i] = LLVMGetInsertBlock(builder);
        LLVMBuildBr(builder, after);
    }
    LLVMPositionBuilderAtEnd(builder, after);
    for (unsigned i = 0; !what->stores && i < what->group->count; i++)
        for (part which = 0; which < PART_GUARD; which++)
            results[i].parts[which] =
                merge(found[0][i].parts[which], found[1][i].parts[which], arms);
}

// `size` is 0 for an access that no vector instruction can make.
static LLVMValueRef scatter_or_gather(widener *self, LLVMValueRef instruction, uint64_t size) {
    const bool stores = LLVMIsAStoreInst(instruction) != NULL;
    const unsigned alignment = (unsigned)rh_min(LLVMGetAlignment(instruction), size);
    if (size < sizeof(uint32_t) || (stores && self->isa == RH_ISA_AVX2))
        return serial_run(self, instruction, NULL);
    LLVMValueRef addresses = values_vector(self, ir_address_of(instruction));
    if (!stores)
        return calls_gather(self, LLVMTypeOf(instruction), addresses, alignment);
    LLVMValueRef stored = values_vector(self, bundles_moved_value(instruction));
    return ir_intrinsic(
        "llvm.masked.scatter", (LLVMTypeRef[]){LLVMTypeOf(stored), LLVMTypeOf(addresses), NULL},
        (LLVMValueRef[]){stored, addresses, ir_i32(alignment), values_active(self), NULL});
}

static void scattered(widener *self, const access *what, wide *results) {
    if (bundles_beat_gathers(what->group)) {
        serial_run_bundle(self, what->group, results);
        return;
    }
    for (unsigned i = 0; i < what->group->count; i++)
        results[i].parts[PART_VECTOR] =
            scatter_or_gather(self, what->group->accesses[i], what->group->size);
}

// All lanes name one place. Of several stores, the last lane's stays.
static void single(widener *self, const access *what, wide *results) {
    LLVMValueRef instruction = what->group->accesses[0];
    LLVMValueRef address = values_get(self, ir_address_of(instruction), PART_BASE);
    if (!what->stores) {
        LLVMValueRef value = serial_copy(self, instruction, &address);
        *results = (wide){{[PART_BASE] = value, [PART_VECTOR] = values_splat(self, value)}};
        return;
    }
    LLVMValueRef stored = bundles_moved_value(instruction);
    LLVMValueRef value = values_natural(self, stored);
    if (!shapes_is_uniform(self->facts, stored)) {
        LLVMTypeRef type = LLVMTypeOf(self->mask);
        LLVMValueRef idle =
            INTRINSIC("llvm.ctlz", type, self->mask, LLVMConstAllOnes(LLVMInt1Type()));
        value = LLVMBuildExtractElement(
            builder, value,
            LLVMBuildSub(builder, LLVMConstInt(type, self->lanes - 1, false), idle, ""), "");
    }
    serial_copy(self, instruction, (LLVMValueRef[]){value, address});
}

static void move(widener *self, const access *what, idle_memory idle, wide *results) {
    LLVMValueRef fields[BUNDLE_MAX_FIELDS] = {0};
    for (unsigned i = 0; what->stores && i < what->group->count; i++)
        fields[i] = values_vector(self, bundles_moved_value(what->group->accesses[i]));
    spaced_move(self, what->group, idle, fields);
    for (unsigned i = 0; i < what->group->count; i++)
        results[i].parts[PART_VECTOR] = fields[i];
}

static void masked(widener *self, const access *what, wide *results) {
    move(self, what, IDLE_MASKED, results);
}

static void unmasked(widener *self, const access *what, wide *results) {
    move(self, what, IDLE_NONE, results);
}

static void rewritten(widener *self, const access *what, wide *results) {
    move(self, what, IDLE_REWRITTEN, results);
}

// AVX2 cannot mask small elements, and its masked stores are slow on many processors.
static bool masks_well(const widener *self, const access *what) {
    return self->isa == RH_ISA_AVX512 || (!what->stores && what->group->size >= sizeof(uint32_t));
}

static void unmasked_if_all_active(widener *self, const access *what, wide *results) {
    const bool can_mask = what->group->size >= sizeof(uint32_t) && what->group->spacing == 1;
    choose(self, what, values_all_active(self), unmasked, can_mask ? masked : scattered, results);
}

// NULL if knowing the stride does not help.
static access_fn *linear_form(const widener *self, const access *what) {
    const bundle *group = what->group;
    const shape place = shapes_of(self->facts, ir_address_of(group->accesses[0]));
    if (place.kind != SHAPE_VARYING && place.stride == 0)
        return single;
    if (place.kind == SHAPE_VARYING || group->spacing == 0)
        return NULL;
    // No other thread sees this memory, and a load cannot take its value from a masked store.
    if (flatten_is_shared(ir_address_of(group->accesses[0])))
        return rewritten;
    if (masks_well(self, what))
        return masked;
    return what->stores && group->count < group->spacing ? NULL : unmasked_if_all_active;
}

void memory_widen_access(widener *self, LLVMValueRef instruction) {
    const bundle alone = {
        .size = bundles_element_size(instruction), .count = 1, .accesses = {instruction}};
    const access what = {map_has(&self->bundles, instruction) ? map_get(&self->bundles, instruction)
                                                              : &alone,
                         LLVMIsAStoreInst(instruction) != NULL};
    if (instruction != what.group->accesses[0])
        return;
    for (unsigned i = 0; i < what.group->count; i++)
        pending_settle_before(self, what.group->accesses[i]);
    access_fn *form = linear_form(self, &what);
    wide results[BUNDLE_MAX_FIELDS] = {0};
    LLVMValueRef guard =
        form != NULL ? values_get(self, ir_address_of(instruction), PART_GUARD) : NULL;
    if (form != NULL)
        choose(self, &what, guard, form, scattered, results);
    else
        scattered(self, &what, results);
    for (unsigned i = 0; i < what.group->count; i++) {
        results[i].parts[PART_GUARD] = guard;
        values_define(self, what.group->accesses[i], results[i]);
    }
}
