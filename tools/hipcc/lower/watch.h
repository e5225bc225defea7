// Instruments a sanitized program's kernels. AddressSanitizer alone cannot tell a kernel from host
// code, so the accesses that may reach the program's memory are first offered to the checker.
#pragma once

#include "lower/target.h"

// The functions that the runner calls. LLVM adds a number to all but the first.
#define THREAD_ENTRY_NAME "run_thread"

// Comes before the libraries are linked, in a process that lowers nothing else.
void watch_prepare(LLVMModuleRef module);
// Comes after the optimiser, whose work it would hinder.
void watch_accesses(LLVMTargetMachineRef machine, LLVMModuleRef module);
