// Replaces the addresses of chosen variables, which are constants, with addresses that code
// computes.
#pragma once

#include "lower/ir.h"

typedef struct {
    map chosen; // The variables.
    // Builds a chosen variable's address, in any address space.
    LLVMValueRef (*build)(const void *context, LLVMValueRef variable);
    const void *context;
} address_plan;

// Whether a value is a constant that holds a chosen variable's address.
bool addresses_are_in(const address_plan *plan, LLVMValueRef value);
// Builds such a constant's value where the builder stands.
LLVMValueRef addresses_build(const address_plan *plan, LLVMValueRef constant);
// Does that for a whole function, at its entry; and for each function.
void addresses_replace_in(const address_plan *plan, LLVMValueRef function);
void addresses_replace(const address_plan *plan, LLVMModuleRef module);
