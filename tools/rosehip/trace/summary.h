// What a traced program spent its time on.
#pragma once

#include <stdio.h>

#include "trace/log.h"

// The calls and the work that took longest.
void summary_print_totals(const rh_trace_log *log, FILE *out);
void summary_print_habits(const rh_trace_log *log, FILE *out);
