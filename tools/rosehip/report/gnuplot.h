// Turns a plot into SVG.
#pragma once

#include "report/plots.h"

// Gives an <svg> element, which the caller frees, or NULL when the run has no rows for the plot.
rh_status gnuplot_draw(const plot *what, const result_run *run, char **svg);
