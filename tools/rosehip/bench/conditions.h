// The conditions that a run is measured under. The sides inherit them when they start.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

#define ANY_NODE (-1)

typedef struct {
    int numa_node;
    uint32_t cores; // 0 for all.
    bool busy;
} conditions;

rh_status conditions_apply(conditions wanted);
// Stops the threads that keep cores busy, and undoes the binding.
void conditions_lift(void);
