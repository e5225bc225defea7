// Benchmark results in memory: what `bench` fills, files hold, and `report` and `compare` read.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/device.h"
#include "common/text.h"
#include "common/values.h"

#define MAX_SAMPLES 99

typedef enum { SIDE_ROSEHIP, SIDE_BASELINE, SIDE_COUNT } side_index;

// Files store sides under these names.
extern const char *const side_names[SIDE_COUNT];

// From best to worst, after the first.
typedef enum { OUTCOME_ABSENT, OUTCOME_MEASURED, OUTCOME_SKIPPED, OUTCOME_FAILED } outcome_state;

// What one side did with one row.
typedef struct {
    outcome_state state;
    uint32_t sample_count;
    double seconds[MAX_SAMPLES]; // For one operation, in rising order.
    char reason[400];            // Why it was skipped, or how it failed.
} outcome;

// The geometric mean that a row counts towards.
#define MEAN_MATRIX "matrix"
#define MEAN_LEVEL "level"
#define TARGET_MATRIX 3.0
#define TARGET_LEVEL 1.0

typedef struct {
    char workload[32];
    char label[64];
    char mean[16];
    uint64_t size;  // What --sizes chooses: the bytes of a copy, of a row, or of the largest block.
    uint64_t bytes; // Moved by one operation, counted once; 0 where only its time matters.
    double target;  // The least ratio to CUDA that rosehip aims at, or 0.
    outcome sides[SIDE_COUNT];
} result_row;

// Files store facts by name, so a release may add one, and must never rename one.
#define RUN_FACTS(X)                      \
    X(DATE, "date")                       \
    X(HOST, "host")                       \
    X(SYSTEM, "system")                   \
    X(CPU, "cpu")                         \
    X(CPUS, "cpus")                       \
    X(HUGE_PAGES, "huge_pages")           \
    X(DEVICE, "device")                   \
    X(DEVICE_NAME, "device_name")         \
    X(UUID, "uuid")                       \
    X(PCI, "pci")                         \
    X(ROSEHIP, "rosehip")                 \
    X(RUNTIME, "runtime")                 \
    X(BASELINE, "baseline")               \
    X(BASELINE_DEVICE, "baseline_device") \
    X(CONDITIONS, "conditions")

#define AS_FACT(name, key) FACT_##name,
typedef enum { RUN_FACTS(AS_FACT) FACT_COUNT } fact;
#undef AS_FACT

extern const char *const fact_keys[FACT_COUNT];

#define FACT_BYTES 320

// One device of one host, under one set of conditions.
typedef struct {
    char facts[FACT_COUNT][FACT_BYTES]; // Empty where unknown.
    bool interrupted;
    bool has_targets; // They hold against CUDA, with the fast paths on.
    result_row *rows; // The rows of a workload are next to each other.
    size_t row_count;
} result_run;

typedef struct {
    result_run *runs;
    size_t run_count;
} results;

// An empty list is NULL, to which not even 0 may be added.
#define FOR_EACH(type, item, items, count) \
    for (const type *(item) = (items); (item) != NULL && (item) != (items) + (count); (item)++)
#define FOR_EACH_RUN(run, all) FOR_EACH(result_run, run, (all)->runs, (all)->run_count)
#define FOR_EACH_ROW(row, run) FOR_EACH(result_row, row, (run)->rows, (run)->row_count)

// Both give a zeroed item, which moves when the next is added.
result_run *results_add_run(results *all);
result_row *run_add_row(result_run *run);
// Adds a row for a failure that belongs to no measurement.
void run_add_failure(result_run *run, side_index side, const char *workload, const char *label,
                     const char *reason);
void results_finish(results *all);

#define FACT_SET(run, name, ...) text_set((run)->facts[FACT_##name], FACT_BYTES, __VA_ARGS__)

// Records this host, and the device.
void run_set_device(result_run *run, int ordinal, const device_identity *device);

// Whether two rows differ in nothing that names them but their size.
bool row_same_case(const result_row *a, const result_row *b);
// The row of `run` that measures what `like` measures, or NULL. The search starts at `hint`.
const result_row *run_find_row(const result_run *run, const result_row *like, size_t hint);
// Where the rows end that share a workload with the row `first`.
size_t run_workload_end(const result_run *run, size_t first);
bool run_has_baseline(const result_run *run);
// The first side that failed, or NULL.
const outcome *row_failure(const result_row *row);
bool results_have_failure(const results *all);

typedef struct {
    char text[4 * FACT_BYTES];
} long_text;

// The host and, if there is one, the device with its UUID and PCI address.
long_text run_name(const result_run *run);
// The same with the conditions, which tell the runs of one device apart.
long_text run_title(const result_run *run);
// "WORKLOAD LABEL SIZE"
long_text row_name(const result_row *row);
