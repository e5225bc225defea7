// The fake driver's events.
#include "support/fake_cuda/fake.h"

#include "alloc/handles.h"
#include "base/clock.h"

#include <stdlib.h>

// One record of an event, which whoever waits for it keeps alive.
typedef struct {
    unsigned references;
    bool reached;
    uint64_t time;
} mark;

typedef struct {
    fake_device *device;
    unsigned flags;
    mark *latest; // NULL before the first record.
} fake_event;

typedef struct {
    fake_work work;
    mark *mark;
} mark_work;

static void let_go(mark *self) {
    if (self != NULL && --self->references == 0)
        free(self);
}

static void await_and_let_go(mark *self) {
    while (!self->reached)
        fake_wait();
    let_go(self);
}

static CUresult reach(fake_work *work, fake_device *device) {
    mark *self = ((mark_work *)work)->mark;
    (void)device;
    self->reached = true;
    self->time = rh_now();
    let_go(self);
    return CUDA_SUCCESS;
}

static CUresult follow(fake_work *work, fake_device *device) {
    (void)device;
    await_and_let_go(((mark_work *)work)->mark);
    return CUDA_SUCCESS;
}

static CUresult enqueue_mark(CUstream stream, CUresult (*run)(fake_work *, fake_device *),
                             mark *self) {
    const mark_work work = {{.run = run, .always = true}, self};
    FAKE_TRY(fake_enqueue(stream, &work.work, sizeof work));
    self->references++;
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *out, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), FAKE_INVALID_VALUE);
    fake_event *event = fake_new(sizeof *event);
    *event = (fake_event){fake_current, flags, NULL};
    if (rh_handle_create(RH_HANDLE_EVENT, event, (rh_handle *)out) != RH_OK)
        abort();
    fake.usage.events++;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent handle) {
    FAKE_ENTER(FAKE_PLAIN);
    fake_event *event = rh_handle_destroy(RH_HANDLE_EVENT, handle);
    FAKE_RULE(event != NULL, FAKE_INVALID_HANDLE);
    let_go(event->latest);
    free(event);
    fake.usage.events--;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
    FAKE_ENTER(FAKE_TAKES);
    fake_event *event = rh_handle_find(RH_HANDLE_EVENT, handle);
    FAKE_RULE(event != NULL && event->device == fake_stream_device(stream), FAKE_INVALID_HANDLE);
    mark *self = fake_new(sizeof *self);
    self->references = 1;
    const CUresult result = enqueue_mark(stream, reach, self);
    let_go(result == CUDA_SUCCESS ? event->latest : self);
    if (result == CUDA_SUCCESS)
        event->latest = self;
    return result;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent handle, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    const fake_event *event = rh_handle_find(RH_HANDLE_EVENT, handle);
    FAKE_RULE(event != NULL && flags == 0, FAKE_INVALID_HANDLE);
    return event->latest != NULL ? enqueue_mark(stream, follow, event->latest) : CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle) {
    FAKE_ENTER(FAKE_PLAIN);
    const fake_event *event = rh_handle_find(RH_HANDLE_EVENT, handle);
    FAKE_RULE(event != NULL, FAKE_INVALID_HANDLE);
    FAKE_TRY(event->device->fault);
    return event->latest == NULL || event->latest->reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent handle) {
    FAKE_ENTER(FAKE_PLAIN);
    const fake_event *event = rh_handle_find(RH_HANDLE_EVENT, handle);
    FAKE_RULE(event != NULL, FAKE_INVALID_HANDLE);
    const fake_device *device = event->device;
    if (event->latest != NULL) {
        event->latest->references++;
        await_and_let_go(event->latest);
    }
    return device->fault;
}

static bool is_timed(const fake_event *event) {
    return event != NULL && event->latest != NULL && !(event->flags & CU_EVENT_DISABLE_TIMING);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to) {
    FAKE_ENTER(FAKE_PLAIN);
    const fake_event *start = rh_handle_find(RH_HANDLE_EVENT, from);
    const fake_event *end = rh_handle_find(RH_HANDLE_EVENT, to);
    FAKE_RULE(is_timed(start) && is_timed(end) && start->device == end->device,
              FAKE_INVALID_HANDLE);
    if (!start->latest->reached || !end->latest->reached)
        return CUDA_ERROR_NOT_READY;
    *milliseconds = (float)(int64_t)(end->latest->time - start->latest->time) / 1e6F;
    return CUDA_SUCCESS;
}
