// The results file. Every release reads the files of all earlier ones.
#pragma once

#include <stdio.h>

#include "results/results.h"

void results_write_json(const results *all, FILE *file);

// Both add the runs that they read to `all`. `name` is for messages.
rh_status results_read_json(FILE *file, const char *name, results *all);
rh_status results_load(const char *path, results *all);
