// Runs another program on a text, and gathers what it prints.
#pragma once

#include <stddef.h>

#include "base/status.h"

typedef struct {
    int status;              // As waitpid gives it.
    char *output, *messages; // Its standard output and standard error.
} filter_result;

// Fails only if the program cannot be run. After a success, the caller finishes the result.
rh_status filter_run(char *const arguments[], const char *input, size_t size,
                     filter_result *result);
void filter_finish(filter_result *result);
