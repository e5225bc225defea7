// Lowers a program to CPU code that runs one thread at a time.
#include "lower/threads.h"

#include "lower/cpu.h"
#include "lower/debugger.h"
#include "lower/image.h"
#include "lower/initialiser.h"
#include "lower/library.h"
#include "lower/sites.h"
#include "lower/watch.h"
#include "lower/wrap.h"

static LLVMValueRef build_entry(const program *self, const kernel *entry) {
    LLVMTypeRef parameters[] = {ir_pointer_type(), ir_pointer_type()};
    LLVMValueRef function = LLVMAddFunction(self->module, THREAD_ENTRY_NAME,
                                            LLVMFunctionType(LLVMVoidType(), parameters, 2, false));
    ir_make_internal(function);
    ir_make_internal(entry->function);
    ir_begin(function);
    IR_CALL("__rh_enter", LLVMVoidType(), LLVMGetParam(function, 0));
    cpu_call_kernel(entry, LLVMGetParam(function, 1));
    LLVMBuildRetVoid(builder);
    // Inlined into a function that has none, a kernel would lose its debug information.
    ir_remove_attribute(entry->function, "alwaysinline");
    if (self->options->keep_debug_info)
        ir_add_attribute(entry->function, WHOLE_FUNCTION, "noinline", 0);
    return function;
}

static bool is_shared(LLVMValueRef address) {
    return text_among(ir_callee_name(ir_base_of(address)), "__rh_shared __rh_dynamic_shared");
}

void threads_write_object(const program *self, bool has_vectors, const char *path) {
    const lower_options *options = self->options;
    LLVMModuleRef module = self->module;
    LLVMTargetMachineRef machine = target_x86("x86-64", options->optimise_cpu);
    cpu_prepare(self, machine);
    if (options->address_sanitizer)
        watch_prepare(module);
    if (options->optimise_cpu) // Before inlining makes many copies of each function.
        target_run_passes(machine, module, CPU_FIRST_PASSES);
    wrap_shared_indices(module, is_shared);
    sites_mark(self);
    list entries = {0};
    EACH (const kernel *, each, &self->kernels)
        list_add(&entries, build_entry(self, each));
    image_define(self, &entries, initialiser_build(self), has_vectors);
    cpu_link(self, machine, LIBRARY_CPU_THREADS);
    if (options->keep_debug_info && entries.count > 0)
        debugger_track_indices(LLVMGetNamedFunction(module, "__rh_enter"));
    target_run_passes(machine, module, options->optimise_cpu ? "default<O1>" : "globaldce");
    if (options->address_sanitizer)
        watch_accesses(machine, module);
    target_write_object(machine, module, path);
}
