// Marks where a thread that runs alone has to let others run.
#include "lower/sites.h"

#include "lower/order.h"
#include "lower/reach.h"
#include "lower/target.h"

typedef struct {
    uint32_t last_site;
    bool lockstep; // In the function at hand.
} marker;

static bool is_warp_primitive(LLVMValueRef instruction) {
    return text_among(ir_callee_name(instruction), WARP_PRIMITIVES);
}

static bool may_be_site(LLVMValueRef instruction) {
    return is_warp_primitive(instruction) || ir_is_volatile(instruction);
}

static void build_site(marker *self) {
    IR_CALL("__rh_set_site", LLVMVoidType(), ir_i32(++self->last_site));
}

static void build_meeting(marker *self) {
    build_site(self);
    IR_CALL("__rh_warp_sync", LLVMVoidType(), ir_i64(0));
}

static void build_poll(void) {
    IR_CALL("__rh_poll", LLVMVoidType(), NULL);
}

// Every load, store and atomic of a kernel comes through here, with the builder just before it.
static void hook_access(marker *self, LLVMValueRef access) {
    if (ir_is_volatile(access) && self->lockstep)
        build_meeting(self);
    else if (ir_is_watched(access) && !LLVMIsAStoreInst(access))
        build_poll();
}

static void mark_block(marker *self, LLVMBasicBlockRef block) {
    EACH_IN_BLOCK (instruction, block) {
        if (ir_address_of(instruction) == NULL && !LLVMIsACallInst(instruction))
            continue;
        ir_build_before(instruction);
        if (ir_address_of(instruction) != NULL)
            hook_access(self, instruction);
        else if (is_warp_primitive(instruction))
            build_site(self);
        else if (text_among(ir_callee_name(instruction), "__rh_clock __rh_wall_clock __rh_fence_*"))
            build_poll();
    }
}

static void mark_function(marker *self, LLVMValueRef function) {
    const block_order order = order_blocks(function);
    uint32_t *sites_before = NEW(uint32_t, order.blocks.keys.count);
    EACH (const ordered_block *, each, &order.blocks.values) {
        sites_before[each->position] = self->last_site;
        mark_block(self, each->block);
        // Lanes that skip a loop's sites must not run ahead into its next round.
        if (each->loop != NO_LOOP && order_at(&order, each->loop)->loop_end == each->position &&
            sites_before[each->loop] != self->last_site) {
            ir_build_before(LLVMGetBasicBlockTerminator(each->block));
            build_meeting(self);
        }
    }
}

void sites_mark(const program *self) {
    map kernels = {0};
    EACH (const kernel *, each, &self->kernels)
        map_add(&kernels, each->function);
    if (reach_inline_users(self->module, may_be_site)) // Afterwards a loop has one back edge.
        target_run_passes(NULL, self->module, "always-inline,function(loop-simplify)");
    // Functions that could not be inlined come first: lanes inside them are behind their callers.
    marker state = {0};
    EACH_FUNCTION (function, self->module)
        if (!LLVMIsDeclaration(function) && !map_has(&kernels, function))
            mark_function(&state, function);
    EACH (const kernel *, each, &self->kernels) {
        state.lockstep = each->lockstep;
        mark_function(&state, each->function);
    }
}
