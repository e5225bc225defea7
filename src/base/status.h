// The one status type of the runtime, and the per-thread text that says why a call failed.
#pragma once

typedef enum {
    RH_OK,
    RH_NOT_READY,
    RH_BAD_ARGUMENT,
    RH_BAD_DEVICE,
    RH_BAD_HANDLE,
    RH_BAD_CONTEXT,
    RH_BAD_DIRECTION,
    RH_BAD_PITCH,
    RH_BAD_SYMBOL,
    RH_BAD_KERNEL,
    RH_BAD_IMAGE,
    RH_BAD_LAUNCH_SHAPE,
    RH_BAD_SETTING,
    RH_STREAM_DESTROYED,
    RH_NO_MEMORY,
    RH_NO_DEVICE,
    RH_NO_ACCESS,
    RH_NO_BINARY,
    RH_NOT_FOUND,
    RH_NOT_SUPPORTED,
    RH_ALREADY_REGISTERED,
    RH_NOT_REGISTERED,
    RH_PEER_ALREADY_ENABLED,
    RH_PEER_NOT_ENABLED,
    RH_LAUNCH_TOO_LARGE,
    RH_COOPERATIVE_TOO_LARGE,
    RH_SYSTEM_ERROR,
    RH_DRIVER_ERROR,
    // The process never recovers from those below.
    RH_FORKED,
    RH_ILLEGAL_ADDRESS,
    RH_ASSERT_FAILED,
    RH_DEVICE_FAULT,
} rh_status;

#define RH_MESSAGE_BYTES 512

// Keeps the text for this thread, and returns `status`.
rh_status rh_fail(rh_status status, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

// The text of this thread's latest rh_fail.
const char *rh_failure_text(void);

// The failure of an allocation of the runtime's own records.
rh_status rh_out_of_records(void) __attribute__((cold));

// Remembers the first status that no device recovers from, with this thread's text. Returns
// `status`.
rh_status rh_fault_note(rh_status status);
// That status, with its text restored for this thread; RH_OK before any fault.
rh_status rh_fault(void);

// The static analyzer sees one file at a time, and would otherwise take any failure for a success.
#ifdef __clang_analyzer__
#define rh_fail(status, ...) ((void)rh_fail(status, __VA_ARGS__), (rh_status)(status))
#define rh_out_of_records() ((void)rh_out_of_records(), RH_NO_MEMORY)
#endif

// Returns from the caller when `call` fails. Only for functions with nothing to unwind.
#define RH_TRY(call)                       \
    do {                                   \
        const rh_status rh_tried = (call); \
        if (rh_tried != RH_OK)             \
            return rh_tried;               \
    } while (0)
