// What `bench` measures. A workload is written once, against the table in common/runtime.h, and
// runs in a side's process. A failure other than RH_WRONG_BYTES or RH_NOT_SUPPORTED ends that
// process, so a workload need not unwind from it.
#pragma once

#include "common/memory.h"
#include "common/pattern.h"

// The most threads that a case uses.
#define MANY_THREADS 8

typedef struct bench_case bench_case;

// One timed sample of one row.
typedef struct {
    const bench_case *what;
    size_t size;
    uint32_t threads;
    int device;
    bool quick;
    uint64_t seed; // Differs from sample to sample, and is the same on both sides.
} trial;

typedef struct {
    double seconds; // For one operation.
    uint64_t bytes; // That it moves, or 0.
} sample;

typedef rh_status sample_fn(const trial *run, sample *out);

struct bench_case {
    sample_fn *measure;
    memory_kind from;
    memory_kind to;
    const char *label; // Follows the kinds, if there are any.
    double target;
    bool threaded;
    bool pin_at_once; // Runs under HSA_USE_SVM=0, in a process of its own.
};

typedef enum {
    PROCESS_SHARED,
    PROCESS_PER_ROW, // And no sample is thrown away as a warm-up.
    PROCESS_PER_SAMPLE,
} isolation;

typedef struct {
    const char *name;
    const char *summary;
    const char *sizes; // As --sizes takes them; NULL where size has no meaning.
    const char *quick_sizes;
    const bench_case *cases; // Ends in a case with nothing to measure.
    double (*target)(const bench_case *what, size_t size); // Where that depends on the size.
    const char *mean;
    isolation isolation;
    bool under_pressure; // Its speed is promised with few or busy cores too.
    bool only_when_named;
} workload;

// Ends in a workload with no name.
extern const workload workloads[];

sample_fn copy_queued, copy_blocking, copy_lone, copy_and_wait, copy_scattered, copy_both_ways,
    copy_2d, copy_3d, copy_batch, copy_through_array, prefetch_and_back, fill_1d, fill_2d;
sample_fn copy_per_thread, copy_driver_style, copy_as_peer, copy_through_symbol, copy_3d_batch,
    fill_3d, fill_words;
sample_fn copy_first, download_untouched, register_unused, register_and_download,
    register_and_upload;
sample_fn allocate_device, allocate_pitched, allocate_managed, allocate_ordered, allocate_pinned,
    allocate_hsa, allocate_pinned_first, virtual_memory_cycle, look_up_pointers;
sample_fn allocate_3d, allocate_from_pool, allocate_array;
sample_fn launch_queued, launch_and_wait, event_wait, events_around_kernel, start_up;
