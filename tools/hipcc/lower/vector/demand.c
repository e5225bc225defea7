// Leaves out of each shuffle the lanes that nothing goes on to read.
#include "lower/vector/demand.h"

#define ALL_LANES UINT64_MAX
#define MAX_LANES 64
// Ten steps of a reduction of doubles. Past this many instructions, all lanes count as read.
#define MAX_DEPTH 100

static unsigned lanes_of(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return ir_is_vector(type) ? LLVMGetVectorSize(type) : 0;
}

// Each lane of its result comes from the same lane of its operands, and none can trap.
static bool is_lanewise(LLVMValueRef user, LLVMValueRef operand) {
    if (lanes_of(user) != lanes_of(operand))
        return false;
    return (LLVMIsABinaryOperator(user) && !ir_is_division(LLVMGetInstructionOpcode(user))) ||
           LLVMIsACastInst(user) || LLVMIsACmpInst(user) || LLVMIsASelectInst(user) ||
           text_among(ir_callee_name(user), EXTREMUM_CALLS);
}

static uint64_t lanes_read(map *known, LLVMValueRef value, unsigned depth);

static uint64_t read_by_shuffle(LLVMValueRef shuffle, uint64_t wanted, LLVMValueRef operand) {
    const unsigned count = LLVMGetVectorSize(LLVMTypeOf(operand));
    uint64_t read = 0;
    for (unsigned i = 0; i < lanes_of(shuffle); i++) {
        const int source = LLVMGetMaskValue(shuffle, i);
        if (source != LLVMGetUndefMaskElem() && (i >= MAX_LANES || (wanted >> i & 1)) &&
            LLVMGetOperand(shuffle, (unsigned)source / count) == operand)
            read |= UINT64_C(1) << (unsigned)source % count;
    }
    return read;
}

static uint64_t read_by(map *known, LLVMValueRef user, LLVMValueRef operand, unsigned depth) {
    if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1)))
        return UINT64_C(1) << LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)) % MAX_LANES;
    if (LLVMIsAShuffleVectorInst(user))
        return read_by_shuffle(user, lanes_read(known, user, depth + 1), operand);
    return is_lanewise(user, operand) ? lanes_read(known, user, depth + 1) : ALL_LANES;
}

static uint64_t lanes_read(map *known, LLVMValueRef value, unsigned depth) {
    uint64_t *read = map_get(known, value);
    if (read != NULL)
        return *read;
    read = NEW(uint64_t, 1);
    *read = depth == MAX_DEPTH || lanes_of(value) > MAX_LANES ? ALL_LANES : 0;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use != NULL && *read != ALL_LANES;
         use = LLVMGetNextUse(use))
        *read |= read_by(known, LLVMGetUser(use), value, depth);
    map_put(known, value, read);
    return *read;
}

static void trim(LLVMValueRef shuffle, uint64_t read) {
    LLVMValueRef sources[MAX_LANES];
    for (unsigned i = 0; i < lanes_of(shuffle); i++) {
        const int source = LLVMGetMaskValue(shuffle, i);
        sources[i] = source != LLVMGetUndefMaskElem() && (read >> i & 1)
                         ? ir_i32((unsigned)source)
                         : LLVMGetPoison(LLVMInt32Type());
    }
    ir_build_before(shuffle);
    ir_replace(shuffle, LLVMBuildShuffleVector(builder, LLVMGetOperand(shuffle, 0),
                                               LLVMGetOperand(shuffle, 1),
                                               LLVMConstVector(sources, lanes_of(shuffle)), ""));
}

void demand_trim_shuffles(LLVMModuleRef module) {
    map known = {0};
    list trimmed = {0};
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, shuffle, &instructions)
        if (LLVMIsAShuffleVectorInst(shuffle) && lanes_read(&known, shuffle, 0) != ALL_LANES)
            list_add(&trimmed, shuffle);
    EACH (LLVMValueRef, shuffle, &trimmed)
        trim(shuffle, lanes_read(&known, shuffle, 0));
}
