#include "check/calls.h"

#include "base/poison.h"
#include "check/analysis.h"
#include "check/guards.h"
#include "check/host.h"
#include "check/kernels.h"
#include "core/memory.h"
#include "core/modules.h"

#include <stdio.h>
#include <string.h>

// What the end of this thread's action needs from its beginning.
static _Thread_local union {
    struct {
        uint64_t id;
        rh_stream *stream; // NULL where the call waits.
    } freed;
    rh_op *launch;
} begun;

// One side of a copy or a fill.
typedef struct {
    const rh_side *side;
    rh_allocation found;
    bool source;
} operand;

static void note_made(const rh_action *action, const rh_stack *stack) {
    const void *base = action->act == RH_ACT_REGISTER ? action->base : *action->made;
    const rh_allocation made = rh_memory_find(base);
    if (!rh_allocation_live(&made))
        return;
    rh_check_lock();
    rh_record *record = rh_record_create(&made, stack);
    if (made.kind == RH_MEM_REGISTERED)
        rh_host_note_registered(record);
    if (rh_host_is_watched() && made.kind == RH_MEM_DEVICE &&
        rh_device_at(made.device)->backend->is_host)
        rh_poison(made.base, made.size); // For the host. Kernels ask the checker first.
    rh_check_unlock();
}

static void note_unregistered(const void *base) {
    rh_check_lock();
    rh_record *record = rh_record_find(base, 1);
    if (record != NULL && record->allocation.kind == RH_MEM_REGISTERED && !record->adopted)
        (void)rh_host_note_unregistered(record);
    rh_check_unlock();
}

// A free in a stream races with other streams' work as a write would.
static void queue_free(rh_record *record, rh_stream *stream, const rh_stack *stack) {
    rh_op *op = rh_op_create(stream, "free", stack);
    op->frees = true;
    rh_analysis_begin(op);
    rh_touch_create(op, record, RH_MODE_WRITE, rh_footprint_linear(0, record->allocation.size));
    rh_analysis_complete(op);
}

static void note_freed(const rh_action *action, const rh_stack *stack) {
    rh_check_lock();
    rh_record *record = rh_record_find(action->base, 1);
    if (record != NULL && record->allocation.id == begun.freed.id) {
        rh_guards_drop(record);
        record->freed = *stack;
        record->freed_at = rh_order_tick();
        if (begun.freed.stream != NULL)
            queue_free(record, begun.freed.stream, stack);
        else
            rh_analysis_forget(record);
    }
    rh_check_unlock();
}

// Once the block is free, another thread may get its address before this one's action ends.
static void begin_free(const rh_action *action) {
    const rh_allocation found = rh_memory_find(action->base);
    begun.freed.id = found.id;
    begun.freed.stream = action->stream;
    if (action->stream == NULL && found.origin == RH_ORIGIN_POOL)
        (void)rh_stream_null(rh_device_at(found.device), &begun.freed.stream);
}

static void explain_failed_free(const void *base, const rh_stack *stack) {
    rh_check_lock();
    const rh_record *record = rh_record_find(base, 1);
    rh_finding finding = {RH_MISTAKE_BAD_FREE, rh_order_rank(),
                          .places = {{"freed", .stack = stack}}};
    if (record == NULL) {
        rh_report(&finding, "a free of a pointer that HIP did not allocate");
    } else if (record->freed_at != 0 && record->allocation.base == base) {
        finding.mistake = RH_MISTAKE_DOUBLE_FREE;
        finding.places[1] = (rh_place){"first freed", .stack = &record->freed};
        finding.places[2] = rh_record_place(record);
        rh_report(&finding, "%s is freed a second time", rh_record_describe(record, false).text);
    } else {
        finding.places[1] = rh_record_place(record);
        const rh_record_name name = rh_record_describe(record, record->freed_at != 0);
        if (record->allocation.base == base)
            rh_report(&finding, "%s is given to a call that does not free that kind", name.text);
        else
            rh_report(&finding, "a free at offset %td of %s", rh_record_offset(record, base),
                      name.text);
    }
    rh_check_unlock();
}

static const char *name_of(const rh_action *action) {
    return action->act == RH_ACT_COPY ? "copy" : "fill";
}

// Returns how many there are. A source comes first.
static size_t find_operands(const rh_action *action, operand out[2]) {
    const rh_box *box = action->box;
    size_t count = 0;
    if (rh_box_bytes(box) == 0)
        return 0;
    if (action->act == RH_ACT_COPY)
        out[count++] = (operand){&box->src, rh_memory_find(box->src.base), true};
    out[count++] = (operand){&box->dst, rh_memory_find(box->dst.base), false};
    return count;
}

static void explain_refusal(const rh_action *action, const operand *own, const rh_stack *stack) {
    const void *base = own->side->base;
    const size_t extent = rh_box_extent(action->box, own->side);
    const rh_record *record = rh_record_resolve(base, &own->found, UINT64_MAX);
    if (record == NULL && own->found.origin == RH_ORIGIN_FREED)
        record = rh_record_near(base, RH_PAGE_BYTES);
    if (record == NULL || record->allocation.origin == RH_ORIGIN_MAPPING ||
        (record->freed_at == 0 && rh_allocation_holds(&record->allocation, base, extent)))
        return;
    char text[32];
    snprintf(text, sizeof text, "a %s %s", name_of(action), own->source ? "reads" : "writes");
    rh_record_report_stray(
        record, record->freed_at != 0,
        &(rh_finding){.rank = rh_order_rank(), .places = {{"queued", .stack = stack}}}, text, base,
        extent);
}

// The tool has turned off the sanitizer's checks of the runtime's own memcpy.
static void check_pageable(const rh_action *action, const operand *own) {
    const rh_footprint rows = rh_footprint_of(action->box, own->side, own->side->base);
    const char *poisoned = NULL;
    RH_EACH_RUN (row, &rows)
        if ((poisoned = rh_host_first_poisoned(own->side->base + row.start, row.end - row.start)))
            break;
    if (poisoned == NULL || rh_memory_find(poisoned).origin != RH_ORIGIN_NONE)
        return;
    rh_stack stack;
    rh_stack allocated;
    rh_stack_capture(&stack);
    rh_host_find_malloc(own->side->base, &allocated);
    rh_check_lock();
    rh_report(
        &(rh_finding){RH_MISTAKE_OUT_OF_BOUNDS, rh_order_rank(),
                      .places = {{"queued", .stack = &stack}, {"allocated", .stack = &allocated}}},
        "a copy %s %zu bytes of pageable memory, of which only the first %td are live",
        own->source ? "reads" : "writes", rows.bounds.end, poisoned - own->side->base);
    rh_check_unlock();
}

static void begin_transfer(const rh_action *action) {
    operand operands[2];
    const size_t count = find_operands(action, operands);
    for (const operand *own = operands; own < operands + count; own++) {
        const bool sound = own->side->base != NULL && own->side->pitch >= action->box->width &&
                           rh_box_extent(action->box, own->side) <= RH_MAX_BYTES &&
                           (action->box->depth == 1 || own->side->slice >= own->side->pitch);
        if (rh_poison_works() && own->found.origin == RH_ORIGIN_NONE && sound &&
            rh_host_maps(own->side->base, rh_box_extent(action->box, own->side)))
            check_pageable(action, own);
    }
}

static void add_operand(rh_op *op, const rh_action *action, const operand *own, bool blocks) {
    const void *base = own->side->base;
    rh_record *record =
        rh_allocation_live(&own->found) ? rh_record_resolve(base, &own->found, UINT64_MAX) : NULL;
    if (record == NULL || // Or it is virtual memory, and goes on into the next mapping.
        !rh_allocation_holds(&record->allocation, base, rh_box_extent(action->box, own->side)))
        return;
    const rh_footprint bytes = rh_footprint_of(action->box, own->side, record->allocation.base);
    rh_touch_create(op, record, own->source ? RH_MODE_READ : RH_MODE_WRITE, bytes);
    if (!own->source)
        record->overwritten_at = op->moment.time;
    if (!blocks)
        rh_guard_create(op, record, bytes, own->source);
}

static void end_transfer(const rh_action *action, rh_status status, const rh_stack *stack) {
    operand operands[2];
    const size_t count = find_operands(action, operands);
    if (count == 0)
        return;
    const rh_allocation *dst = &operands[count - 1].found;
    const bool blocks = count == 2 ? rh_copy_blocks(dst, &operands[0].found, action->mode)
                                   : rh_fill_blocks(dst, action->box, action->mode);
    rh_stream *owners = NULL; // A plain copy also takes its turn on the memory's own device.
    if (status == RH_OK && count == 2 && !blocks && action->mode == RH_CALL_PLAIN)
        (void)rh_stream_null(rh_device_at(dst->device), &owners);
    rh_check_lock();
    for (size_t i = 0; status == RH_BAD_ARGUMENT && i < count; i++)
        explain_refusal(action, &operands[i], stack);
    if (status == RH_OK) {
        rh_op *op = rh_op_create(action->stream, name_of(action), stack);
        op->download = dst->kind != RH_MEM_DEVICE;
        rh_analysis_begin(op);
        for (size_t i = 0; i < count; i++)
            add_operand(op, action, &operands[i], blocks);
        if (blocks)
            rh_order_host_waited(&op->moment);
        if (owners != NULL && owners->device != action->stream->device)
            rh_order_follow(owners, &op->moment);
        rh_guards_settle();
        rh_analysis_complete(op);
    }
    rh_check_unlock();
}

// Nothing says which arguments are pointers, so this only ever withholds a finding.
static void note_arguments(const rh_kernel_info *kernel, void *const *arguments) {
    for (uint32_t i = 0; arguments != NULL && i < kernel->param_count && arguments[i]; i++) {
        for (size_t at = 0; at + sizeof(void *) <= kernel->params[i].size; at += sizeof(void *)) {
            void *word;
            memcpy((void *)&word, (const char *)arguments[i] + at, sizeof word);
            rh_record *record = rh_record_find(word, 1);
            if (record != NULL)
                record->given_to_kernel = true;
        }
    }
}

// The kernel may have run by the end of the action, so its op is made here.
static void begin_launch(const rh_action *action) {
    rh_device *device = action->stream->device;
    rh_kernel kernel;
    rh_stack stack;
    begun.launch = NULL;
    if (rh_kernel_find(device, action->kernel, &kernel) != RH_OK)
        return;
    rh_stack_capture(&stack);
    rh_check_lock();
    begun.launch = rh_op_create(action->stream, "kernel", &stack);
    begun.launch->by_memory |= action->shape->multi_grid != NULL;
    rh_analysis_begin(begun.launch);
    note_arguments(kernel.info, action->arguments);
    rh_check_unlock();
    if (device->backend->is_host && (kernel.info->flags & RH_KERNEL_WATCHABLE))
        action->shape->watcher = rh_kernel_watcher_create(begun.launch);
}

static void end_launch(rh_watcher *watcher, rh_status status) {
    if (watcher != NULL && status != RH_OK)
        watcher->finish(watcher);
    if (watcher != NULL || begun.launch == NULL)
        return;
    rh_check_lock();
    if (status == RH_OK)
        rh_checker_log->kernels_unwatched = begun.launch->unwatched = true;
    rh_analysis_complete(begun.launch);
    rh_check_unlock();
}

void rh_calls_begin(const rh_action *action) {
    if (action->act == RH_ACT_LAUNCH)
        begin_launch(action);
    else if (action->act == RH_ACT_FREE)
        begin_free(action);
    else if (action->act == RH_ACT_COPY)
        begin_transfer(action);
}

void rh_calls_end(const rh_action *action, rh_status status) {
    const rh_act act = action->act;
    rh_stack stack;
    if (action->box != NULL || act == RH_ACT_ALLOCATE || act == RH_ACT_REGISTER ||
        act == RH_ACT_FREE)
        rh_stack_capture(&stack);
    if (act == RH_ACT_LAUNCH)
        end_launch(action->shape->watcher, status);
    else if (action->box != NULL)
        end_transfer(action, status, &stack);
    else if (status == RH_OK && (act == RH_ACT_ALLOCATE || act == RH_ACT_REGISTER))
        note_made(action, &stack);
    else if (status == RH_OK && act == RH_ACT_UNREGISTER)
        note_unregistered(action->base);
    else if (status == RH_OK && act == RH_ACT_FREE)
        note_freed(action, &stack);
    else if (status == RH_BAD_ARGUMENT && act == RH_ACT_FREE)
        explain_failed_free(action->base, &stack);
}
