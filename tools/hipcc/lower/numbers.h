// Arithmetic that C++ leaves undefined, and on which programs for GPUs have come to rely.
#pragma once

#include "lower/ir.h"

// Makes an instruction do on the CPU what it does on a GPU, if it is a division or a conversion.
void numbers_define(LLVMValueRef instruction);
