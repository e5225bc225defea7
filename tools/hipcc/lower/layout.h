// Gives shared and device variables their places on the CPU.
#pragma once

#include "lower/program.h"

// Room that AddressSanitizer watches after each variable.
#define LAYOUT_GAP_BYTES 64

void layout_variables(program *self);
// Where a variable goes in tightly packed memory. Moves the end past it.
uint64_t layout_append(const program *self, LLVMValueRef global, uint64_t *end);
