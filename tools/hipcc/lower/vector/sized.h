// Gives a short kernel with barriers one more form, for the size of block that it likely has.
//
// With the size known, the loops around barriers unroll, so do those over groups, and what passes
// through shared memory mostly stays in registers.
#pragma once

#include "lower/program.h"

// In threads. 0 if no such form is worth a try.
unsigned sized_guess(const kernel *entry);
// Makes a flat function one for blocks of one row of so many threads, which all pass the kernel's
// tests of bounds. Returns a function of a block and its parameters that tells whether they do.
LLVMValueRef sized_assume(LLVMValueRef flat, unsigned threads);
// Whether it has come out as short, straight code that all threads go through together.
bool sized_pays(LLVMValueRef flat, unsigned threads);
