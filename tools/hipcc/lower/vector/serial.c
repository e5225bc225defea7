// Runs an instruction that has no vector form, in a loop over the active lanes.
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

#define WIDEST_ELEMENT_BYTES 16
// No group has fewer lanes.
#define UNROLLED_LANES 8
// In instructions. It keeps the search short.
#define MAX_RELOAD_DISTANCE 32

LLVMValueRef serial_scratch(widener *self, size_t index) {
    while (self->scratch.count <= index) {
        LLVMValueRef room =
            ir_local(LLVMArrayType2(LLVMInt8Type(), WIDEST_ELEMENT_BYTES * self->lanes));
        LLVMSetAlignment(room, RH_CACHE_LINE);
        list_add(&self->scratch, room);
    }
    return self->scratch.items[index];
}

LLVMValueRef serial_copy(widener *self, LLVMValueRef instruction, LLVMValueRef *operands) {
    (void)self;
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < ir_operand_count(copy); i++)
        LLVMSetOperand(copy, i, operands[i]);
    // What one thread's restrict pointers promise does not hold between threads.
    LLVMSetMetadata(copy, LLVMGetMDKindID(IR_TEXT("alias.scope")), NULL);
    LLVMSetMetadata(copy, LLVMGetMDKindID(IR_TEXT("noalias")), NULL);
    // Nor do types keep accesses apart, since programs reuse memory after a barrier.
    LLVMSetMetadata(copy, LLVMGetMDKindID(IR_TEXT("tbaa")), NULL);
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

// In memory, a vector of odd integers is packed bit by bit.
static LLVMTypeRef stored_type(const widener *self, LLVMTypeRef type) {
    const bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    return is_integer ? LLVMIntType((unsigned)ir_size(self->module, type) * 8) : type;
}

static LLVMValueRef resize(LLVMValueRef value, LLVMTypeRef type) {
    return LLVMTypeOf(value) == type ? value : LLVMBuildIntCast2(builder, value, type, false, "");
}

static LLVMValueRef element_address(const widener *self, LLVMValueRef room, LLVMTypeRef type,
                                    LLVMValueRef lane) {
    return LLVMBuildGEP2(builder, stored_type(self, type), room, &lane, 1, "");
}

static bool spares_global_memory(LLVMValueRef instruction) {
    if (ir_address_of(instruction) != NULL)
        return LLVMIsALoadInst(instruction) || flatten_is_shared(ir_address_of(instruction));
    return !LLVMIsACallInst(instruction) || ir_touches_no_memory(instruction) ||
           text_starts(ir_callee_name(instruction), "llvm.prefetch.");
}

// Whether it is a load that each lane can make again, just before it runs the instruction.
static bool can_reload(const widener *self, LLVMValueRef value, LLVMValueRef instruction) {
    if (!LLVMIsALoadInst(value) || ir_is_watched(value) ||
        !flatten_is_global(ir_address_of(value)) ||
        shapes_of(self->facts, ir_address_of(value)).kind != SHAPE_LINEAR)
        return false;
    LLVMValueRef each = value;
    for (unsigned i = 0; i < MAX_RELOAD_DISTANCE && each != NULL && spares_global_memory(each);
         i++) {
        if (each == instruction)
            return true;
        each = LLVMGetNextInstruction(each);
    }
    return false;
}

// Addresses are cheaper to compute in each lane than to pass through memory, and what came from
// memory need not pass through it again.
static void save_operands(widener *self, LLVMValueRef instruction, LLVMValueRef user, map *rooms) {
    for (unsigned i = 0; i < ir_operand_count(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!values_has_part(self, operand, PART_VECTOR) || map_has(rooms, operand))
            continue;
        if (values_cost(self, operand) != 0 || can_reload(self, operand, instruction)) {
            save_operands(self, instruction, operand, rooms);
            continue;
        }
        LLVMValueRef room = serial_scratch(self, rooms->keys.count);
        LLVMTypeRef type = values_wide_type(self, stored_type(self, LLVMTypeOf(operand)));
        LLVMSetAlignment(LLVMBuildStore(builder, resize(values_vector(self, operand), type), room),
                         RH_CACHE_LINE);
        map_put(rooms, operand, room);
    }
}

static LLVMValueRef *operands_in_lane(widener *self, LLVMValueRef instruction, const map *rooms,
                                      LLVMValueRef lane);

static LLVMValueRef value_in_lane(widener *self, LLVMValueRef value, const map *rooms,
                                  LLVMValueRef lane) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (map_has(rooms, value))
        return resize(LLVMBuildLoad2(builder, stored_type(self, type),
                                     element_address(self, map_get(rooms, value), type, lane), ""),
                      type);
    if (values_has_part(self, value, PART_VECTOR))
        return serial_copy(self, value, operands_in_lane(self, value, rooms, lane));
    const int64_t stride = shapes_of(self->facts, value).stride;
    LLVMValueRef base = values_get(self, value, PART_BASE);
    return stride == 0
               ? base
               : values_advance(base, LLVMBuildMul(builder, lane, ir_i64((uint64_t)stride), ""));
}

static LLVMValueRef *operands_in_lane(widener *self, LLVMValueRef instruction, const map *rooms,
                                      LLVMValueRef lane) {
    LLVMValueRef *operands = NEW(LLVMValueRef, ir_operand_count(instruction));
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        operands[i] = value_in_lane(self, LLVMGetOperand(instruction, i), rooms, lane);
    return operands;
}

// A result's fields go to the rooms from `room` on.
static void save_result(widener *self, LLVMValueRef result, size_t room, LLVMValueRef lane) {
    LLVMTypeRef type = LLVMTypeOf(result);
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
        LLVMBuildStore(builder, resize(result, stored_type(self, type)),
                       element_address(self, serial_scratch(self, room), type, lane));
        return;
    }
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        save_result(self, LLVMBuildExtractValue(builder, result, i, ""), room + i, lane);
}

static LLVMValueRef load_results(widener *self, LLVMTypeRef type, size_t room) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
        LLVMValueRef all = LLVMBuildLoad2(builder, values_wide_type(self, stored_type(self, type)),
                                          serial_scratch(self, room), "");
        LLVMSetAlignment(all, RH_CACHE_LINE);
        return resize(all, values_wide_type(self, type));
    }
    LLVMValueRef result = LLVMGetPoison(values_wide_type(self, type));
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        result = LLVMBuildInsertValue(
            builder, result, load_results(self, LLVMStructGetTypeAtIndex(type, i), room + i), i,
            "");
    return result;
}

// What each lane does. Only a lone instruction may have a structure for its result.
typedef struct {
    const LLVMValueRef *instructions;
    unsigned count;
    lane_fn *build;
    map rooms; // From each operand that passes through memory to its place there.
} errand;

static errand begin_errand(widener *self, const LLVMValueRef *instructions, unsigned count,
                           lane_fn *build) {
    errand made = {
        .instructions = instructions, .count = count, .build = build != NULL ? build : serial_copy};
    for (unsigned i = 0; i < count; i++)
        save_operands(self, instructions[i], instructions[i], &made.rooms);
    return made;
}

static void run_lane(widener *self, const errand *work, LLVMValueRef lane) {
    for (unsigned i = 0; i < work->count; i++) {
        LLVMValueRef instruction = work->instructions[i];
        LLVMValueRef result =
            work->build(self, instruction, operands_in_lane(self, instruction, &work->rooms, lane));
        if (LLVMGetFirstUse(instruction) != NULL)
            save_result(self, result, work->rooms.keys.count + i, lane);
    }
}

// A loop's body starts with the counter that this gives, and ends once the next is `last`.
static LLVMValueRef begin_loop(const widener *self, LLVMValueRef first) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef loop = ir_new_block(self->step);
    LLVMBuildBr(builder, loop);
    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef counter = LLVMBuildPhi(builder, LLVMInt64Type(), "");
    LLVMAddIncoming(counter, &first, &before, 1);
    return counter;
}

static void end_loop(LLVMValueRef counter, LLVMValueRef next, uint64_t last,
                     LLVMBasicBlockRef after) {
    LLVMAddIncoming(counter, &next, (LLVMBasicBlockRef[]){LLVMGetInsertBlock(builder)}, 1);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, next, ir_i64(last), ""), after,
                    LLVMGetInstructionParent(counter));
    LLVMPositionBuilderAtEnd(builder, after);
}

static void run_active_lanes(widener *self, const errand *work, LLVMBasicBlockRef after) {
    LLVMValueRef left =
        begin_loop(self, LLVMBuildZExtOrBitCast(builder, self->mask, LLVMInt64Type(), ""));
    run_lane(self, work,
             INTRINSIC("llvm.cttz", LLVMInt64Type(), left, LLVMConstAllOnes(LLVMInt1Type())));
    end_loop(left, LLVMBuildAnd(builder, left, LLVMBuildSub(builder, left, ir_i64(1), ""), ""), 0,
             after);
}

static LLVMValueRef vector_of(widener *self, const errand *work, unsigned index) {
    LLVMTypeRef type = LLVMTypeOf(work->instructions[index]);
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return NULL;
    return LLVMGetFirstUse(work->instructions[index]) != NULL
               ? load_results(self, type, work->rooms.keys.count + index)
               : LLVMGetPoison(values_wide_type(self, type));
}

LLVMValueRef serial_run(widener *self, LLVMValueRef instruction, lane_fn *build) {
    const errand work = begin_errand(self, &instruction, 1, build);
    run_active_lanes(self, &work, ir_new_block(self->step));
    return vector_of(self, &work, 0);
}

void serial_run_bundle(widener *self, const bundle *what, wide *results) {
    const errand work = begin_errand(self, what->accesses, what->count, NULL);
    run_active_lanes(self, &work, ir_new_block(self->step));
    for (unsigned i = 0; i < what->count; i++)
        results[i].parts[PART_VECTOR] = vector_of(self, &work, i);
}

void serial_run_unrolled(widener *self, LLVMValueRef instruction, lane_fn *build) {
    const errand work = begin_errand(self, &instruction, 1, build);
    LLVMBasicBlockRef all = ir_new_block(self->step);
    LLVMBasicBlockRef some = ir_new_block(self->step);
    LLVMBasicBlockRef after = ir_new_block(self->step);
    LLVMBuildCondBr(builder, values_all_active(self), all, some);
    LLVMPositionBuilderAtEnd(builder, some);
    run_active_lanes(self, &work, after);
    LLVMPositionBuilderAtEnd(builder, all);
    LLVMValueRef first = begin_loop(self, ir_i64(0));
    for (unsigned i = 0; i < UNROLLED_LANES; i++)
        run_lane(self, &work, LLVMBuildAdd(builder, first, ir_i64(i), ""));
    end_loop(first, LLVMBuildAdd(builder, first, ir_i64(UNROLLED_LANES), ""), self->lanes, after);
}
