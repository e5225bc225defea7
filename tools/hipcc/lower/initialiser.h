// Builds the function that gives a CPU device's variables their initial values.
#pragma once

#include "lower/program.h"

// Call once no code names the variables any longer: they become the source of the copies.
LLVMValueRef initialiser_build(const program *self);
