// Medians, spreads, ratios and their means.
#include "results/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEVEL_TOLERANCE 0.97

static int compare_seconds(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

void outcome_sort(outcome *side) {
    qsort(side->seconds, side->sample_count, sizeof side->seconds[0], compare_seconds);
}

static double quantile(const outcome *side, double fraction) {
    if (side->state != OUTCOME_MEASURED)
        return 0;
    const double place = fraction * (side->sample_count - 1);
    const double below = side->seconds[(size_t)floor(place)];
    return below + (side->seconds[(size_t)ceil(place)] - below) * (place - floor(place));
}

static double divide(double numerator, double denominator) {
    return denominator > 0 ? numerator / denominator : 0;
}

double outcome_median(const outcome *side) {
    return quantile(side, 0.5);
}

double outcome_spread(const outcome *side) {
    return divide(quantile(side, 0.75) - quantile(side, 0.25), outcome_median(side));
}

double row_figure(const result_row *row, const outcome *side) {
    const double median = outcome_median(side);
    return row->bytes > 0 ? divide((double)row->bytes * 1e-9, median) : median * 1e6;
}

const char *row_unit(const result_row *row) {
    return row->bytes > 0 ? "GB/s" : "us";
}

double row_ratio(const result_row *row) {
    return divide(outcome_median(&row->sides[SIDE_BASELINE]),
                  outcome_median(&row->sides[SIDE_ROSEHIP]));
}

bool mean_misses_target(double ratio, double target) {
    return ratio > 0 && ratio < (target == TARGET_LEVEL ? LEVEL_TOLERANCE : target);
}

bool row_misses_target(const result_row *row) {
    if (row->target == TARGET_LEVEL &&
        outcome_median(&row->sides[SIDE_ROSEHIP]) <= quantile(&row->sides[SIDE_BASELINE], 1))
        return false;
    return mean_misses_target(row_ratio(row), row->target);
}

bool outcome_is_slower(const outcome *slow, const outcome *fast, double threshold) {
    if (slow->state != OUTCOME_MEASURED || fast->state != OUTCOME_MEASURED)
        return false;
    // A few samples understate the noise, so the gap must be twice both spreads together.
    const double noise = 2 * (outcome_spread(slow) + outcome_spread(fast));
    return outcome_median(slow) > outcome_median(fast) * (1 + threshold) &&
           (outcome_median(slow) > outcome_median(fast) * (1 + noise) ||
            quantile(slow, 0) > quantile(fast, 1) * (1 + threshold));
}

mean_ratio run_mean_ratio(const result_run *run, const char *mean) {
    mean_ratio out = {0};
    double logarithms = 0;
    for (size_t i = 0; i < run->row_count; i++) {
        if (strcmp(run->rows[i].mean, mean) != 0)
            continue;
        out.planned++;
        const double ratio = row_ratio(&run->rows[i]);
        if (ratio > 0) {
            out.measured++;
            logarithms += log(ratio);
        }
    }
    out.ratio = out.measured > 0 ? exp(logarithms / (double)out.measured) : 0;
    return out;
}
