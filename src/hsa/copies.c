#include "hsa/copies.h"

#include "base/clock.h"
#include "core/observer.h"
#include "core/transfer.h"
#include "hsa/agents.h"
#include "hsa/watches.h"

#include <stdlib.h>

// Copies share one wait until they total this, which takes about as long as the wait itself. So
// none is reported much later than it ends.
#define GROUP_BYTES (512 * RH_KIB)

typedef struct {
    rh_server server;
    rh_stream *stream; // Only the server's thread uses it.
} engine;

typedef struct {
    rh_watch watch;
    rh_box box;
    rh_device *device;
    bool timed;
    bool failed;
    uint32_t dependency_count;
    rh_signal *completion;
    rh_signal *dependencies[];
} copy;

static engine engines[RH_MAX_DEVICES][RH_ENGINE_COUNT];
static atomic_bool timing;

static copy *copy_of(rh_link *link) {
    return RH_CONTAINER(link, copy, watch.link);
}

static bool succeeds(rh_status status) {
    return rh_hsa_result("an asynchronous copy", status) == HSA_STATUS_SUCCESS;
}

// A plain copy is the quicker for one that is alone.
rh_status rh_copies_start(rh_stream *stream, const rh_box *box, bool alone) {
    RH_NOTIFY(RH_NOTICE_UNSEEN_WRITE, .address = box->dst.base);
    return rh_copy(stream, box, RH_DIRECTION_ANY, alone ? RH_CALL_PLAIN : RH_CALL_ASYNC);
}

static rh_status start(engine *own, const copy *job, bool alone) {
    if (job->watch.abandoned)
        return rh_fail(RH_BAD_HANDLE, "a dependency was destroyed before it read 0");
    RH_TRY(rh_fault());
    if (own->stream == NULL)
        RH_TRY(rh_stream_create(job->device, RH_STREAM_INTERNAL, 0, &own->stream));
    return rh_copies_start(own->stream, &job->box, alone);
}

static void complete(copy *job, bool failed, uint64_t started) {
    rh_signal *signal = job->completion;
    for (uint32_t i = 0; i < job->dependency_count; i++)
        rh_signal_release(job->dependencies[i]);
    if (job->timed) {
        atomic_store(&signal->copy_start, started);
        atomic_store(&signal->copy_end, rh_now());
    }
    free(job);
    if (failed)
        atomic_store(&signal->cell->value, -1);
    else
        atomic_fetch_sub(&signal->cell->value, 1);
    rh_signal_announce(signal);
    rh_signal_release(signal);
}

// Takes the first copy, and those after it that can share its wait.
static void take_group(rh_link *batch, rh_link *group) {
    rh_list_init(group);
    size_t bytes = 0;
    RH_LIST_EACH (link, batch) {
        const copy *job = copy_of(link);
        bytes += job->timed ? GROUP_BYTES + 1 : rh_min(rh_box_bytes(&job->box), GROUP_BYTES + 1);
        if (bytes > GROUP_BYTES && !rh_list_empty(group))
            return;
        rh_list_remove(link);
        rh_list_append(group, link);
    }
}

static void serve(rh_server *server, rh_link *batch) {
    engine *own = RH_CONTAINER(server, engine, server);
    while (!rh_list_empty(batch)) {
        rh_link group;
        take_group(batch, &group);
        const uint64_t started = rh_now();
        const bool alone = group.next == group.prev;
        RH_LIST_EACH (link, &group)
            copy_of(link)->failed = !succeeds(start(own, copy_of(link), alone));
        const bool arrived = own->stream != NULL && succeeds(rh_stream_synchronize(own->stream));
        RH_LIST_EACH (link, &group)
            complete(copy_of(link), copy_of(link)->failed || !arrived, started);
    }
}

static rh_status submit(const rh_copy_request *request, rh_signal *completion) {
    RH_TRY(rh_fault());
    rh_server *server = &engines[request->device->ordinal][request->engine].server;
    RH_TRY(rh_server_open(server, "rosehip-copy", serve));
    const uint32_t count = request->after.count;
    copy *job = malloc(sizeof *job + count * sizeof job->dependencies[0]);
    if (job == NULL)
        return rh_out_of_records();
    *job = (copy){
        .watch = {.server = server,
                  .signals = job->dependencies,
                  .count = count,
                  .condition = HSA_SIGNAL_CONDITION_EQ,
                  .compare = 0},
        .box = request->box,
        .device = request->device,
        .timed = atomic_load(&timing),
        .dependency_count = count,
        .completion = completion,
    };
    rh_signal_retain(completion);
    for (uint32_t i = 0; i < count; i++)
        rh_signal_retain(job->dependencies[i] = rh_signal_of(request->after.signals[i]));
    rh_watch_start(&job->watch);
    return RH_OK;
}

hsa_status_t rh_copies_submit(const char *call, const rh_copy_request *request) {
    if ((request->after.count > 0) != (request->after.signals != NULL))
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ARGUMENT,
                             "a count of %u does not fit the list of dependencies",
                             request->after.count);
    rh_signal *signal;
    for (uint32_t i = 0; i < request->after.count; i++)
        RH_HSA_TRY(rh_signal_find(call, request->after.signals[i], &signal));
    RH_HSA_TRY(rh_signal_find(call, request->completion, &signal));
    return rh_hsa_result(call, submit(request, signal));
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
    RH_HSA_ENTER();
    atomic_store(&timing, enable);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t completion,
                                                   hsa_amd_profiling_async_copy_time_t *time) {
    RH_HSA_ENTER();
    RH_HSA_NEED(time);
    rh_signal *signal;
    RH_HSA_TRY(rh_signal_find(__func__, completion, &signal));
    if (signal->copy_end == 0)
        return rh_hsa_refuse(__func__, HSA_STATUS_ERROR, "no timed copy has completed the signal");
    return RH_HSA_PUT(time, hsa_amd_profiling_async_copy_time_t, signal->copy_start,
                      signal->copy_end);
}

hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
                                                             uint64_t *system_tick) {
    RH_HSA_TRY(rh_agent_find_gpu(__func__, agent, &(rh_device *){NULL}));
    RH_HSA_NEED(system_tick);
    return RH_HSA_PUT(system_tick, uint64_t, agent_tick);
}
