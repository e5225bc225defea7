// Maps the core's statuses to HIP's errors, and keeps each thread's last one.
#include "hip/result.h"

#include "base/log.h"
#include "core/device.h"

#include <string.h>

static _Thread_local hipError_t last_failure;

hipError_t rh_hip_error_of(rh_status status) {
    switch (status) {
    case RH_OK:
        return hipSuccess;
    case RH_NOT_READY:
        return hipErrorNotReady;
    case RH_BAD_ARGUMENT:
        return hipErrorInvalidValue;
    case RH_BAD_DEVICE:
        return hipErrorInvalidDevice;
    case RH_BAD_HANDLE:
        return hipErrorInvalidHandle;
    case RH_BAD_CONTEXT:
        return hipErrorInvalidContext;
    case RH_BAD_DIRECTION:
        return hipErrorInvalidMemcpyDirection;
    case RH_BAD_PITCH:
        return hipErrorInvalidPitchValue;
    case RH_BAD_SYMBOL:
        return hipErrorInvalidSymbol;
    case RH_BAD_KERNEL:
        return hipErrorInvalidDeviceFunction;
    case RH_BAD_IMAGE:
        return hipErrorInvalidImage;
    case RH_BAD_LAUNCH_SHAPE:
        return hipErrorInvalidConfiguration;
    case RH_BAD_SETTING:
    case RH_FORKED:
        return hipErrorNotInitialized;
    case RH_STREAM_DESTROYED:
        return hipErrorContextIsDestroyed;
    case RH_NO_MEMORY:
        return hipErrorOutOfMemory;
    case RH_NO_DEVICE:
        return hipErrorNoDevice;
    case RH_NO_BINARY:
        return hipErrorNoBinaryForGpu;
    case RH_NOT_FOUND:
        return hipErrorNotFound;
    case RH_NOT_SUPPORTED:
        return hipErrorNotSupported;
    case RH_ALREADY_REGISTERED:
        return hipErrorHostMemoryAlreadyRegistered;
    case RH_NOT_REGISTERED:
        return hipErrorHostMemoryNotRegistered;
    case RH_PEER_ALREADY_ENABLED:
        return hipErrorPeerAccessAlreadyEnabled;
    case RH_PEER_NOT_ENABLED:
        return hipErrorPeerAccessNotEnabled;
    case RH_LAUNCH_TOO_LARGE:
        return hipErrorLaunchOutOfResources;
    case RH_COOPERATIVE_TOO_LARGE:
        return hipErrorCooperativeLaunchTooLarge;
    case RH_SYSTEM_ERROR:
        return hipErrorOperatingSystem;
    case RH_ILLEGAL_ADDRESS:
        return hipErrorIllegalAddress;
    case RH_ASSERT_FAILED:
        return hipErrorAssert;
    case RH_DEVICE_FAULT:
        return hipErrorLaunchFailure;
    case RH_NO_ACCESS:
    case RH_DRIVER_ERROR:
        break;
    }
    return hipErrorUnknown;
}

static hipError_t record_failure(const char *call, hipError_t error) {
    if (rh_observing != NULL)
        rh_observing->returned(call, (int)error);
    rh_this_caller.latest_result = error;
    if (error == hipErrorNotReady) // An answer, and no failure.
        return error;
    last_failure = error;
    rh_log(RH_LOG_ERROR, "%s: %s (%s)", call, rh_failure_text(), hipGetErrorName(error));
    return error;
}

// Leaves the failure text as it was, unless the answer is no.
static bool has_devices(void) {
    char cause[RH_MESSAGE_BYTES];
    int count;
    memcpy(cause, rh_failure_text(), sizeof cause);
    if (rh_device_count(&count) == RH_NO_DEVICE)
        return false;
    (void)rh_fail(RH_OK, "%s", cause);
    return true;
}

// ROCm looks for devices before it looks at a call's arguments.
hipError_t rh_hip_failed(const char *call, hipError_t error) {
    return record_failure(call,
                          error == hipErrorNotReady || has_devices() ? error : hipErrorNoDevice);
}

hipError_t rh_hip_result_anywhere(const char *call, rh_status status) {
    return status == RH_OK ? rh_hip_result(call, status)
                           : record_failure(call, rh_hip_error_of(status));
}

// A device's fault outlasts any attempt to clear it.
static hipError_t or_fault(hipError_t error) {
    return error != hipSuccess ? error : rh_hip_error_of(rh_fault());
}

hipError_t hipPeekAtLastError(void) {
    return or_fault(last_failure);
}

hipError_t hipGetLastError(void) {
    const hipError_t error = last_failure;
    last_failure = rh_this_caller.latest_result = hipSuccess;
    return or_fault(error);
}

hipError_t hipExtGetLastError(void) {
    const hipError_t error = rh_this_caller.latest_result;
    rh_this_caller.latest_result = hipSuccess;
    return or_fault(error);
}
