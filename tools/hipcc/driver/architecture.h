// What the names given to --offload-arch mean for a build.
#pragma once

#include "kernel/architecture.h"
#include "support/basics.h"

typedef struct {
    bool is_wide;              // Every name has 64 lanes.
    rh_architecture processor; // The one that every name stands for, if there is one.
    list macros;               // Flags for the device pass.
} architecture_choice;

architecture_choice architecture_choose(const list *names);
