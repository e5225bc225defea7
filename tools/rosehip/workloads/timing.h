// What workloads share to time themselves.
#pragma once

#include "common/team.h"
#include "workloads/workload.h"

// The stream of one of a trial's threads, which lasts as long as the process. It also makes the
// trial's device current in the calling thread.
rh_status timing_stream(const trial *run, uint32_t thread, hipStream_t *stream);

// Does an operation `count` times.
typedef rh_status repeat_fn(void *context, size_t count);

// Repeats an operation for a fixed time, so that a call of 20 ns and one of 2 ms are both measured
// well and quickly. `count` gets how often it ran.
rh_status timing_repeat(const trial *run, repeat_fn *repeat, void *context, size_t *count);
// The same, as a sample.
rh_status timing_sample(const trial *run, repeat_fn *repeat, void *context, sample *out);

// When this process began to load its runtime, on the clock of seconds_now.
extern double timing_process_start;
