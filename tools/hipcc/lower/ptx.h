// Lowers a program for NVIDIA.
#pragma once

#include "lower/program.h"

// Changes the program's module.
const char *ptx_lower(const program *self);
