// What an image's CPU code and the runner expect of each other. A change here needs a new
// RH_IMAGE_VERSION.
//
// Every kernel comes as code for one thread, which runs on any x86-64 and can do anything: the
// runner makes a coroutine of each thread that has to wait. Most kernels also come as vector code
// for a whole block, which hipcc has split at its barriers.
#pragma once

#include "kernel/multi_grid.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RH_MAX_BLOCK_THREADS 1024
#define RH_MAX_WARP_LANES 64
// Of the parameters, shared memory, frames and variables that the runner hands to the code.
#define RH_CPU_ALIGNMENT 1024

typedef struct rh_block rh_block;

// The lanes of a warp that met at one site, and the value that each brought.
typedef struct {
    uint64_t lanes;
    uint64_t values[RH_MAX_WARP_LANES];
} rh_meeting;

typedef struct {
    int (*print)(const char *format, const char *arguments);
    void (*grid_sync)(void);
    void (*fail_assertion)(const char *text, const char *file, uint32_t line, const char *function);
    void (*trap)(void);
    // These three switch threads, so only the code for one thread calls them.
    void (*barrier)(void);
    const rh_meeting *(*meet)(uint64_t value); // The result lasts until the thread's next switch.
    void (*yield)(void);
    // Any code may call the rest.
    void *(*allocate)(uint64_t size);
    void (*release)(void *bytes);
    void (*multi_grid_sync)(void);
} rh_services;

// Threads of one row, which vector code runs together.
typedef struct {
    uint64_t mask;    // A bit for each thread that exists.
    uint16_t x, y, z; // The first one's index.
} rh_group;

typedef enum {
    RH_MODE_READ,
    RH_MODE_WRITE,
    RH_MODE_POLL,   // A volatile or atomic load.
    RH_MODE_ATOMIC, // A volatile store, or an atomic that writes.
} rh_access_mode;

// Addresses that one access of the code is known to be free to touch. Threads mostly touch
// neighbours, so it gathers a run, which the code itself extends as far as `end`.
typedef struct {
    uint32_t site; // The access's number in its image, from 1; 0 in an empty window.
    uintptr_t base, end;
    uintptr_t run_start, run_end;
    void *touched; // The watcher's own.
} rh_window;

// One worker's view of a watched launch. A site looks in the window of its number, modulo the
// count.
#define RH_WINDOWS 512
typedef struct {
    // Comes before any access that extends no run. False leaves it to AddressSanitizer.
    bool (*tell)(const void *address, size_t size, rh_access_mode mode, uint32_t site);
    rh_window windows[RH_WINDOWS];
} rh_watch;

// Atomic additions to one address, which a worker adds up over its blocks and then makes as one.
#define RH_PENDING_SUMS 4
typedef struct rh_pending_sum {
    void *address;
    void (*settle)(const struct rh_pending_sum *sum); // NULL while there is none.
    union {
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    };
} rh_pending_sum;

// The block that a worker is running.
struct rh_block {
    uint32_t thread_index[3]; // Of the running thread. Vector code has no use for it.
    uint32_t block_index[3];
    uint32_t block_size[3];
    uint32_t grid_size[3];
    uint32_t lane;  // Of the running thread.
    uint32_t site;  // Where it is about to meet its warp. Lower sites go first.
    uint32_t polls; // Since it last began to run.
    uint32_t warp_size;
    uint32_t dynamic_shared_bytes;
    bool cooperative;
    char *variables;
    char *shared;
    char *dynamic_shared;
    char *frames;
    uint32_t *tally; // Scratch for barriers that count.
    const rh_services *services;
    rh_watch *watch;        // NULL unless a tool follows the accesses.
    const rh_group *groups; // For vector code.
    uint32_t group_count;
    rh_pending_sum *sums;
    rh_multi_grid multi_grid;
};

typedef void rh_entry_fn(rh_block *block, const void *params);

typedef struct {
    uint64_t offset;
    uint64_t size;
} rh_extent;

typedef struct {
    rh_entry_fn *run;
    const rh_extent *shared; // Its static shared variables, by rising offset.
    uint32_t shared_count;
    uint32_t private_bytes; // Its local variables, recursion aside.
} rh_thread_kernel;

// Cuts each row of a block into groups of `lanes` threads, and runs a group as one vector.
// A table has one of these for each kernel, and then another for each: the form for warps that span
// rows, which takes the whole block as one row.
typedef struct {
    rh_entry_fn *run; // NULL where the kernel has no such form.
    uint32_t lanes;
    uint32_t frame_bytes; // What each group keeps in memory.
} rh_vector_kernel;

typedef enum { RH_ISA_AVX2, RH_ISA_AVX512, RH_VECTOR_ISAS } rh_vector_isa;

typedef struct rh_cpu_code {
    const rh_thread_kernel *threads;
    const rh_vector_kernel *vectors[RH_VECTOR_ISAS]; // NULL in unoptimised or sanitized code.
    void (*initialise)(char *variables);             // Takes zeroed memory.
    const uint64_t *variable_offsets;
    uint64_t variable_bytes;
} rh_cpu_code;
