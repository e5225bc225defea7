// An atomic in PTX is atomic only among one GPU's threads, unless it names a wider scope. Clang 19
// drops that scope for NVPTX, and LLVM has no way to write it.
#pragma once

#include "lower/program.h"

// Before optimising. The PTX names of the kernels with an atomic that may need system scope.
list system_scope_kernels(const program *self);
// Widens every atomic that those kernels can run.
const char *system_scope_widen(const char *ptx, const list *kernels);
