// The observer behind `rosehip trace`: it writes each call to the tool's log.
#include "core/trace.h"

#include "base/clock.h"
#include "core/memory.h"
#include "core/modules.h"

#include <string.h>
#include <unistd.h>

// A prime well above the number of calls and kernels that a program uses.
#define REMEMBERED_NAMES 4093

static const uint8_t memories[] = {
    [RH_MEM_PAGEABLE] = RH_TRACE_PAGEABLE,     [RH_MEM_PINNED] = RH_TRACE_PINNED,
    [RH_MEM_REGISTERED] = RH_TRACE_REGISTERED, [RH_MEM_MANAGED] = RH_TRACE_MANAGED,
    [RH_MEM_DEVICE] = RH_TRACE_DEVICE,
};

static rh_trace_log *shared; // Fixed once loaded.
static _Atomic uint32_t remembered[REMEMBERED_NAMES];
static _Atomic uint32_t last_link;

static _Thread_local rh_trace_entry current_call; // Its `act` is RH_ACT_NONE between calls.
static _Thread_local rh_span *current_span;

void rh_trace_write(rh_trace_type type, const rh_trace_entry *entry) {
    const uint64_t index = shared->record_count++;
    if (index >= RH_TRACE_RECORDS)
        return;
    shared->records[index].entry = *entry;
    atomic_store_explicit(&shared->records[index].type, type, memory_order_release);
}

static uint32_t store_name(const char *name) {
    if (name == NULL)
        return 0;
    _Atomic uint32_t *slot = &remembered[(uintptr_t)name % REMEMBERED_NAMES];
    const uint32_t known = *slot;
    if (known != 0 && strcmp(shared->names + known, name) == 0)
        return known;
    const size_t size = strlen(name) + 1;
    const uint64_t start = 1 + atomic_fetch_add(&shared->name_bytes, size);
    if (start + size > RH_TRACE_NAME_BYTES)
        return 0;
    memcpy(shared->names + start, name, size);
    *slot = (uint32_t)start;
    return (uint32_t)start;
}

static rh_trace_entry describe(const rh_action *action) {
    rh_trace_entry entry = {.start = rh_now(),
                            .bytes = action->size,
                            .process = getpid(),
                            .act = (uint8_t)action->act,
                            .to = memories[action->kind],
                            .plain = action->mode == RH_CALL_PLAIN};
    const rh_device *device = action->stream != NULL ? action->stream->device : action->device;
    entry.device = device != NULL ? (uint8_t)device->ordinal : 0;
    if (action->stream != NULL) {
        entry.has_stream = true;
        entry.stream = action->stream->id;
        entry.null_stream = action->stream->kind == RH_STREAM_NULL;
    }
    if (action->box != NULL) {
        entry.bytes = rh_box_bytes(action->box);
        entry.from = memories[rh_memory_find(action->box->src.base).kind];
        entry.to = memories[rh_memory_find(action->box->dst.base).kind];
    } else if (action->act == RH_ACT_FREE || action->act == RH_ACT_UNREGISTER) {
        const rh_allocation allocation = rh_memory_find(action->base);
        entry.bytes = allocation.size;
        entry.to = memories[allocation.kind];
    }
    return entry;
}

static void begin(const rh_action *action) {
    rh_trace_entry entry = describe(action);
    const bool first = current_call.act == RH_ACT_NONE;
    const bool works = action->act == RH_ACT_LAUNCH || (action->box != NULL && entry.bytes > 0);
    entry.link = first && works ? ++last_link : 0;
    if (first)
        current_call = entry;
    else
        current_call.bytes += entry.bytes;
    if (action->act == RH_ACT_LAUNCH)
        entry.name = store_name(rh_kernel_name(action->kernel));
    current_span = works ? rh_span_begin(action->stream, &entry) : NULL;
}

static void end(const rh_action *action, rh_status status) {
    rh_span_end(current_span, action->stream, status == RH_OK);
    if (status == RH_OK) // Or the text of the failure might be lost.
        rh_spans_collect();
}

static void returned(const char *call, int error) {
    if (call[0] == '_') // The compiler's own calls.
        return;
    rh_trace_entry entry = current_call;
    current_call = (rh_trace_entry){0};
    entry.end = rh_now();
    entry.start = entry.act != RH_ACT_NONE ? entry.start : entry.end;
    entry.process = getpid();
    entry.thread = gettid();
    entry.error = error;
    entry.name = store_name(call);
    rh_trace_write(RH_TRACE_CALL, &entry);
}

__attribute__((constructor)) static void attach(void) {
    static const rh_observer tracer = {.begin = begin, .end = end, .returned = returned};
    shared = rh_observer_map_log(RH_TRACE_VARIABLE, sizeof *shared);
    if (shared != NULL && rh_observing == NULL)
        rh_observing = &tracer;
}
