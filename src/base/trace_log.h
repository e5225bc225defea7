// The shared memory through which a traced program tells `rosehip trace` what it does. The tool
// makes it, all zeros, and reads it once the program has ended. Any thread of any process may add
// to it with no lock and no system call, and a crash loses nothing that was written.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// Holds the path of the log. The runtime ignores a log of another size than its own.
#define RH_TRACE_VARIABLE "ROSEHIP_TRACE_LOG"

#define RH_TRACE_RECORDS ((uint64_t)1 << 22)
#define RH_TRACE_NAME_BYTES ((uint64_t)1 << 26)

typedef enum {
    RH_ACT_NONE,
    RH_ACT_COPY,
    RH_ACT_FILL,
    RH_ACT_LAUNCH,
    RH_ACT_ALLOCATE,
    RH_ACT_FREE,
    RH_ACT_REGISTER,
    RH_ACT_UNREGISTER,
    RH_ACT_WAIT_STREAM,
    RH_ACT_WAIT_DEVICE,
    RH_ACT_WAIT_EVENT,
} rh_act;

typedef enum {
    RH_TRACE_UNWRITTEN,
    RH_TRACE_CALL, // On the host. It describes the call's first action, with the bytes of all.
    RH_TRACE_WORK, // A copy, fill or kernel, as its stream ran it.
} rh_trace_type;

typedef enum {
    RH_TRACE_PAGEABLE,
    RH_TRACE_PINNED,
    RH_TRACE_REGISTERED,
    RH_TRACE_MANAGED,
    RH_TRACE_DEVICE,
} rh_trace_memory;

typedef struct {
    uint64_t start; // Both on the clock of rh_now.
    uint64_t end;
    uint64_t bytes;
    uint64_t stream; // Its id; it counts only where `has_stream` is set.
    int32_t process;
    int32_t thread;
    int32_t error;
    uint32_t name; // Where the call's or the kernel's name starts among the names; 0 for none.
    uint32_t link; // The same in a call and in its first work, within a process; else 0.
    uint8_t act;   // rh_act
    uint8_t from;  // rh_trace_memory
    uint8_t to;
    uint8_t device;
    uint8_t has_stream;
    uint8_t null_stream;
    uint8_t plain; // No Async call.
} rh_trace_entry;

typedef struct {
    _Atomic uint32_t type; // rh_trace_type. Stored last.
    rh_trace_entry entry;
} rh_trace_record;

typedef struct {
    _Atomic uint64_t record_count; // Both go on counting past their limits.
    _Atomic uint64_t name_bytes;
    rh_trace_record records[RH_TRACE_RECORDS];
    char names[RH_TRACE_NAME_BYTES];
} rh_trace_log;
