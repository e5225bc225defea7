// The findings of a checked program, as the JSON that is saved and as text.
#pragma once

#include <stdio.h>

#include "check/lines.h"

// A new array with each mistake once, in the order of the program's calls.
json_t *findings_collect(const rh_check_log *log, line_table *lines);
void findings_print(const json_t *findings, FILE *file);
