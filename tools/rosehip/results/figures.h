// The statistics of results. A figure that cannot be had, as of a failed row, is 0.
#pragma once

#include "results/results.h"

void outcome_sort(outcome *side);
double outcome_median(const outcome *side);
// The distance between the quartiles, as a fraction of the median.
double outcome_spread(const outcome *side);

// The median in the row's own unit: GB/s for a row that moves bytes, else microseconds.
double row_figure(const result_row *row, const outcome *side);
const char *row_unit(const result_row *row);
// How many times faster rosehip is than the baseline.
double row_ratio(const result_row *row);
// A level row meets its target at 0.97x, or inside the baseline's own range.
bool row_misses_target(const result_row *row);
bool mean_misses_target(double ratio, double target);

// Whether `slow` takes more than `threshold` (a fraction) longer than `fast`, beyond the noise.
bool outcome_is_slower(const outcome *slow, const outcome *fast, double threshold);

typedef struct {
    double ratio;
    size_t measured; // The rows in it.
    size_t planned;
} mean_ratio;

// The geometric mean of the ratios of the rows that count towards `mean`.
mean_ratio run_mean_ratio(const result_run *run, const char *mean);
