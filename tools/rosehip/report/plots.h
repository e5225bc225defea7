// The plots of a run, as scripts for gnuplot.
#pragma once

#include <stdio.h>

#include "results/results.h"

typedef struct {
    const char *name;
    const char *caption;
    // Writes nothing, and gives false, when the run has no rows for this plot.
    bool (*write_script)(const result_run *run, FILE *script);
} plot;

#define PLOT_COUNT 4
extern const plot plots[PLOT_COUNT];
