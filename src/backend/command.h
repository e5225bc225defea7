// The work that a back end's queue takes. A command and all that it points to, other than the
// program's memory, may change as soon as `submit` returns.
#pragma once

#include "base/box.h"
#include "kernel/run.h"

typedef struct rh_marker rh_marker;
typedef struct rh_code rh_code;

// A launch's parameters are limited to 4 KiB, and each 1 KiB of them costs about 0.25 us.
#define RH_BATCH_COPIES 128
#define RH_BATCH_END UINT8_MAX

// Linear copies for a kernel. A chain's copies run in order; chains run side by side, except that
// the late ones start once all the others are done.
typedef struct {
    char *dst[RH_BATCH_COPIES];
    const char *src[RH_BATCH_COPIES];
    uint32_t size[RH_BATCH_COPIES];
    uint8_t next[RH_BATCH_COPIES];       // The next copy in the same chain, or RH_BATCH_END.
    uint8_t first[RH_BATCH_COPIES];      // The first copy of each chain.
    uint64_t late[RH_BATCH_COPIES / 64]; // A bit for each chain.
    uint32_t chain_count;
    uint32_t largest; // Of the sizes.
} rh_copy_chains;

typedef struct {
    rh_code *code;
    uint32_t kernel; // Its index in the image.
    const rh_kernel_info *info;
    const rh_launch_shape *shape;
    void *const *arguments; // One pointer for each parameter.
} rh_kernel_call;

typedef enum {
    RH_UNTIL_AT_LEAST,
    RH_UNTIL_EQUAL,
    RH_UNTIL_ANY_SET,   // word & value is not 0.
    RH_UNTIL_ANY_CLEAR, // ~(word | value) is not 0.
} rh_condition;

typedef struct {
    void *address;
    uint64_t value;
    uint64_t mask;  // For a wait: the bits that count, all within the word.
    uint32_t bytes; // 4 or 8.
    rh_condition until;
} rh_word;

// Whether the wait is over, by one read of the word.
static inline bool rh_word_reached(const rh_word *word) {
    const uint64_t read =
        word->bytes == 4 ? __atomic_load_n((volatile uint32_t *)word->address, __ATOMIC_RELAXED)
                         : __atomic_load_n((volatile uint64_t *)word->address, __ATOMIC_RELAXED);
    switch (word->until) {
    case RH_UNTIL_AT_LEAST:
        return (read & word->mask) >= word->value;
    case RH_UNTIL_EQUAL:
        return (read & word->mask) == word->value;
    case RH_UNTIL_ANY_SET:
        return (read & word->mask & word->value) != 0;
    case RH_UNTIL_ANY_CLEAR:
        break;
    }
    return (~(read | word->value) & word->mask) != 0;
}

typedef struct {
    void (*run)(void *argument);
    void *argument;
    bool outlasts_fault; // It runs even after one, and may ask rh_fault for it.
} rh_call;

#define RH_HOST_UNIT (-1)

// Managed memory, and a unit or the host.
typedef struct {
    void *base;
    size_t size;
    int unit;
} rh_pages_place;

typedef enum {
    RH_COMMAND_COPY,        // Needs no compute unit, so it runs beside any kernel.
    RH_COMMAND_KERNEL_COPY, // This and the next only where has_copy_kernels is set.
    RH_COMMAND_KERNEL_CHAINS,
    RH_COMMAND_FILL,
    RH_COMMAND_LAUNCH,
    RH_COMMAND_RECORD,
    RH_COMMAND_FOLLOW,   // Waits for the marker's latest record, as of this call.
    RH_COMMAND_CALL,     // Holds up its own queue, and no other.
    RH_COMMAND_PREFETCH, // Only where the back end has `advise`.
    RH_COMMAND_WRITE_WORD,
    RH_COMMAND_AWAIT_WORD,
} rh_command_type;

typedef struct {
    rh_command_type type;
    union {
        struct {
            rh_box box;
            rh_pattern pattern;
        };
        const rh_copy_chains *chains;
        rh_kernel_call launch;
        rh_marker *marker;
        rh_call call;
        rh_word word;
        rh_pages_place pages;
    };
} rh_command;
