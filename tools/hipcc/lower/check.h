// Refuses device code that cannot run on both targets, in clang's style and with the source line.
#pragma once

#include "lower/ir.h"

void check_module(LLVMModuleRef module);
// Whether hipcc defines this declaration itself.
bool check_is_supplied(LLVMValueRef global);
// `place` is an instruction, a function or a variable.
_Noreturn void check_refuse(LLVMValueRef place, const char *message);
