// The commands that run clang and its linker.
#include "driver/clang.h"

#include "driver/response.h"
#include "support/files.h"
#include "support/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLANG_BUILTINS HIPCC_CLANG_HEADERS "/../lib/linux/libclang_rt.builtins-x86_64.a"

#define FNV_BASIS UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (size_t i = 0; i <= strlen(text); i++)
        hash = (hash ^ (unsigned char)text[i]) * FNV_PRIME;
    return hash;
}

// Tells a translation unit from all others in a program, and is the same in every build of it.
static const char *unit_flag(const options *chosen, const source *file) {
    const char *absolute = realpath(file->path, NULL);
    uint64_t hash = hash_text(FNV_BASIS + file->link_position, absolute ? absolute : file->path);
    hash = hash_text(hash, chosen->output != NULL ? chosen->output : "");
    EACH (const char *, flag, &chosen->host_flags)
        hash = hash_text(hash, flag);
    return text_format("-cuid=%016" PRIx64, hash);
}

static void add_for_front_end(list *command, const char *flag, const char *value) {
    LIST_ADD(command, "-Xclang", flag, value == NULL ? NULL : "-Xclang", value);
}

list clang_alone(void) {
    list command = {0};
    LIST_ADD(&command, HIPCC_LLVM_TOOLS "/clang++");
    return command;
}

static list start_compile(void) {
    list command = clang_alone();
    // The tree comes first, so that an installed ROCm's headers are never mixed in.
    LIST_ADD(&command, "-Qunused-arguments", "-D__HIP_PLATFORM_AMD__=1", "-isystem",
             tree_path("include"));
    return command;
}

static list start_hip_pass(const options *chosen, const source *file) {
    list command = start_compile();
    const unsigned lanes = chosen->lowering.warp_size;
    LIST_ADD(&command, "-nogpuinc", "-nogpulib", "-isystem", HIPCC_CLANG_HEADERS "/cuda_wrappers",
             "-include", tree_path("include/hip/detail/prelude.h"), "-U__CUDA_ARCH__",
             "-U__NVPTX__", "-U__PTX__", text_format("-D__AMDGCN_WAVEFRONT_SIZE__=%u", lanes),
             text_format("-D__AMDGCN_WAVEFRONT_SIZE=%u", lanes), unit_flag(chosen, file));
    add_for_front_end(&command, unit_flag(chosen, file), NULL);
    if (chosen->relocatable)
        list_add(&command, "-fgpu-rdc");
    return command;
}

list clang_for_host(const options *chosen, const source *file) {
    const bool is_hip = text_equals(file->language, "hip");
    list command = is_hip ? start_hip_pass(chosen, file) : start_compile();
    if (is_hip) {
        list_add(&command, "--offload-host-only");
        add_for_front_end(&command, "-aux-triple", LOWER_PTX_TRIPLE);
    }
    // One command may name C and C++ files, and clang refuses a C++ standard for the former.
    const bool is_c = text_equals(file->language, "c");
    EACH (const char *, flag, &chosen->host_flags)
        if (!is_c || !text_among(flag, "-std=c++* -std=gnu++* --std=c++* --std=gnu++*"))
            list_add(&command, flag);
    // `rosehip check` goes on after a finding, and must see the store of a `+=` too. A tail
    // call would hide the line of a call that it names.
    if (chosen->lowering.address_sanitizer)
        LIST_ADD(&command, "-fsanitize-recover=address", "-mllvm", "-asan-opt-same-temp=0",
                 "-fno-optimize-sibling-calls");
    LIST_ADD(&command, "-x", file->language, file->path);
    return command;
}

// Clang's driver does not pair HIP with NVPTX, but its front end does: ask the driver for SPIR-V,
// which needs no ROCm, and give the front end another target.
list clang_for_device(const options *chosen, const source *file) {
    list command = start_hip_pass(chosen, file);
    LIST_ADD(&command, "--offload-device-only", "--offload=spirv64", "--no-gpu-bundle-output");
    add_for_front_end(&command, "-triple", LOWER_PTX_TRIPLE);
    add_for_front_end(&command, "-target-cpu", LOWER_PTX_PROCESSOR);
    add_for_front_end(&command, "-target-feature", LOWER_PTX_FEATURE);
    add_for_front_end(&command, "-mlong-double-128", NULL); // The host's size and alignment.
    add_for_front_end(&command, "-disable-llvm-passes", "-disable-O0-optnone");
    // Even without -g, errors in the lowering need lines.
    add_for_front_end(&command, "-dwarf-version=5",
                      chosen->debug ? "-debug-info-kind=constructor"
                                    : "-debug-info-kind=line-tables-only");
    list_extend(&command, &chosen->device_flags);
    // The host pass reads device functions too, and has given their warnings.
    LIST_ADD(&command, "-w", "-x", "hip", file->path);
    return command;
}

// The linker wraps only the symbols that something asks for.
static void add_wrap(list *command, const char *function) {
    list_add(command, text_format("-Wl,--wrap=%s,--undefined=%s", function, function));
}

// Puts builtins/host.c in front of these functions.
static void add_host_hooks(list *command) {
    static const char *const functions[] = {"__asan_memcpy", "__asan_memmove", "__asan_memset",
                                            "__asan_on_error", "munmap"};
    static const char *const sizes[] = {"1", "2", "4", "8", "16", "_n"};
    list_add(command, tree_path("lib/rosehip/host-hooks.o"));
    for (size_t i = 0; i < RH_COUNT(functions); i++)
        add_wrap(command, functions[i]);
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        add_wrap(command, text_format("__asan_report_load%s_noabort", sizes[i]));
        add_wrap(command, text_format("__asan_report_store%s_noabort", sizes[i]));
    }
}

list clang_for_link(const options *chosen) {
    list command = clang_alone();
    LIST_ADD(&command, "-Qunused-arguments", "-fuse-ld=lld", "-L", tree_path("lib"));
    list_extend(&command, &chosen->link_arguments);
    EACH (const char *, argument, &chosen->link_arguments)
        if (text_equals(argument, "-r"))
            return command;
    if (chosen->lowering.address_sanitizer)
        add_host_hooks(&command);
    // libgcc converts halves five times more slowly, and before GCC 13 cannot round to __bf16.
    // Clang's library is an optional package.
    if (access(CLANG_BUILTINS, R_OK) == 0)
        list_add(&command, CLANG_BUILTINS);
    // The second place is for a machine that has only the runtime's package.
    LIST_ADD(&command, "-Xlinker", "-rpath", "-Xlinker",
             text_format("%s:/opt/rosehip/lib", tree_path("lib")), "-lamdhip64");
    return command;
}

void clang_run(const list *command) {
    const list runnable = response_shorten(command);
    process_run(&runnable);
}

void clang_join_objects(const list *objects, const char *output) {
    list command = {0};
    LIST_ADD(&command, HIPCC_LLVM_TOOLS "/ld.lld", "-r", "--threads=1", "-o", output);
    list_extend(&command, objects);
    clang_run(&command);
}
