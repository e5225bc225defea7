// Turns the device pass's bitcode into an image: PTX, and code for the CPU.
#pragma once

#include "kernel/architecture.h"
#include "support/files.h"

#define LOWER_PTX_TRIPLE "nvptx64-nvidia-cuda"
// Volta is the oldest GPU whose warps can match values and sleep. The driver compiles for newer
// ones.
#define LOWER_PTX_PROCESSOR "sm_70"
#define LOWER_PTX_FEATURE "+ptx73"

// A host object leaves these two symbols undefined, each followed by its unit's id.
#define LOWER_IMAGE_PREFIX "__hip_fatbin_"
#define LOWER_HANDLE_PREFIX "__hip_gpubin_handle_"

typedef struct {
    uint16_t warp_size;
    rh_architecture architecture;
    bool optimise_cpu;
    bool optimise_ptx;
    bool keep_debug_info;
    bool address_sanitizer;
    bool undefined_sanitizer;
    bool remarks; // Says which kernels are not vectorised, and why.
} lower_options;

// The device side of a translation unit.
typedef struct {
    const char *id; // NULL if the host side registers nothing.
    bytes bitcode;
} lower_unit;

// The names that a unit shares with others.
typedef struct {
    list defined;
    list needed;
} lower_symbols;

lower_symbols lower_unit_symbols(bytes bitcode);
// The id that a unit's host side has, if it registers anything.
const char *lower_unit_id(bytes bitcode);
// Links the units into one image, and returns the paths of the objects that hold it.
list lower_to_objects(const list *units, const lower_options *options);
void lower_to_ptx(const lower_unit *unit, const lower_options *options, const char *path);
