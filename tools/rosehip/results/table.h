// Results as text for a terminal.
#pragma once

#include "results/results.h"

void table_print_heading(const result_run *run);
// Prints the rows that share a workload with the row `first`.
void table_print_workload(const result_run *run, size_t first);
void table_print_summary(const result_run *run);

// A row's target as "4x", "level" or nothing.
short_text format_target(double target);
