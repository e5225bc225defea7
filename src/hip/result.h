// How an entry point ends: its status becomes HIP's error, the thread's last error and a log line.
#pragma once

#include "base/status.h"
#include "core/caller.h"
#include "core/observer.h"

#include <hip/hip_runtime_api.h>

hipError_t rh_hip_error_of(rh_status status);

// Ends `call` with `error`, and logs the text of this thread's latest rh_fail as its cause.
// Having no device outranks any other error.
hipError_t rh_hip_failed(const char *call, hipError_t error) __attribute__((cold));

static inline hipError_t rh_hip_result(const char *call, rh_status status) {
    if (status != RH_OK)
        return rh_hip_failed(call, rh_hip_error_of(status));
    if (__builtin_expect(rh_observing != NULL, 0))
        rh_observing->returned(call, hipSuccess);
    rh_this_caller.latest_result = hipSuccess;
    return hipSuccess;
}

#define RH_HIP(status) rh_hip_result(__func__, status)

// For the few calls that work with no device.
hipError_t rh_hip_result_anywhere(const char *call, rh_status status);
#define RH_HIP_ANYWHERE(status) rh_hip_result_anywhere(__func__, status)

// Returns from an entry point when `call` fails.
#define RH_HIP_TRY(call)                       \
    do {                                       \
        const rh_status rh_hip_tried = (call); \
        if (rh_hip_tried != RH_OK)             \
            return RH_HIP(rh_hip_tried);       \
    } while (0)

// Ends an entry point with an error that only HIP has, and so no status stands for.
#define RH_HIP_FAIL(error, ...) \
    (rh_fail(RH_BAD_ARGUMENT, __VA_ARGS__), rh_hip_failed(__func__, error))

// These return when a pointer argument is null: from a helper, and from an entry point.
#define RH_NEED(pointer)                     \
    do {                                     \
        if ((pointer) == NULL)               \
            return rh_hip_is_null(#pointer); \
    } while (0)
#define RH_HIP_NEED(pointer)                         \
    do {                                             \
        if ((pointer) == NULL)                       \
            return RH_HIP(rh_hip_is_null(#pointer)); \
    } while (0)

static inline rh_status rh_hip_bad_flags(unsigned long long flags) {
    rh_fail(RH_BAD_ARGUMENT, "flags = 0x%llx is not allowed", flags);
    return RH_BAD_ARGUMENT;
}

static inline rh_status rh_hip_bad_choice(const char *argument, long long value) {
    rh_fail(RH_BAD_ARGUMENT, "%s = %lld is not one of the allowed values", argument, value);
    return RH_BAD_ARGUMENT;
}

static inline rh_status rh_hip_is_null(const char *argument) {
    rh_fail(RH_BAD_ARGUMENT, "%s is NULL", argument);
    return RH_BAD_ARGUMENT;
}

static inline rh_status rh_hip_check_flags(unsigned long long flags, unsigned long long allowed) {
    return (flags & ~allowed) == 0 ? RH_OK : rh_hip_bad_flags(flags);
}

// For the enums whose values run from 0 to `last`.
static inline rh_status rh_hip_check_choice(const char *argument, unsigned value, unsigned last) {
    return value <= last ? RH_OK : rh_hip_bad_choice(argument, (int)value);
}
