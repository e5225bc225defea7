// Lowers a program for each target, side by side. Each gets a process, and so a module, of its own.
#include "lower/lower.h"

#include "lower/check.h"
#include "lower/image.h"
#include "lower/ptx.h"
#include "lower/target.h"
#include "lower/threads.h"
#include "lower/vector/vector.h"
#include "support/process.h"

#include <llvm-c/BitReader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void write_ptx_object(const program *self, const char *path) {
    LLVMModuleRef module = target_new_data_module();
    image_define_ptx(self, module, ptx_lower(self));
    target_write_data(module, path);
}

// LLVM 19's code generator has been seen to loop for ever on rare vector code. These allow about
// ten times the processor time that it needs otherwise.
#define VECTOR_SECONDS 10
#define VECTOR_INSTRUCTIONS_A_SECOND 100

static _Noreturn void write_vector_objects(const program *self, void *const *paths) {
    static const char *const affected[] = {
        [FORM_AVX2] = "with AVX2", [FORM_AVX512] = "with AVX-512", [FORM_RAGGED] = "in odd blocks"};
    const vector_source *sources = vector_prepare(self);
    const rlim_t seconds =
        VECTOR_SECONDS + ir_module_instructions(self->module).count / VECTOR_INSTRUCTIONS_A_SECOND;
    pid_t children[VECTOR_FORMS];
    for (vector_form form = 0; form < VECTOR_FORMS; form++) {
        if ((children[form] = process_fork()) == 0) {
            setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
            vector_write_object(self, sources, form, paths[form]);
            _exit(EXIT_SUCCESS);
        }
    }
    // The other route runs every kernel, so a failure here costs only speed.
    for (vector_form form = 0; form < VECTOR_FORMS; form++) {
        if (!process_survived(children[form])) {
            fprintf(stderr,
                    "hipcc: warning: LLVM failed on this file's vector code, so its kernels will "
                    "run more slowly on the CPU %s\n",
                    affected[form]);
            vector_write_nothing(self, form, paths[form]);
        }
    }
    _exit(EXIT_SUCCESS);
}

// Reads no function's body.
static LLVMModuleRef skim(bytes bitcode) {
    LLVMModuleRef module;
    target_start();
    if (LLVMGetBitcodeModule2(
            LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "", false), &module))
        fail("clang's device code is damaged");
    return module;
}

const char *lower_unit_id(bytes bitcode) {
    static const char prefix[] = "__hip_cuid_";
    LLVMModuleRef module = skim(bitcode);
    EACH_VARIABLE (global, module)
        if (text_starts(ir_name(global), prefix))
            return ir_name(global) + strlen(prefix);
    fail("clang gave the device code no id");
}

static void note_symbol(LLVMValueRef global, lower_symbols *symbols) {
    const LLVMLinkage linkage = LLVMGetLinkage(global);
    if (LLVMIsDeclaration(global)) {
        if (*ir_name(global) != '\0' && !check_is_supplied(global))
            list_add(&symbols->needed, ir_name(global));
    } else if (linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage ||
               linkage == LLVMWeakODRLinkage) {
        list_add(&symbols->defined, ir_name(global));
    }
}

lower_symbols lower_unit_symbols(bytes bitcode) {
    LLVMModuleRef module = skim(bitcode);
    program_reunite_statics(module);
    lower_symbols symbols = {0};
    EACH_FUNCTION (function, module)
        note_symbol(function, &symbols);
    EACH_VARIABLE (global, module)
        note_symbol(global, &symbols);
    // A constructor is often an alias.
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias != NULL;
         alias = LLVMGetNextGlobalAlias(alias))
        note_symbol(alias, &symbols);
    return symbols;
}

list lower_to_objects(const list *units, const lower_options *options) {
    const program self = program_load(units, options);
    // Debuggers and sanitizers follow one thread at a time.
    const bool has_vectors = self.kernels.count > 0 && options->optimise_cpu &&
                             !options->address_sanitizer && !options->undefined_sanitizer;
    list paths = {0};
    pid_t vectors = 0;
    if (has_vectors) {
        for (vector_form form = 0; form < VECTOR_FORMS; form++)
            list_add(&paths, scratch_path("vectors.o"));
        if ((vectors = process_fork()) == 0)
            write_vector_objects(&self, paths.items);
    }
    const char *ptx_path = scratch_path("ptx.o");
    const char *threads_path = scratch_path("threads.o");
    LIST_ADD(&paths, ptx_path, threads_path);
    const pid_t ptx = process_fork();
    if (ptx == 0) {
        write_ptx_object(&self, ptx_path);
        _exit(EXIT_SUCCESS);
    }
    const pid_t threads = process_fork();
    if (threads == 0) {
        threads_write_object(&self, has_vectors, threads_path);
        _exit(EXIT_SUCCESS);
    }
    process_require(ptx);
    process_require(threads);
    if (has_vectors)
        process_require(vectors);
    return paths;
}

void lower_to_ptx(const lower_unit *unit, const lower_options *options, const char *path) {
    list units = {0};
    list_add(&units, unit);
    const program self = program_load(&units, options);
    const char *ptx = ptx_lower(&self);
    file_write(path, (bytes){ptx, strlen(ptx)});
}
