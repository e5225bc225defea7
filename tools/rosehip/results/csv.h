// Results as one flat table, for spreadsheets and data frames.
#pragma once

#include <stdio.h>

#include "results/results.h"

void results_write_csv(const results *all, FILE *file);
