// What a command line asks of hipcc.
#pragma once

#include "lower/lower.h"

// From the most work to the least; the least that is named wins, as in clang.
typedef enum { STAGE_LINK, STAGE_OBJECT, STAGE_ASSEMBLY, STAGE_SYNTAX, STAGE_PREPROCESS } stage;

typedef struct {
    const char *path;
    const char *language; // As -x takes it.
    size_t link_position; // Of its object among the link's arguments.
} source;

typedef struct {
    stage stage;
    const char *output; // NULL for the default.
    list sources;
    list host_flags;
    list device_flags;
    list link_arguments; // Flags and inputs, in their order.
    bool has_inputs;
    bool relocatable; // -fgpu-rdc
    bool device_only;
    bool debug;
    bool version;
    bool help;
    lower_options lowering;
} options;

// `as_clang` says that .cpp files are plain C++, and that host code is not optimised unasked.
options options_parse(const list *words, bool as_clang);
