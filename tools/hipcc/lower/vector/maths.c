// Calls glibc's libmvec in place of the maths library's longest functions.
#include "lower/vector/widen.h"

#include <string.h>

#define MAX_OPERANDS 2

typedef struct {
    const char *symbol;
    unsigned width; // Elements in a register.
    unsigned count;
    LLVMValueRef operands[MAX_OPERANDS];
} vector_call;

static LLVMValueRef call_on_range(const vector_call *call, unsigned first, unsigned count) {
    if (count > call->width)
        return values_shuffle(call_on_range(call, first, count / 2),
                              call_on_range(call, first + count / 2, count / 2), count, 0, 1);
    LLVMValueRef pieces[MAX_OPERANDS + 1] = {0};
    for (unsigned i = 0; i < call->count; i++)
        pieces[i] = values_shuffle(call->operands[i], NULL, count, first, 1);
    LLVMValueRef result = ir_call(call->symbol, LLVMTypeOf(pieces[0]), pieces);
    ir_add_attribute(LLVMGetCalledValue(result), WHOLE_FUNCTION, "memory", 0);
    ir_add_attribute(LLVMGetCalledValue(result), WHOLE_FUNCTION, "nounwind", 0);
    ir_add_attribute(LLVMGetCalledValue(result), WHOLE_FUNCTION, "willreturn", 0);
    return result;
}

LLVMValueRef maths_vector(widener *self, LLVMValueRef call) {
    const bool wide_registers = self->isa == RH_ISA_AVX512;
    vector_call twin = {.width = wide_registers ? 8 : 4, .count = LLVMGetNumArgOperands(call)};
    twin.symbol = text_format("_ZGV%cN%u%.*s_%s", wide_registers ? 'e' : 'd', twin.width,
                              (int)twin.count, "vv", ir_callee_name(call) + strlen("__rh_"));
    // An odd value in an idle lane would send the whole call down libmvec's slow path.
    LLVMValueRef harmless = values_splat(self, LLVMConstReal(LLVMDoubleType(), 0.5));
    for (unsigned i = 0; i < twin.count; i++)
        twin.operands[i] =
            values_or_else(self, values_vector(self, LLVMGetOperand(call, i)), harmless);
    return call_on_range(&twin, 0, self->lanes);
}
