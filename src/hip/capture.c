// Questions about stream capture. Libraries ask them before ordinary work, so they get their true
// answer: no stream is capturing.
#include "hip/convert.h"

static _Thread_local hipStreamCaptureMode thread_mode;

static rh_status give_status(hipStream_t stream, hipStreamCaptureStatus *status) {
    rh_stream *found;
    RH_TRY(rh_stream_find(stream, &found));
    RH_NEED(status);
    *status = hipStreamCaptureStatusNone;
    return RH_OK;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
    return RH_HIP(give_status(stream, status));
}

// The other results are only written during a capture.
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
                                   unsigned long long *id) {
    (void)id;
    return RH_HIP(give_status(stream, status));
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
                                      unsigned long long *id, hipGraph_t *graph,
                                      const hipGraphNode_t **after, size_t *afterCount) {
    (void)id, (void)graph, (void)after, (void)afterCount;
    return RH_HIP(give_status(stream, status));
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
    RH_HIP_NEED(mode);
    RH_HIP_TRY(rh_hip_check_choice("mode", *mode, hipStreamCaptureModeRelaxed));
    const hipStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return RH_HIP(RH_OK);
}
