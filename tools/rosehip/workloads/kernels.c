// Workloads that launch a kernel or record events.
#include <dlfcn.h>
#include <limits.h>

#include "common/tree.h"
#include "workloads/timing.h"

#define KERNEL_NAME "rosehip_count"
#define LAUNCHES_PER_WAIT 512
#define QUICK_LAUNCHES_PER_WAIT 32

typedef struct {
    size_t launches_per_wait;
    hipStream_t stream;
    hipEvent_t before;
    hipEvent_t after;
    void *counter;     // On the device: the kernel adds 1 to it.
    uint64_t launches; // What it should hold.
} probe;

static void *kernel;

static rh_status load_ptx(void) {
    hipError_t (*load)(void **library, const char *path, void *, void *, unsigned, void *, void *,
                       unsigned) = NULL;
    hipError_t (*get_kernel)(void **found, void *library, const char *name) = NULL;
    RH_TRY(runtime_find(RTLD_DEFAULT, "cudaLibraryLoadFromFile", &load));
    RH_TRY(runtime_find(RTLD_DEFAULT, "cudaLibraryGetKernel", &get_kernel));
    char path[PATH_MAX];
    RH_TRY(tree_path("lib/rosehip/counter.ptx", path, sizeof path));
    void *library = NULL;
    RH_TRY(runtime_status(load(&library, path, NULL, NULL, 0, NULL, NULL, 0),
                          "cudaLibraryLoadFromFile"));
    return runtime_status(get_kernel(&kernel, library, KERNEL_NAME), "cudaLibraryGetKernel");
}

static rh_status load_plug_in(void) {
    if (!runtime.is_rosehip)
        return rh_fail(RH_NOT_SUPPORTED, "the kernel is built only for rosehip and for CUDA");
    return tree_load_plug_in("counter", KERNEL_NAME, &kernel);
}

static rh_status launch(probe *self) {
    const dim3 one = {1, 1, 1};
    void *arguments[] = {&self->counter};
    self->launches++;
    return CALL(LaunchKernel, (kernel, one, one, arguments, 0, self->stream));
}

static size_t series_length(const trial *run) {
    return run->quick ? QUICK_LAUNCHES_PER_WAIT : LAUNCHES_PER_WAIT;
}

static rh_status probe_init(const trial *run, probe *self) {
    *self = (probe){.launches_per_wait = series_length(run)};
    if (kernel == NULL)
        RH_TRY(runtime.is_cuda ? load_ptx() : load_plug_in());
    RH_TRY(timing_stream(run, 0, &self->stream));
    TRY_CALL(Malloc, (&self->counter, sizeof self->launches));
    TRY_CALL(MemsetAsync, (self->counter, 0, sizeof self->launches, self->stream));
    return CALL(StreamSynchronize, (self->stream));
}

static rh_status probe_check(const probe *self) {
    uint64_t counted = 0;
    TRY_CALL(Memcpy, (&counted, self->counter, sizeof counted, hipMemcpyDeviceToHost));
    if (counted != self->launches)
        return rh_fail(RH_WRONG_BYTES, "%lu kernels ran, of %lu launched", counted, self->launches);
    return RH_OK;
}

static rh_status time_probe(const trial *run, repeat_fn *repeat, sample *out) {
    probe self;
    RH_TRY(probe_init(run, &self));
    TRY_CALL(EventCreate, (&self.before));
    TRY_CALL(EventCreate, (&self.after));
    RH_TRY(timing_sample(run, repeat, &self, out));
    RH_TRY(probe_check(&self));
    TRY_CALL(EventDestroy, (self.after));
    TRY_CALL(EventDestroy, (self.before));
    return CALL(Free, (self.counter));
}

static rh_status launch_series(probe *self, size_t length, size_t count) {
    for (; count > 0; count--) {
        for (size_t i = 0; i < length; i++)
            RH_TRY(launch(self));
        TRY_CALL(StreamSynchronize, (self->stream));
    }
    return RH_OK;
}

static rh_status repeat_series(void *self, size_t count) {
    return launch_series(self, ((probe *)self)->launches_per_wait, count);
}

static rh_status repeat_launch_and_wait(void *self, size_t count) {
    return launch_series(self, 1, count);
}

static rh_status repeat_event_wait(void *context, size_t count) {
    const probe *self = context;
    for (; count > 0; count--) {
        TRY_CALL(EventRecord, (self->after, self->stream));
        TRY_CALL(EventSynchronize, (self->after));
    }
    return RH_OK;
}

static rh_status repeat_timed_launch(void *context, size_t count) {
    probe *self = context;
    for (; count > 0; count--) {
        float milliseconds = -1;
        TRY_CALL(EventRecord, (self->before, self->stream));
        RH_TRY(launch(self));
        RH_TRY(repeat_event_wait(self, 1));
        TRY_CALL(EventElapsedTime, (&milliseconds, self->before, self->after));
        if (!(milliseconds >= 0))
            return rh_fail(RH_WRONG_BYTES, "a kernel took %g ms", (double)milliseconds);
    }
    return RH_OK;
}

rh_status launch_queued(const trial *run, sample *out) {
    RH_TRY(time_probe(run, repeat_series, out));
    out->seconds /= (double)series_length(run);
    return RH_OK;
}

rh_status launch_and_wait(const trial *run, sample *out) {
    return time_probe(run, repeat_launch_and_wait, out);
}

rh_status event_wait(const trial *run, sample *out) {
    return time_probe(run, repeat_event_wait, out);
}

rh_status events_around_kernel(const trial *run, sample *out) {
    return time_probe(run, repeat_timed_launch, out);
}

rh_status start_up(const trial *run, sample *out) {
    probe self;
    RH_TRY(probe_init(run, &self));
    RH_TRY(launch(&self));
    RH_TRY(probe_check(&self));
    out->seconds = seconds_now() - timing_process_start;
    return CALL(Free, (self.counter));
}
