// Streams for trials, and the loop that repeats an operation for a fixed time.
#include "workloads/timing.h"

#define WINDOW_SECONDS 0.012
#define QUICK_WINDOW_SECONDS 0.003
// Batches grow up to this, at which reading the clock costs nothing that shows.
#define LARGEST_BATCH 256

double timing_process_start;

rh_status timing_stream(const trial *run, uint32_t thread, hipStream_t *stream) {
    static hipStream_t streams[TEAM_CAPACITY]; // Each belongs to one thread at a time.
    TRY_CALL(SetDevice, (run->device));
    if (streams[thread] == NULL)
        TRY_CALL(StreamCreate, (&streams[thread]));
    *stream = streams[thread];
    // A thread's first call costs more than its later ones.
    return CALL(StreamSynchronize, (*stream));
}

rh_status timing_repeat(const trial *run, repeat_fn *repeat, void *context, size_t *count) {
    const double end = seconds_now() + (run->quick ? QUICK_WINDOW_SECONDS : WINDOW_SECONDS);
    size_t done = 0;
    do {
        const size_t batch = done / 4 < LARGEST_BATCH ? done / 4 + 1 : LARGEST_BATCH;
        RH_TRY(repeat(context, batch));
        done += batch;
    } while (seconds_now() < end);
    *count = done;
    return RH_OK;
}

rh_status timing_sample(const trial *run, repeat_fn *repeat, void *context, sample *out) {
    size_t count = 0;
    const double start = seconds_now();
    RH_TRY(timing_repeat(run, repeat, context, &count));
    out->seconds = (seconds_now() - start) / (double)count;
    return RH_OK;
}
