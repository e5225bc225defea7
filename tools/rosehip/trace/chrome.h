// A log in Chrome's trace format, which Perfetto opens.
#pragma once

#include <stdio.h>

#include "trace/log.h"

// Times in the file count from `origin`.
void chrome_write(const rh_trace_log *log, uint64_t origin, FILE *file);
