// Tells a kernel on NVIDIA what kind of launch it is part of, in a parameter after its own.
#pragma once

#include "lower/program.h"

// Comes after optimisation, which leaves nearly every question in the kernel itself. True if
// there are such kernels: each has been replaced with a new function.
bool grid_param_add(const program *self);
