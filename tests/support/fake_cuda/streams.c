// The fake driver's streams, each of which a thread works through while it has work.
#include "support/fake_cuda/regions.h"

#include "alloc/handles.h"
#include "base/tasks.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    rh_task task;
    fake_device *device;
    rh_link work; // The first item stays while it runs.
    rh_link busy; // In busy_streams while it has work.
    size_t length;
    bool destroyed;
} fake_stream;

static rh_link busy_streams = RH_LIST_INIT(busy_streams);
static uint64_t last_serial;

static fake_work *first_work(const fake_stream *stream) {
    return RH_CONTAINER(stream->work.next, fake_work, link);
}

static void drain(rh_task *task) {
    fake_stream *stream = RH_CONTAINER(task, fake_stream, task);
    fake_device *device = stream->device;
    fake_lock();
    while (!rh_list_empty(&stream->work)) {
        fake_work *work = first_work(stream);
        const bool runs = device->fault == CUDA_SUCCESS || work->always;
        const CUresult result = runs ? work->run(work, device) : CUDA_SUCCESS;
        if (device->fault == CUDA_SUCCESS)
            device->fault = result;
        rh_list_take_first(&stream->work);
        stream->length--;
        free(work);
        fake_announce();
    }
    rh_list_remove(&stream->busy);
    if (stream->destroyed)
        free(stream);
    fake_unlock();
}

CUresult fake_enqueue(CUstream handle, const fake_work *model, size_t size) {
    fake_stream *stream = rh_handle_find(RH_HANDLE_STREAM, handle);
    FAKE_RULE(stream != NULL, FAKE_INVALID_HANDLE);
    while (fake.most_queued > 0 && stream->length == fake.most_queued)
        fake_wait();
    if (rh_list_empty(&stream->work)) {
        if (rh_task_post(&stream->task) != RH_OK)
            return FAKE_OUT_OF_MEMORY;
        rh_list_append(&busy_streams, &stream->busy);
    }
    fake_work *work = memcpy(fake_new(size), model, size);
    work->serial = ++last_serial;
    rh_list_append(&stream->work, &work->link);
    stream->length++;
    return CUDA_SUCCESS;
}

fake_device *fake_stream_device(CUstream handle) {
    const fake_stream *stream = rh_handle_find(RH_HANDLE_STREAM, handle);
    return stream != NULL ? stream->device : NULL;
}

static bool has_work_up_to(uint64_t serial, const fake_device *device, const fake_stream *only) {
    RH_LIST_EACH (link, &busy_streams) {
        const fake_stream *stream = RH_CONTAINER(link, fake_stream, busy);
        if ((device == NULL || stream->device == device) && (only == NULL || stream == only) &&
            first_work(stream)->serial <= serial)
            return true;
    }
    return false;
}

static void wait_for(const fake_device *device, const fake_stream *only) {
    for (const uint64_t serial = last_serial; has_work_up_to(serial, device, only);)
        fake_wait();
}

void fake_wait_for_stream(CUstream handle) {
    wait_for(NULL, rh_handle_find(RH_HANDLE_STREAM, handle));
}

void fake_wait_for_device(const fake_device *device) {
    wait_for(device, NULL);
}

void fake_compute_begin(fake_device *device, bool fills) {
    while (device->filling_kernels > 0)
        fake_wait();
    device->filling_kernels += fills;
    fake_regions_expose(true);
    fake_unlock();
}

void fake_compute_end(fake_device *device, bool fills) {
    fake_lock();
    fake_regions_expose(false);
    device->filling_kernels -= fills;
}

CUresult cuStreamCreateWithPriority(CUstream *out, unsigned flags, int priority) {
    FAKE_ENTER(FAKE_TAKES);
    (void)priority;
    FAKE_RULE(flags == CU_STREAM_NON_BLOCKING, FAKE_NOT_SUPPORTED); // The fake has no null stream.
    fake_stream *stream = fake_new(sizeof *stream);
    *stream = (fake_stream){{.run = drain}, fake_current, .work = RH_LIST_INIT(stream->work)};
    if (rh_handle_create(RH_HANDLE_STREAM, stream, (rh_handle *)out) != RH_OK)
        abort();
    fake.usage.streams++;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream handle) {
    FAKE_ENTER(FAKE_PLAIN);
    fake_stream *stream = rh_handle_destroy(RH_HANDLE_STREAM, handle);
    FAKE_RULE(stream != NULL, FAKE_INVALID_HANDLE);
    stream->destroyed = true;
    if (rh_list_empty(&stream->work))
        free(stream);
    fake.usage.streams--;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
    FAKE_ENTER(FAKE_PLAIN);
    const fake_device *device = fake_stream_device(handle);
    FAKE_RULE(device != NULL, FAKE_INVALID_HANDLE);
    fake_wait_for_stream(handle);
    return device->fault;
}

typedef struct {
    fake_work work;
    void (*function)(void *);
    void *argument;
    void (*callback)(CUstream, CUresult, void *); // In the function's place.
    CUstream stream;
} host_call;

// One thread of the real driver runs the host functions of all streams.
static CUresult call_host(fake_work *work, fake_device *device) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const host_call *call = (host_call *)work;
    const CUresult fault = device->fault;
    fake_unlock();
    pthread_mutex_lock(&turn);
    fake_in_host_function = true;
    if (call->callback != NULL)
        call->callback(call->stream, fault, call->argument);
    else
        call->function(call->argument);
    fake_in_host_function = false;
    pthread_mutex_unlock(&turn);
    fake_lock();
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void *), void *argument) {
    FAKE_ENTER(FAKE_TAKES);
    const host_call call = {{.run = call_host}, .function = function, .argument = argument};
    return fake_enqueue(stream, &call.work, sizeof call);
}

CUresult cuStreamAddCallback(CUstream stream, void (*callback)(CUstream, CUresult, void *),
                             void *argument, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(flags == 0, FAKE_INVALID_VALUE);
    const host_call call = {{.run = call_host, .always = true}, NULL, argument, callback, stream};
    return fake_enqueue(stream, &call.work, sizeof call);
}
