// The device code of one image, and what every target needs to know of it.
#pragma once

#include "kernel/cpu_code.h"
#include "kernel/image.h"
#include "lower/ir.h"
#include "lower/lower.h"

// The primitives whose result depends on the lanes that call them together.
#define WARP_PRIMITIVES "__rh_shuffle* __rh_ballot __rh_match __rh_warp_sync"

// What a table of virtual functions holds in place of one that must not be called.
#define ABSENT_VIRTUALS "__cxa_pure_virtual __cxa_deleted_virtual"

typedef struct {
    LLVMValueRef function;
    rh_kernel_info info;
    list reach;    // Of functions and variables.
    list shared;   // Of rh_extent, by rising offset.
    bool lockstep; // It may pass values between lanes through volatile shared memory.
    uint32_t private_bytes;
} kernel;

typedef struct {
    LLVMModuleRef module;
    const lower_options *options;
    const list *units;
    list kernels;
    map listed;    // From each variable that the host can name to its rh_variable_info.
    map shared;    // From each static shared variable to its rh_extent, on the CPU.
    map instanced; // Likewise, for each variable of which a CPU device has its own.
    uint64_t instance_bytes;
} program;

// Links the units, drops what no kernel uses, and refuses what cannot work.
program program_load(const list *units, const lower_options *options);

// The name of a part of the image, which no other image has.
const char *program_symbol(const program *self, const char *part);
// A spelling that PTX accepts. Most names stay as they are.
const char *program_ptx_name(const char *name);

// The built-in variables, and the part of their primitives' names that stands for each.
typedef struct {
    const char *variable;
    const char *primitive;
    size_t block_offset;
} index_variable;
enum { THREAD_INDEX, INDEX_VARIABLE_COUNT = 4 };
extern const index_variable index_variables[INDEX_VARIABLE_COUNT];
// NULL for any other global.
const index_variable *program_index_variable(LLVMValueRef global);

// With -fgpu-rdc, clang renames a static variable that the host uses too, but leaves the uses that
// it had already seen with a declaration of the old name. This leaves that unused and nameless.
void program_reunite_statics(LLVMModuleRef module);
