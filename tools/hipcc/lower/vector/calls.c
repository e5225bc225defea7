// Widens calls: of LLVM's intrinsics, of the primitives in builtins/route.h, and of anything else.
#include "lower/vector/flatten.h"
#include "lower/vector/widen.h"

// Their vector forms are named by the type of the first operand.
static const char elementwise[] =
    "llvm.fabs.* llvm.sqrt.* llvm.fma.* llvm.fmuladd.* llvm.floor.* llvm.ceil.* llvm.trunc.* "
    "llvm.rint.* llvm.nearbyint.* llvm.round.* llvm.roundeven.* llvm.copysign.* llvm.minnum.* "
    "llvm.maxnum.* llvm.minimum.* llvm.maximum.* llvm.is.fpclass.* llvm.smin.* llvm.smax.* "
    "llvm.umin.* llvm.umax.* llvm.abs.* llvm.ctlz.* llvm.cttz.* llvm.ctpop.* llvm.bswap.* "
    "llvm.bitreverse.* llvm.fshl.* llvm.fshr.* llvm.sadd.* llvm.uadd.* llvm.ssub.* llvm.usub.*";

// What they say is true of one thread.
static const char hints[] = "llvm.lifetime.* llvm.assume llvm.experimental.noalias.* llvm.dbg.* "
                            "llvm.invariant.* __rh_warp_sync";

LLVMValueRef calls_gather(const widener *self, LLVMTypeRef element, LLVMValueRef addresses,
                          unsigned alignment) {
    LLVMTypeRef type = values_wide_type(self, element);
    return ir_intrinsic("llvm.masked.gather", (LLVMTypeRef[]){type, LLVMTypeOf(addresses), NULL},
                        (LLVMValueRef[]){addresses, ir_i32(alignment), values_active(self),
                                         LLVMConstNull(type), NULL});
}

static LLVMValueRef build_elementwise(widener *self, LLVMValueRef call) {
    LLVMValueRef function = LLVMGetCalledValue(call);
    const unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = NEW(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++) {
        const bool fixed = ir_attribute(function, i + 1, "immarg");
        arguments[i] =
            fixed ? LLVMGetOperand(call, i) : values_vector(self, LLVMGetOperand(call, i));
    }
    return ir_intrinsic_like(call, arguments);
}

LLVMValueRef calls_vector(widener *self, LLVMValueRef call) {
    if (text_among(ir_callee_name(call), elementwise))
        return build_elementwise(self, call);
    if (text_among(ir_callee_name(call), LIBMVEC_CALLS))
        return maths_vector(self, call);
    return serial_run(self, call, NULL);
}

static LLVMValueRef permute(widener *self, LLVMValueRef values, LLVMValueRef lanes) {
    if (LLVMIsAConstantDataVector(lanes) || LLVMIsNull(lanes))
        return LLVMBuildShuffleVector(builder, values, values, lanes, "");
    LLVMValueRef room = serial_scratch(self, 0);
    LLVMSetAlignment(LLVMBuildStore(builder, values, room), RH_CACHE_LINE);
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(values));
    return calls_gather(self, element, LLVMBuildGEP2(builder, element, room, &lanes, 1, ""),
                        sizeof(uint32_t));
}

static wide build_permute(widener *self, LLVMValueRef call) {
    LLVMValueRef values = values_vector(self, LLVMGetOperand(call, 0));
    values = values_or_else(self, values, LLVMConstNull(LLVMTypeOf(values)));
    LLVMValueRef lanes = values_natural(self, LLVMGetOperand(call, 1));
    if (shapes_is_uniform(self->facts, LLVMGetOperand(call, 1))) {
        LLVMValueRef value = LLVMBuildExtractElement(builder, values, lanes, "");
        return (wide){{value, values_splat(self, value), LLVMConstAllOnes(LLVMInt1Type())}};
    }
    return (wide){{[PART_VECTOR] = permute(self, values, lanes)}};
}

static LLVMValueRef peers_in_lane(widener *self, LLVMValueRef call, LLVMValueRef *operands) {
    LLVMValueRef all = values_vector(self, LLVMGetOperand(call, 0));
    return values_active_where(
        self, LLVMBuildICmp(builder, LLVMIntEQ, all, values_splat(self, operands[0]), ""));
}

// The group stops at the end of a block, and goes on at the start of another.
static void build_stop(widener *self, const char *name) {
    IR_CALL(name, LLVMVoidType(), NULL);
    LLVMBasicBlockRef resumed = ir_new_block(self->step);
    LLVMBuildBr(builder, resumed);
    LLVMPositionBuilderAtEnd(builder, resumed);
}

// One for each cache line, if the lanes leave out none. A guard that fails does no harm here.
static void build_prefetch(widener *self, LLVMValueRef call) {
    const shape place = shapes_of(self->facts, LLVMGetOperand(call, 0));
    if (place.kind == SHAPE_VARYING || place.stride < 0 || place.stride > RH_CACHE_LINE)
        return;
    for (int64_t offset = 0; offset <= place.stride * (self->lanes - 1); offset += RH_CACHE_LINE) {
        LLVMValueRef address =
            ir_offset(values_get(self, LLVMGetOperand(call, 0), PART_BASE), (uint64_t)offset);
        serial_copy(self, call,
                    (LLVMValueRef[]){address, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2),
                                     LLVMGetOperand(call, 3), LLVMGetCalledValue(call)});
    }
}

void calls_widen(widener *self, LLVMValueRef call) {
    const char *name = ir_callee_name(call);
    if (text_among(name, hints))
        return;
    if (text_among(name, STOP_CALLS)) {
        build_stop(self, name);
    } else if (text_starts(name, "llvm.prefetch.")) {
        build_prefetch(self, call);
    } else if (text_starts(name, "__rh_permute")) {
        values_define(self, call, build_permute(self, call));
    } else if (text_equals(name, "__rh_vote")) {
        LLVMValueRef votes =
            values_active_where(self, values_vector(self, LLVMGetOperand(call, 0)));
        values_define(self, call, (wide){{[PART_BASE] = votes}});
    } else if (text_equals(name, "__rh_peers")) {
        values_define(self, call, (wide){{[PART_VECTOR] = serial_run(self, call, peers_in_lane)}});
    } else if (text_among(name, GROUP_CALLS " llvm.memset.*") &&
               shapes_has_uniform_operands(self->facts, call)) {
        values_define(self, call, (wide){{[PART_BASE] = linear_copy(self, call)}});
    } else if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind) {
        serial_run(self, call, NULL);
    } else {
        arithmetic_widen(self, call);
    }
}
