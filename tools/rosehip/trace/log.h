// Reads what a traced program left in its log. The program could have written anything there, so
// nothing in it is trusted.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/trace_log.h"

typedef struct {
    char text[512];
} entry_name;

size_t log_count(const rh_trace_log *log);
// Gives RH_TRACE_UNWRITTEN for a record that is incomplete, or makes no sense.
rh_trace_type log_read(const rh_trace_log *log, size_t index, rh_trace_entry *entry);

const char *log_memory_name(uint8_t memory);
// A call's name, a kernel's in C++'s own spelling, "copy pinned>device" or "fill device".
entry_name log_name(const rh_trace_log *log, rh_trace_type type, const rh_trace_entry *entry);
