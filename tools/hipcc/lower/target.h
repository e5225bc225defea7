// LLVM's optimiser and code generators.
#pragma once

#include "lower/ir.h"

#include <llvm-c/TargetMachine.h>

// Call before anything else of LLVM's. A second call does nothing.
void target_start(void);
// Gives LLVM an option, which holds for the rest of the process.
void target_configure(const char *setting);

// It also tunes LLVM, so the process can serve no other target afterwards.
LLVMTargetMachineRef target_ptx(bool optimise);
// `processor` is a level such as x86-64-v3.
LLVMTargetMachineRef target_x86(const char *processor, bool optimise);

// Makes the module one for this machine, whichever it was made for.
void target_adopt(LLVMTargetMachineRef machine, LLVMModuleRef module);
// Takes a pipeline as `opt -passes=` does. The machine may be NULL.
void target_run_passes(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes);

void target_write_object(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *path);
const char *target_assemble(LLVMTargetMachineRef machine, LLVMModuleRef module);

// For objects that hold no code.
LLVMModuleRef target_new_data_module(void);
void target_write_data(LLVMModuleRef module, const char *path);
