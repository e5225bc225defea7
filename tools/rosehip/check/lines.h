// Turns the addresses in findings into functions and source lines, with llvm-symbolizer.
#pragma once

#include <jansson.h>

#include "base/check_log.h"

#define SYMBOLIZER "llvm-symbolizer-19"

typedef struct {
    json_t *binaries; // By path, and then by address: what the symbolizer said.
    bool unresolved;  // It could not be run.
} line_table;

// Every place is added first, so that each binary is read once.
void lines_add(line_table *table, const rh_check_place *place);
void lines_resolve(line_table *table);

// A new array of the frames that the program's author would know, the innermost first.
json_t *lines_of(const line_table *table, const rh_check_place *place);

// A JSON string from a field of the log, which may hold any bytes.
json_t *lines_text(const char *field, size_t size);
