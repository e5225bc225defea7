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

// Vector code may read, and write back unchanged, this much on either side of shared memory.
#define RH_SHARED_MARGIN 4096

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
// The address picks the slot.
#define RH_PENDING_SUMS 1024
typedef enum { RH_SUM_NONE, RH_SUM_U32, RH_SUM_U64, RH_SUM_F32, RH_SUM_F64 } rh_sum_type;
typedef struct {
    void *address;
    rh_sum_type type;
    union {
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    };
} rh_pending_sum;

typedef struct rh_pending_sums {
    // Makes the slot's addition, if it has one, and gives it to another address.
    void (*assign)(struct rh_pending_sums *sums, rh_pending_sum *slot, void *address);
    void (*settle_all)(struct rh_pending_sums *sums);
    uintptr_t low, span; // An access that starts outside this range touches none of them.
    rh_pending_sum slots[RH_PENDING_SUMS];
} rh_pending_sums;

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
    rh_pending_sums *sums;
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

// Threads along x. In such a grid, no thread's index is near wrapping around in 32 bits.
#define RH_MAX_SHORT_GRID (INT32_MAX - RH_MAX_BLOCK_THREADS)

// How a block is cut into groups of threads, each of which runs as one vector.
typedef enum {
    RH_CUT_ONE_ROW, // Only for blocks that have one row.
    RH_CUT_ROWS,    // Each row starts a new group.
    RH_CUT_BLOCK,   // The whole block counts as one row, so a warp may span several.
} rh_cut;

// Starts a block, or goes on with it. Returns 1 if it has only paused, and 0 when it is done.
typedef uint32_t rh_vector_fn(rh_block *block, const void *params, uint32_t resumes);

typedef struct {
    rh_vector_fn *run;    // NULL where the kernel has no such form.
    uint32_t frame_bytes; // What each group keeps in memory.
    uint8_t lanes;        // Threads in a group.
    uint8_t cut;          // An rh_cut.
    bool pauses;          // After each round of a grid-stride loop.
    bool is_for_short_grids : 1;
    bool never_waits : 1; // No loop depends on what another block may write.
} rh_vector_kernel;

// After its groups' frames, a block keeps a word for each group and these few more.
#define RH_PROGRESS_WORDS 4

typedef enum { RH_ISA_AVX2, RH_ISA_AVX512, RH_VECTOR_ISAS } rh_vector_isa;

typedef struct rh_cpu_code {
    const rh_thread_kernel *threads;
    // For blocks whose rows are whole groups. NULL in unoptimised or sanitized code.
    const rh_vector_kernel *whole[RH_VECTOR_ISAS];
    void (*initialise)(char *variables); // Takes zeroed memory.
    const uint64_t *variable_offsets;
    uint64_t variable_bytes;
    const rh_vector_kernel *ragged; // For any block, with AVX2. It is there if `whole` is.
} rh_cpu_code;
