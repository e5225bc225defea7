// Calls glibc's libmvec in place of libm.
#include "lower/vector/widen.h"

#include <string.h>

// In both precisions. glibc 2.35 has more, but those are less accurate than HIP promises.
static const char vectorised[] =
    "acos acosh asinh atan atan2 atanh cosh erf erfc exp10 hypot log10 pow sinh tanh";

#define MAX_OPERANDS 2

// The name of the function in double precision.
static const char *plain_name(LLVMValueRef call, bool single) {
    const char *name = ir_callee_name(call);
    if (text_starts(name, "llvm.")) {
        name += strlen("llvm.");
        return text_format("%.*s", (int)strcspn(name, "."), name);
    }
    return single && text_ends(name, "f") ? text_format("%.*s", (int)strlen(name) - 1, name) : name;
}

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
    LLVMTypeRef type = LLVMTypeOf(call);
    const bool single = type == LLVMFloatType();
    const char *name = plain_name(call, single);
    vector_call twin = {.count = LLVMGetNumArgOperands(call)};
    if ((!single && type != LLVMDoubleType()) || !text_among(name, vectorised) ||
        twin.count > MAX_OPERANDS)
        return NULL;
    const bool wide_registers = self->isa == RH_ISA_AVX512;
    twin.width = (wide_registers ? 64 : 32) / (unsigned)ir_size(self->module, type);
    twin.symbol = text_format("_ZGV%cN%u%.*s_%s%s", wide_registers ? 'e' : 'd', twin.width,
                              (int)twin.count, "vv", name, single ? "f" : "");
    // An odd value in an idle lane would send the whole call down libmvec's slow path.
    LLVMValueRef harmless =
        values_splat(self, LLVMConstReal(type, text_equals(name, "acosh") ? 2 : 0.5));
    for (unsigned i = 0; i < twin.count; i++)
        twin.operands[i] =
            values_or_else(self, values_vector(self, LLVMGetOperand(call, i)), harmless);
    return call_on_range(&twin, 0, self->lanes);
}
