// What the user asked `bench` for, and the rows that this comes to.
#pragma once

#include "common/values.h"
#include "results/results.h"
#include "workloads/workload.h"

typedef struct {
    const workload *load;
    const bench_case *what;
    uint64_t size;
} planned_row;

typedef struct {
    planned_row *rows;
    size_t row_count;
    bool rows_chosen;   // By --workloads or by kind.
    value_list devices; // Empty for the default.
    bool all_devices;
    value_list numa_nodes;
    const char *baseline;
    const char *json_path;
    const char *csv_path;
    uint32_t samples;
    bool samples_named;
    uint32_t cores; // 0 for all.
    unsigned timeout_seconds;
    bool quick;
    bool direct;
    bool busy;
} bench_options;

// Ends the program on a usage error. The caller frees `rows`.
void bench_options_parse(int argc, char **argv, bench_options *options);

// Fills in what names the row and what it aims at.
void planned_row_describe(const planned_row *plan, result_row *row);
