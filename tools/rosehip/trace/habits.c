// Finds the costly habits in a program's calls.
#include <string.h>

#include "base/util.h"
#include "trace/summary.h"

// So many rounds of freeing and then allocating again make a loop.
#define LOOP_ROUNDS 8

typedef struct {
    size_t count;
    uint64_t nanoseconds;
} tally;

typedef struct {
    size_t rounds;
    bool released; // Since the last time that memory was taken.
    tally calls;
} loop;

// What may be unfinished, as far as the program knows. Any doubt counts as PENDING_ANY, so that a
// wait is called needless only when it surely is.
typedef enum { PENDING_NONE, PENDING_ONE_STREAM, PENDING_ANY } pending_work;

typedef struct {
    tally pageable;
    loop allocation;
    loop registration;
    tally needless_waits;
    pending_work pending;
    rh_trace_entry queued; // With PENDING_ONE_STREAM, a call that used that stream.
    int32_t thread;        // Of the previous call.
    bool several_devices;
} habits;

static void count_call(tally *calls, const rh_trace_entry *call) {
    calls->count++;
    calls->nanoseconds += call->end - call->start;
}

static void follow_loop(loop *self, const rh_trace_entry *call, bool takes) {
    count_call(&self->calls, call);
    self->rounds += takes && self->released;
    self->released = !takes;
}

// The log has no stream for calls like these, which queue work all the same.
static bool may_queue_work(const char *name) {
    static const char *const signs[] = {"Async",    "Record",   "StreamWait", "StreamWrite",
                                        "Callback", "HostFunc", "Peer"};
    for (size_t i = 0; i < RH_COUNT(signs); i++)
        if (strstr(name, signs[i]) != NULL)
            return true;
    return false;
}

static void follow_waits(habits *self, const rh_trace_entry *call, const char *name) {
    if (self->thread != 0 && self->thread != call->thread)
        self->pending = PENDING_ANY;
    self->thread = call->thread;
    self->several_devices |= call->device != 0;
    const bool in_one = self->pending == PENDING_ONE_STREAM;
    const bool same_stream = in_one && call->has_stream && call->stream == self->queued.stream;
    const bool waits = call->act == RH_ACT_WAIT_STREAM || call->act == RH_ACT_WAIT_DEVICE;
    const bool blocking_copy = call->act == RH_ACT_COPY && call->plain && call->bytes > 0 &&
                               (call->from != RH_TRACE_DEVICE || call->to != RH_TRACE_DEVICE);
    if (waits && self->pending == PENDING_NONE) {
        count_call(&self->needless_waits, call);
    } else if (call->act == RH_ACT_WAIT_DEVICE) {
        if (!self->several_devices || (in_one && call->device == self->queued.device))
            self->pending = PENDING_NONE;
    } else if (waits || blocking_copy) {
        self->pending = same_stream ? PENDING_NONE : self->pending;
    } else if (call->has_stream && (self->pending == PENDING_NONE || same_stream)) {
        self->pending = PENDING_ONE_STREAM;
        self->queued = *call;
    } else if (call->has_stream || may_queue_work(name)) {
        self->pending = PENDING_ANY;
    }
}

static void follow_call(habits *self, const rh_trace_entry *call, const char *name) {
    const bool uploads = call->from == RH_TRACE_PAGEABLE && call->to == RH_TRACE_DEVICE;
    const bool downloads = call->from == RH_TRACE_DEVICE && call->to == RH_TRACE_PAGEABLE;
    if (call->act == RH_ACT_COPY && (uploads || downloads))
        count_call(&self->pageable, call);
    if ((call->act == RH_ACT_ALLOCATE || call->act == RH_ACT_FREE) && call->plain)
        follow_loop(&self->allocation, call, call->act == RH_ACT_ALLOCATE);
    if (call->act == RH_ACT_REGISTER || call->act == RH_ACT_UNREGISTER)
        follow_loop(&self->registration, call, call->act == RH_ACT_REGISTER);
    follow_waits(self, call, name);
}

static bool print_habit(bool found, const char *name, tally calls, const char *advice, FILE *out) {
    if (found)
        fprintf(out, "  %s (calls: %zu, %.3f ms). %s\n", name, calls.count,
                (double)calls.nanoseconds * 1e-6, advice);
    return found;
}

void summary_print_habits(const rh_trace_log *log, FILE *out) {
    habits seen = {0};
    for (size_t i = 0; i < log_count(log); i++) {
        rh_trace_entry call;
        if (log_read(log, i, &call) == RH_TRACE_CALL && call.error == 0)
            follow_call(&seen, &call, log_name(log, RH_TRACE_CALL, &call).text);
    }
    fputs("\nCostly habits:\n", out);
    bool any =
        print_habit(seen.pageable.count > 0, "Pageable copies", seen.pageable,
                    "They keep the CPU busy and cannot overlap kernels: use hipHostMalloc.", out);
    any |= print_habit(seen.allocation.rounds >= LOOP_ROUNDS, "Allocation in a loop",
                       seen.allocation.calls,
                       "Each free waits for the device: reuse blocks, or use hipMallocAsync.", out);
    any |= print_habit(seen.registration.rounds >= LOOP_ROUNDS, "Registration in a loop",
                       seen.registration.calls, "Each round pins anew: register once.", out);
    any |=
        print_habit(seen.needless_waits.count > 0, "Needless waits", seen.needless_waits,
                    "Nothing was queued since the last wait or blocking copy: remove them.", out);
    if (!any)
        fputs("  none found\n", out);
}
