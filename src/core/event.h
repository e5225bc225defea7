// Events: points in a stream that the host and other streams can wait for, and time.
#pragma once

#include "core/ipc_event.h"
#include "core/stream.h"

typedef struct rh_event {
    rh_device *device; // This and the next three are fixed.
    rh_handle handle;
    rh_marker *marker;
    rh_marker_flags marker_flags;
    atomic_uint references; // The handle's, and one for each thread that waits for it.
    atomic_bool recorded;
    _Atomic rh_stream_point point; // Of its latest record.
    rh_shared_event *shared; // Stands in for the marker, where other processes may use the event.
    void *observed;          // The observer's own.
} rh_event;

rh_status rh_event_create(rh_device *device, rh_marker_flags marker_flags, rh_event **out);
// Takes `shared` over, even when it fails. Such an event is never timed.
rh_status rh_event_create_shared(rh_device *device, rh_shared_event *shared, rh_event **out);
// Does not wait. Other threads may be waiting for the event.
rh_status rh_event_destroy(rh_event *event);
// A stale or made-up handle is RH_BAD_HANDLE.
rh_status rh_event_find(const void *handle, rh_event **out);

// For both, a stream of another device is RH_BAD_HANDLE.
rh_status rh_event_check_stream(const rh_event *event, const rh_stream *stream);
rh_status rh_event_record(rh_event *event, rh_stream *stream);
// The stream, of any device, waits for the event's latest record.
rh_status rh_event_follow(rh_event *event, rh_stream *stream);

rh_status rh_event_query(rh_event *event);
rh_status rh_event_synchronize(rh_event *event);
// RH_BAD_HANDLE unless both are timed, recorded and of one device; RH_NOT_READY until both are
// reached.
rh_status rh_event_elapsed(rh_event *start, rh_event *end, float *milliseconds);
