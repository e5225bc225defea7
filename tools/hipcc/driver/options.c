// Sorts a command line's words among the host pass, the device pass and the link.
#include "driver/options.h"

#include "driver/architecture.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

// Flags whose value is the next word.
static const char with_value[] =
    "-o -x -I -D -U -L -l -u -z -e -T -B -MF -MT -MQ -MJ -include -imacros -isystem -iquote "
    "-idirafter -iprefix -iwithprefix -isysroot -include-pch --sysroot --param -target -mllvm "
    "-Xclang -Xlinker -Xassembler -Xpreprocessor -Xarch_host -Xarch_device -Xoffload-linker* "
    "-rpath --offload-arch --amdgpu-target --rocm-path --hip-path --config -dumpdir";

// These tune AMD's code generator or find ROCm's files, and change no program's meaning.
static const char ignored[] =
    "--rocm-path* --hip-path* --rocm-device-lib-path=* --hip-device-lib* --hip-version=* "
    "--hip-link -no-hip-rt -nogpuinc -nogpulib --no-offload-arch=* --offload-compress "
    "--no-offload-compress --offload-new-driver --no-offload-new-driver -Xoffload-linker* "
    "-munsafe-fp-atomics -mno-unsafe-fp-atomics -mcumode -mno-cumode -mxnack -mno-xnack -msramecc "
    "-mno-sramecc -mtgsplit -mno-tgsplit -mamdgpu-* -mno-amdgpu-* -mcode-object-version=* "
    "-fgpu-flush-denormals-to-zero -fno-gpu-flush-denormals-to-zero "
    "-fcuda-flush-denormals-to-zero -fhip-fp32-correctly-rounded-divide-sqrt "
    "-fno-hip-fp32-correctly-rounded-divide-sqrt --gpu-max-threads-per-block=* -fgpu-sanitize "
    "-fno-gpu-sanitize -fgpu-inline-threshold=* -parallel-jobs=* --cuda-host-only "
    "--offload-host-only -foffload-lto* -fno-offload-lto "
    // Link-time optimisation needs bitcode objects, and these have to be ordinary ones.
    "-flto -flto=*";

static const char link_only[] =
    "-l* -L* -Wl,* -Xlinker -u -z -e -T* -rpath -shared -shared-* -static -static-* -rdynamic -pie "
    "-no-pie -s -r -nostdlib* -nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=* --rtlib=* "
    "-rtlib=* --unwindlib=* -unwindlib=*";

static const char host_only[] =
    "-M* -Wp,-M* -Wa,* -Xassembler -m* -g* -pg -p -v -H --coverage -fprofile* -fcoverage* "
    "-ftest-coverage -fsanitize* -fno-sanitize* -fopenmp* -fstack-* -fcf-protection* -fPI* -fpi* "
    "-finstrument-functions* -fxray* -fvisibility* -ftime-* -save-temps* --save-temps* -Rpass* "
    "-fveclib=* -ftls-model=* -fsplit-stack -emit-llvm";

// The checks of -fsanitize=undefined that mean something in a kernel, and that a program survives.
static const char kernel_checks[] =
    "alignment array-bounds bool builtin enum float-cast-overflow integer-divide-by-zero "
    "nonnull-attribute null pointer-overflow shift-base shift-exponent signed-integer-overflow";

typedef struct {
    options result;
    bool as_clang;
    const char *language; // From -x, or NULL.
    const char *level;    // The last -O flag that reaches device code.
    bool host_has_level;
    list architectures;
    bool forces_64_lanes;
    list checked;   // For each of kernel_checks that is on, its name.
    list recovered; // Likewise.
} parser;

static const char *language_of(const parser *self, const char *path) {
    const char *dot = strrchr(path, '.');
    if (self->language != NULL || dot == NULL)
        return self->language;
    if (text_among(dot, ".hip .cu"))
        return "hip";
    if (text_among(dot, ".cpp .cc .cxx .c++ .C"))
        return self->as_clang ? "c++" : "hip";
    if (text_equals(dot, ".c"))
        return "c";
    if (text_equals(dot, ".s"))
        return "assembler";
    return text_equals(dot, ".S") ? "assembler-with-cpp" : NULL;
}

static void take_input(parser *self, const char *path) {
    options *result = &self->result;
    result->has_inputs = true;
    // Makefiles put -x hip in flags that reach the link too.
    const bool built = text_ends(path, ".o") || text_ends(path, ".a") || text_ends(path, ".so");
    const char *language = built ? NULL : language_of(self, path);
    if (language != NULL) {
        source *file = NEW(source, 1);
        *file = (source){path, language, result->link_arguments.count};
        list_add(&result->sources, file);
    }
    list_add(&result->link_arguments, path);
}

static bool names_check(const list *names, const char *check) {
    EACH (const char *, name, names)
        if (text_among(name, "undefined all") || text_equals(name, check) ||
            (text_equals(name, "shift") && text_starts(check, name)) ||
            (text_equals(name, "bounds") && text_ends(check, name)))
            return true;
    return false;
}

// Takes -f[no-]sanitize[-recover][=NAMES].
static void note_sanitizers(parser *self, const char *flag) {
    const char *equals = strchr(flag, '=');
    const list names = text_split(equals == NULL ? "all" : equals + 1, ",");
    const list checks = text_split(kernel_checks, " ");
    const bool on = !text_starts(flag, "-fno-");
    const bool recovery = strstr(flag, "sanitize-recover") != NULL;
    list *chosen = recovery ? &self->recovered : &self->checked;
    for (size_t i = 0; i < checks.count; i++)
        if (names_check(&names, checks.items[i]))
            chosen->items[i] = on ? checks.items[i] : NULL;
    EACH (const char *, name, &names)
        if (!recovery && text_among(name, "address all"))
            self->result.lowering.address_sanitizer = on;
}

// Flags that go on to clang, but that hipcc has to know of.
static void note_flag(parser *self, const char *flag) {
    options *result = &self->result;
    if (text_starts(flag, "-O"))
        self->host_has_level = true;
    else if (text_among(flag, "-g -g1 -g2 -g3 -ggdb* -gdwarf* -gline-tables-only -g0"))
        result->debug = !text_ends(flag, "0");
    else if (text_among(flag, "-fsanitize=* -fno-sanitize=* -fsanitize-recover* "
                              "-fno-sanitize-recover*"))
        note_sanitizers(self, flag);
    else if (text_among(flag, "-M -MM"))
        result->stage = STAGE_PREPROCESS;
    else if (text_equals(flag, "-v"))
        process_verbose = true;
    else if (text_equals(flag, "-Rpass-missed=hipcc"))
        result->lowering.remarks = true;
    else if (text_equals(flag, "--version"))
        result->version = true;
    else if (text_starts(flag, "-l"))
        result->has_inputs = true;
}

static bool take_stage(options *result, const char *flag) {
    static const char *const flags[] = {[STAGE_OBJECT] = "-c",
                                        [STAGE_ASSEMBLY] = "-S",
                                        [STAGE_SYNTAX] = "-fsyntax-only",
                                        [STAGE_PREPROCESS] = "-E"};
    for (stage each = STAGE_OBJECT; each <= STAGE_PREPROCESS; each++) {
        if (text_equals(flag, flags[each])) {
            result->stage = each > result->stage ? each : result->stage;
            return true;
        }
    }
    return false;
}

// False for a flag that is not hipcc's own.
static bool take_own_flag(parser *self, const char *flag, const char *value) {
    options *result = &self->result;
    if (text_starts(flag, "-o") && !text_starts(flag, "-obj"))
        result->output = value != NULL ? value : flag + strlen("-o");
    else if (text_starts(flag, "-x")) {
        const char *name = value != NULL ? value : flag + strlen("-x");
        self->language = text_among(name, "cu cuda") ? "hip"
                         : text_equals(name, "none") ? NULL
                                                     : name;
    } else if (text_among(flag, "--offload-arch --offload-arch=* --amdgpu-target "
                                "--amdgpu-target=* --cuda-gpu-arch=*")) {
        const list names = text_split(value != NULL ? value : strchr(flag, '=') + 1, ",;");
        list_extend(&self->architectures, &names);
    } else if (text_among(flag, "-mwavefrontsize64 -mno-wavefrontsize64"))
        self->forces_64_lanes = !text_starts(flag, "-mno-");
    else if (text_among(flag, "-mprintf-kind=buffered -mprintf-kind=hostcall"))
        list_add(&result->device_flags,
                 text_ends(flag, "buffered") ? "-D__RH_BUFFERED_PRINTF" : "-U__RH_BUFFERED_PRINTF");
    else if (text_among(flag, "-fgpu-rdc -fno-gpu-rdc"))
        result->relocatable = !text_starts(flag, "-fno-");
    else if (text_among(flag, "--cuda-device-only --offload-device-only"))
        result->device_only = true;
    else if (text_among(flag, "--help -h"))
        result->help = true;
    else if (text_equals(flag, "--genco"))
        fail("--genco makes a code object for hipModuleLoad, which rosehip does not support");
    else
        return take_stage(result, flag);
    return true;
}

static void add_flag(list *flags, const char *flag, const char *value) {
    LIST_ADD(flags, flag, value);
}

static void take_flag(parser *self, const char *flag, const char *value) {
    options *result = &self->result;
    const bool for_host = !text_equals(flag, "-Xarch_device");
    const bool for_device = !text_equals(flag, "-Xarch_host");
    if (value != NULL && (!for_host || !for_device)) {
        flag = value;
        value = NULL;
    }
    const bool for_amd = value != NULL && text_among(value, "-amdgpu-* --amdgpu-*");
    if (for_amd || text_among(flag, ignored) || take_own_flag(self, flag, value))
        return;
    if (for_device && text_starts(flag, "-O"))
        self->level = flag;
    if (for_host) {
        note_flag(self, flag);
        if (!text_among(flag, "-M* -Wp,*"))
            add_flag(&result->link_arguments, flag, value);
    }
    if (text_among(flag, link_only))
        return;
    if (for_host)
        add_flag(&result->host_flags, flag, value);
    if (for_device && !text_among(flag, host_only))
        add_flag(&result->device_flags, flag, value);
}

static void settle_level(parser *self) {
    options *result = &self->result;
    const bool unoptimised = self->level != NULL && text_among(self->level, "-O0 -Og");
    result->lowering.optimise_ptx = !unoptimised;
    // As with ROCm, kernels are optimised unasked. A bare -g, though, is there for the debugger.
    result->lowering.optimise_cpu = !unoptimised && (self->level != NULL || !result->debug);
    if (self->level == NULL)
        list_add(&result->device_flags, "-O3");
    if (!self->host_has_level && !result->debug && !self->as_clang)
        list_add(&result->host_flags, "-O3");
}

// Clang's driver gives no sanitizer to a device, so these go straight to its front end.
static void settle_checks(parser *self) {
    for (size_t i = 0; i < self->checked.count; i++) {
        const char *check = self->checked.items[i];
        if (check == NULL)
            continue;
        self->result.lowering.undefined_sanitizer = true;
        LIST_ADD(&self->result.device_flags, "-Xclang", text_format("-fsanitize=%s", check));
        if (self->recovered.items[i] != NULL)
            LIST_ADD(&self->result.device_flags, "-Xclang",
                     text_format("-fsanitize-recover=%s", check));
    }
}

// The macros come first, so that the command line can take them away with -U.
static void settle_architecture(parser *self) {
    options *result = &self->result;
    const architecture_choice choice = architecture_choose(&self->architectures);
    result->lowering.warp_size = self->forces_64_lanes || choice.is_wide ? 64 : 32;
    result->lowering.architecture = choice.processor;
    list flags = choice.macros;
    list_extend(&flags, &result->device_flags);
    result->device_flags = flags;
}

options options_parse(const list *words, bool as_clang) {
    parser self = {.as_clang = as_clang, .recovered = text_split(kernel_checks, " ")};
    while (self.checked.count < self.recovered.count)
        list_add(&self.checked, NULL);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (*word == '\0')
            continue;
        if (*word != '-' || text_equals(word, "-"))
            take_input(&self, word);
        else if (!text_among(word, with_value))
            take_flag(&self, word, NULL);
        else if (++i < words->count)
            take_flag(&self, word, words->items[i]);
        else
            fail("'%s' needs a value", word);
    }
    settle_level(&self);
    settle_checks(&self);
    settle_architecture(&self);
    self.result.lowering.keep_debug_info = self.result.debug;
    return self.result;
}
