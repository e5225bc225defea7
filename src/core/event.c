#include "core/event.h"

#include "core/modules.h"
#include "core/observer.h"
#include "core/state.h"

#include <stdlib.h>

rh_status rh_event_create(rh_device *device, rh_marker_flags marker_flags, rh_event **out) {
    RH_TRY(rh_device_open(device));
    rh_event *event = malloc(sizeof *event);
    if (event == NULL)
        return rh_out_of_records();
    *event = (rh_event){.device = device, .marker_flags = marker_flags, .references = 1};
    rh_status status = device->backend->marker_create(device->unit, marker_flags, &event->marker);
    if (status != RH_OK)
        goto free_event;
    if ((status = rh_handle_create(RH_HANDLE_EVENT, event, &event->handle)) != RH_OK)
        goto destroy_marker;
    *out = event;
    return RH_OK;
destroy_marker:
    device->backend->marker_destroy(event->marker);
free_event:
    free(event);
    return status;
}

rh_status rh_event_create_shared(rh_device *device, rh_shared_event *shared, rh_event **out) {
    const rh_status status = rh_event_create(device, 0, out);
    if (status == RH_OK)
        (*out)->shared = shared;
    else
        rh_shared_event_release(shared);
    return status;
}

static void release(rh_event *event) {
    if (--event->references > 0)
        return;
    RH_NOTIFY(RH_NOTICE_EVENT_DESTROYED, .event = event);
    if (event->shared != NULL)
        rh_shared_event_release(event->shared);
    event->device->backend->marker_destroy(event->marker);
    free(event);
}

rh_status rh_event_destroy(rh_event *event) {
    if (rh_handle_destroy(RH_HANDLE_EVENT, event->handle) == NULL)
        return rh_fail(RH_BAD_HANDLE, "another thread destroyed the event");
    release(event);
    return RH_OK;
}

rh_status rh_event_find(const void *handle, rh_event **out) {
    if ((*out = rh_handle_find(RH_HANDLE_EVENT, handle)) == NULL)
        return rh_fail(RH_BAD_HANDLE, "event = %p was destroyed, or never made", handle);
    return rh_fault();
}

rh_status rh_event_check_stream(const rh_event *event, const rh_stream *stream) {
    if (stream->device == event->device)
        return RH_OK;
    return rh_fail(RH_BAD_HANDLE, "the event is of device %d, and the stream of device %d",
                   event->device->ordinal, stream->device->ordinal);
}

rh_status rh_event_record(rh_event *event, rh_stream *stream) {
    RH_TRY(rh_event_check_stream(event, stream));
    if (event->shared != NULL)
        return rh_shared_event_record(event->shared, stream);
    const rh_stream_point point = rh_stream_end(stream);
    RH_TRY(rh_stream_submit(stream,
                            &(rh_command){.type = RH_COMMAND_RECORD, .marker = event->marker}));
    atomic_store_explicit(&event->point, point, memory_order_release);
    atomic_store_explicit(&event->recorded, true, memory_order_release);
    RH_NOTIFY(RH_NOTICE_EVENT_RECORDED, .stream = stream, .event = event);
    return RH_OK;
}

static rh_status follow(rh_event *event, rh_stream *stream) {
    if (event->shared != NULL)
        return rh_shared_event_follow(event->shared, stream);
    const rh_stream_point point = event->point;
    rh_status status = event->device->backend->marker_query(event->marker);
    if (status == RH_NOT_READY && stream->device != event->device)
        rh_modules_load_all(stream->device);
    if (status == RH_NOT_READY)
        status = rh_stream_submit(
            stream, &(rh_command){.type = RH_COMMAND_FOLLOW, .marker = event->marker});
    if (status == RH_OK)
        rh_stream_note_followed(stream, point);
    return status;
}

rh_status rh_event_follow(rh_event *event, rh_stream *stream) {
    RH_TRY(follow(event, stream));
    RH_NOTIFY(RH_NOTICE_EVENT_FOLLOWED, .stream = stream, .event = event);
    return RH_OK;
}

rh_status rh_event_query(rh_event *event) {
    RH_TRY(event->shared != NULL ? rh_shared_event_query(event->shared, event->device)
                                 : event->device->backend->marker_query(event->marker));
    RH_NOTIFY(RH_NOTICE_EVENT_DONE, .event = event);
    return RH_OK;
}

rh_status rh_event_synchronize(rh_event *event) {
    event->references++;
    const rh_status status = event->shared != NULL
                                 ? rh_shared_event_synchronize(event->shared, event->device)
                                 : event->device->backend->marker_wait(event->marker);
    if (status == RH_OK) {
        RH_NOTIFY(RH_NOTICE_EVENT_DONE, .event = event);
        rh_pools_settle(event->device);
    }
    release(event);
    return status;
}

rh_status rh_event_elapsed(rh_event *start, rh_event *end, float *milliseconds) {
    if (!(start->marker_flags & end->marker_flags & RH_MARKER_TIMED))
        return rh_fail(RH_BAD_HANDLE, "an event was made with timing disabled");
    if (!start->recorded || !end->recorded)
        return rh_fail(RH_BAD_HANDLE, "an event was never recorded");
    if (start->device != end->device)
        return rh_fail(RH_BAD_HANDLE, "the events are of devices %d and %d", start->device->ordinal,
                       end->device->ordinal);
    return start->device->backend->marker_elapsed(start->marker, end->marker, milliseconds);
}
