// A file that a command writes. An older file of that name lasts until the new one is whole.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/status.h"

typedef struct {
    FILE *file;
    char path[PATH_MAX];
    // Empty when the path is a pipe or a device, which is written in place.
    char draft[PATH_MAX + 32];
} output;

// Fails if output_open would. Call it before long work whose result could not be kept.
rh_status output_check(const char *path);

bool output_same_file(const char *a, const char *b);

rh_status output_open(const char *path, output *out);
// Each of these closes the file.
rh_status output_commit(output *out);
void output_abandon(output *out);
