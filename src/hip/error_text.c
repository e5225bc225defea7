// The name and the text of each error. Programs match on the texts, so they are ROCm's.
#include "base/util.h"
#include "hip/result.h"

typedef struct {
    hipError_t error;
    const char *name, *text;
} error_row;

#define ROW(name, text) {hipError##name, "hipError" #name, text}

static const error_row unknown = ROW(Unknown, "unknown error");

static const error_row rows[] = {
    {hipSuccess, "hipSuccess", "no error"},
    ROW(InvalidValue, "invalid argument"),
    ROW(OutOfMemory, "out of memory"),
    ROW(NotInitialized, "initialization error"),
    ROW(Deinitialized, "driver shutting down"),
    ROW(ProfilerDisabled, "profiler disabled while using external profiling tool"),
    ROW(ProfilerNotInitialized, "profiler is not initialized"),
    ROW(ProfilerAlreadyStarted, "profiler already started"),
    ROW(ProfilerAlreadyStopped, "profiler already stopped"),
    ROW(InvalidConfiguration, "invalid configuration argument"),
    ROW(InvalidPitchValue, "invalid pitch argument"),
    ROW(InvalidSymbol, "invalid device symbol"),
    ROW(InvalidDevicePointer, "invalid device pointer"),
    ROW(InvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ROW(InsufficientDriver, "driver version is insufficient for runtime version"),
    ROW(MissingConfiguration, "__global__ function call is not configured"),
    ROW(PriorLaunchFailure, "unspecified launch failure in prior launch"),
    ROW(InvalidDeviceFunction, "invalid device function"),
    ROW(NoDevice, "no ROCm-capable device is detected"),
    ROW(InvalidDevice, "invalid device ordinal"),
    ROW(InvalidImage, "device kernel image is invalid"),
    ROW(InvalidContext, "invalid device context"),
    ROW(ContextAlreadyCurrent, "context is already current context"),
    ROW(MapFailed, "mapping of buffer object failed"),
    ROW(UnmapFailed, "unmapping of buffer object failed"),
    ROW(ArrayIsMapped, "array is mapped"),
    ROW(AlreadyMapped, "resource already mapped"),
    ROW(NoBinaryForGpu, "no kernel image is available for execution on the device"),
    ROW(AlreadyAcquired, "resource already acquired"),
    ROW(NotMapped, "resource not mapped"),
    ROW(NotMappedAsArray, "resource not mapped as array"),
    ROW(NotMappedAsPointer, "resource not mapped as pointer"),
    ROW(ECCNotCorrectable, "uncorrectable ECC error encountered"),
    ROW(UnsupportedLimit, "limit is not supported on this architecture"),
    ROW(ContextAlreadyInUse, "exclusive-thread device already in use by a different thread"),
    ROW(PeerAccessUnsupported, "peer access is not supported between these two devices"),
    ROW(InvalidKernelFile, "invalid kernel file"),
    ROW(InvalidGraphicsContext, "invalid OpenGL or DirectX context"),
    ROW(InvalidSource, "device kernel image is invalid"),
    ROW(FileNotFound, "file not found"),
    ROW(SharedObjectSymbolNotFound, "shared object symbol not found"),
    ROW(SharedObjectInitFailed, "shared object initialization failed"),
    ROW(OperatingSystem, "OS call failed or operation not supported on this OS"),
    ROW(InvalidHandle, "invalid resource handle"),
    ROW(IllegalState, "the operation cannot be performed in the present state"),
    ROW(NotFound, "named symbol not found"),
    ROW(NotReady, "device not ready"),
    ROW(IllegalAddress, "an illegal memory access was encountered"),
    ROW(LaunchOutOfResources, "too many resources requested for launch"),
    ROW(LaunchTimeOut, "the launch timed out and was terminated"),
    ROW(PeerAccessAlreadyEnabled, "peer access is already enabled"),
    ROW(PeerAccessNotEnabled, "peer access has not been enabled"),
    ROW(SetOnActiveProcess, "cannot set while device is active in this process"),
    ROW(ContextIsDestroyed, "context is destroyed"),
    ROW(Assert, "device-side assert triggered"),
    ROW(HostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    ROW(HostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    ROW(LaunchFailure, "unspecified launch failure"),
    ROW(CooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ROW(NotSupported, "operation not supported"),
    ROW(StreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    ROW(StreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    ROW(StreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    ROW(StreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    ROW(StreamCaptureUnjoined, "capturing stream has unjoined work"),
    ROW(StreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    ROW(StreamCaptureImplicit,
        "operation would make the legacy stream depend on a capturing blocking stream"),
    ROW(CapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    ROW(StreamCaptureWrongThread,
        "attempt to terminate a thread-local capture sequence from another thread"),
    ROW(GraphExecUpdateFailure,
        "the graph update was not performed because it included changes which violated "
        "constraints specific to instantiated graph update"),
    ROW(RuntimeMemory, "runtime memory call returned error"),
    ROW(RuntimeOther, "runtime call other than memory returned error"),
    ROW(InvalidChannelDescriptor, "invalid channel descriptor"),
    ROW(InvalidTexture, "invalid texture reference"),
};

static const error_row *row_of(hipError_t error) {
    for (size_t i = 0; i < RH_COUNT(rows); i++)
        if (rows[i].error == error)
            return &rows[i];
    return &unknown;
}

const char *hipGetErrorName(hipError_t error) {
    return row_of(error)->name;
}

const char *hipGetErrorString(hipError_t error) {
    return row_of(error)->text;
}

static rh_status give_if_known(hipError_t error, const char *text, const char **out) {
    RH_NEED(out);
    if (row_of(error)->error != error)
        return rh_fail(RH_BAD_ARGUMENT, "%d is not an error code", (int)error);
    *out = text;
    return RH_OK;
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
    return RH_HIP_ANYWHERE(give_if_known(error, row_of(error)->name, name));
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
    return RH_HIP_ANYWHERE(give_if_known(error, row_of(error)->text, text));
}
