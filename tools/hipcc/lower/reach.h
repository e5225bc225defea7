// Which functions and variables a kernel can come to use.
#pragma once

#include "lower/ir.h"

// Adds the functions and variables that a constant names.
void reach_add_named(LLVMValueRef constant, map *found);
void reach_add_operands(LLVMValueRef user, map *found);
// What a function's body or a variable's initial value names. Kept from the first call.
const list *reach_direct(LLVMValueRef global);
// Everything, with the function itself first. A call through a pointer may reach any function
// whose address is taken.
list reach_all(LLVMValueRef function);

bool reach_address_is_taken(LLVMValueRef function);

// Marks for inlining each function that comes to run such an instruction. False if there is none.
bool reach_inline_users(LLVMModuleRef module, bool (*matches)(LLVMValueRef instruction));
