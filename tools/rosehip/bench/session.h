// One run of `bench`: every planned row on one device, under one set of conditions.
#pragma once

#include "bench/options.h"

// Counts the devices, in a process of its own.
rh_status session_count_devices(const bench_options *options, int *count);

// Adds a run to `all`, once both sides have started. With `live`, it prints the run as it goes.
rh_status session_run(const bench_options *options, int device, int numa_node, bool live,
                      results *all);
