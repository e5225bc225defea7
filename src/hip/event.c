// Events.
#include "core/event.h"
#include "hip/convert.h"
#include "hip/observed.h"

#define RELEASE_FLAGS \
    (hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem)

static rh_status create(hipEvent_t *event, unsigned flags) {
    rh_device *device;
    rh_event *made;
    RH_TRY(rh_device_current(&device));
    RH_NEED(event);
    RH_TRY(rh_hip_check_flags(flags, hipEventBlockingSync | hipEventDisableTiming |
                                         hipEventInterprocess | RELEASE_FLAGS));
    const bool timed = (flags & hipEventDisableTiming) == 0;
    if (__builtin_popcount(flags & RELEASE_FLAGS) > 1 || (timed && (flags & hipEventInterprocess)))
        return rh_hip_bad_flags(flags);
    const rh_marker_flags marker =
        (timed ? RH_MARKER_TIMED : 0) | (flags & hipEventBlockingSync ? RH_MARKER_SLEEPS : 0);
    if (flags & hipEventInterprocess) {
        rh_shared_event *shared;
        RH_TRY(rh_shared_event_create(&shared));
        RH_TRY(rh_event_create_shared(device, shared, &made));
    } else {
        RH_TRY(rh_event_create(device, marker, &made));
    }
    *event = (hipEvent_t)made->handle;
    return RH_OK;
}

hipError_t hipEventCreate(hipEvent_t *event) {
    return RH_HIP(create(event, hipEventDefault));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    return RH_HIP(create(event, flags));
}

hipError_t hipEventDestroy(hipEvent_t event) {
    rh_event *found;
    const rh_status stale = event == NULL ? RH_BAD_HANDLE : RH_STREAM_DESTROYED;
    RH_HIP_TRY(rh_hip_recode(rh_event_find(event, &found), RH_BAD_HANDLE, stale));
    return RH_HIP(rh_event_destroy(found));
}

static rh_status record(hipEvent_t event, hipStream_t stream) {
    rh_event *found;
    rh_stream *queue;
    RH_TRY(rh_stream_find(stream, &queue));
    RH_TRY(rh_event_find(event, &found));
    return rh_event_record(found, queue);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return RH_HIP(record(event, stream));
}

// The "external" flags, here and in a wait, only matter during a capture.
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned flags) {
    RH_HIP_TRY(rh_hip_check_flags(flags, hipEventRecordExternal));
    return RH_HIP(record(event, stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    rh_event *found;
    rh_stream *queue;
    RH_HIP_TRY(rh_hip_recode(rh_stream_find(stream, &queue), RH_STREAM_DESTROYED, RH_BAD_HANDLE));
    RH_HIP_TRY(rh_event_find(event, &found));
    RH_HIP_TRY(rh_hip_check_flags(flags, hipEventWaitExternal));
    return RH_HIP(rh_event_follow(found, queue));
}

hipError_t hipEventQuery(hipEvent_t event) {
    rh_event *found;
    RH_HIP_TRY(rh_event_find(event, &found));
    return RH_HIP(rh_event_query(found));
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    rh_event *found;
    RH_HIP_TRY(rh_event_find(event, &found));
    return RH_HIP(rh_observed_event_synchronize(found));
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
    rh_event *first, *second;
    RH_HIP_NEED(milliseconds);
    RH_HIP_TRY(rh_event_find(start, &first));
    RH_HIP_TRY(rh_event_find(stop, &second));
    return RH_HIP(rh_event_elapsed(first, second, milliseconds));
}
