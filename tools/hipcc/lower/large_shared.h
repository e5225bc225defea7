// NVIDIA refuses a whole module if one kernel declares more than 48 KiB of shared memory, which AMD
// allows. Such a kernel's variables move to the start of its dynamic shared memory.
#pragma once

#include "lower/program.h"

void large_shared_move(const program *self);
