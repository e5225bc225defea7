// Many runs side by side: the devices of a host, or the ranks of a job.
#pragma once

#include "results/results.h"

// Names each run that has a failed row, with the first one's reason.
void fleet_print_failures(const results *all);
// Names each run that is clearly slower than the typical one in some row.
void fleet_print_outliers(const results *all);
