// The shared memory through which a checked program tells `rosehip check` what it found. The tool
// makes it, all zeros, and reads it once the program has ended, so a crash loses no finding.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Holds the path of the log. The runtime ignores a log of another size than its own.
#define RH_CHECK_VARIABLE "ROSEHIP_CHECK_LOG"

#define RH_CHECK_FINDINGS 4096
#define RH_CHECK_PLACES 5
#define RH_CHECK_FRAMES 12

typedef enum {
    RH_MISTAKE_NONE,
    RH_MISTAKE_OUT_OF_BOUNDS,
    RH_MISTAKE_USE_AFTER_FREE,
    RH_MISTAKE_PAGEABLE_ACCESS,
    RH_MISTAKE_HOST_ACCESS,
    RH_MISTAKE_MISSING_WAIT,
    RH_MISTAKE_RACE,
    RH_MISTAKE_UNWRITTEN,
    RH_MISTAKE_DOUBLE_FREE,
    RH_MISTAKE_BAD_FREE,
    RH_MISTAKE_FREED_WHILE_REGISTERED,
    RH_MISTAKE_LEAK,
    RH_MISTAKE_SANITIZER,
    RH_MISTAKE_KINDS,
} rh_mistake;

typedef struct {
    uint64_t address; // Within a call, as the binary's own tables count.
    char binary[1024];
} rh_check_frame;

typedef struct {
    char role[32]; // Empty where the finding has no more places.
    uint32_t frame_count;
    rh_check_frame frames[RH_CHECK_FRAMES]; // The innermost first.
} rh_check_place;

// Orders findings as the program's calls were ordered, and not as its threads happened to run.
typedef struct {
    uint64_t time;
    uint64_t block; // Of the kernel's grid.
} rh_check_rank;

static inline bool rh_check_rank_before(rh_check_rank a, rh_check_rank b) {
    return a.time != b.time ? a.time < b.time : a.block < b.block;
}

// One mistake may come several times. The one with the earliest rank counts.
typedef struct {
    _Atomic uint32_t mistake; // rh_mistake. Stored last.
    uint32_t key_places;      // So many of the first places tell one mistake from another.
    rh_check_rank rank;
    char text[256];
    rh_check_place places[RH_CHECK_PLACES];
} rh_check_finding;

typedef struct {
    _Atomic uint64_t finding_count; // Goes on counting past the limit.
    atomic_uint processes;          // That loaded this release of the runtime.
    atomic_uint watched_processes;  // Whose host code could be watched.
    atomic_bool kernels_unwatched;  // A kernel ran whose accesses could not be seen.
    atomic_bool out_of_memory;      // The checker ended a process for lack of it.
    rh_check_finding findings[RH_CHECK_FINDINGS];
} rh_check_log;
