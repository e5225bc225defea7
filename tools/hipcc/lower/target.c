// LLVM's optimiser and code generators.
#include "lower/target.h"

#include "lower/lower.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

static void give_up(const char *reason) {
    fail("cannot compile the device code: %s", reason);
}

static void report(LLVMDiagnosticInfoRef diagnostic, void *context) {
    (void)context;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        give_up(LLVMGetDiagInfoDescription(diagnostic));
}

void target_configure(const char *setting) {
    LLVMParseCommandLineOptions(2, (const char *[]){"hipcc", setting}, NULL);
}

void target_start(void) {
    if (builder != NULL)
        return;
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // gdb would trust an index that lacks the host's code.
    target_configure("-accel-tables=Disable");
    // Its fake stacks cost too much for each of 1,024 threads.
    target_configure("-asan-use-after-return=never");
    target_configure("-scalarize-load-store");
    target_configure("-asan-globals=false"); // The image's tables must keep their layout.
    LLVMInstallFatalErrorHandler(give_up);
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report, NULL);
    builder = LLVMCreateBuilder();
}

static LLVMTargetMachineRef create(const char *triple, const char *processor, const char *features,
                                   bool optimise) {
    LLVMTargetRef target;
    char *error = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        give_up(error);
    return LLVMCreateTargetMachine(target, triple, processor, features,
                                   optimise ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                                   LLVMRelocPIC, LLVMCodeModelDefault);
}

LLVMTargetMachineRef target_ptx(bool optimise) {
    // Measured on an H100: these two bring the unrolling of short loops level with nvcc's.
    target_configure("-unroll-partial-threshold=300");
    target_configure("-unroll-runtime-epilog");
    target_configure("-expand-fp-convert-bits=64"); // No library there converts __int128.
    return create(LOWER_PTX_TRIPLE, LOWER_PTX_PROCESSOR, LOWER_PTX_FEATURE, optimise);
}

LLVMTargetMachineRef target_x86(const char *processor, bool optimise) {
    // Without the first, AVX2's masked gather becomes a branch for each lane. And `inc` on memory
    // is slower than `add`, which a histogram shows.
    return create("x86_64-pc-linux-gnu", processor, "+fast-gather,+slow-incdec", optimise);
}

void target_adopt(LLVMTargetMachineRef machine, LLVMModuleRef module) {
    LLVMSetTarget(module, LLVMGetTargetMachineTriple(machine));
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
    EACH_FUNCTION (function, module) {
        ir_remove_attribute(function, "target-cpu");
        ir_remove_attribute(function, "target-features");
        ir_remove_attribute(function, "tune-cpu");
        ir_remove_attribute(function, "min-legal-vector-width");
        ir_remove_attribute(function, "no-builtins"); // It would keep a library from being inlined.
    }
}

void target_run_passes(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes) {
    char *problem = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &problem))
        fail("internal error, please report it: %s", problem);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    // Threads are the only thing worth vectorising, and hipcc does that itself.
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    if (error != NULL)
        give_up(LLVMGetErrorMessage(error));
}

static bytes emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType kind) {
    char *error = NULL;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &error, &buffer))
        give_up(error);
    return (bytes){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

void target_write_object(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *path) {
    file_write(path, emit(machine, module, LLVMObjectFile));
}

const char *target_assemble(LLVMTargetMachineRef machine, LLVMModuleRef module) {
    return emit(machine, module, LLVMAssemblyFile).data;
}

LLVMModuleRef target_new_data_module(void) {
    target_start();
    return LLVMModuleCreateWithName("");
}

void target_write_data(LLVMModuleRef module, const char *path) {
    LLVMTargetMachineRef machine = target_x86("x86-64", false);
    target_adopt(machine, module);
    target_write_object(machine, module, path);
}
