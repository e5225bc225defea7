// Makes, finds and ends streams.
#include "core/stream.h"

#include "core/caller.h"
#include "core/observer.h"
#include "core/state.h"

#include <stdlib.h>

static void free_stream(rh_lane *lane) {
    free(rh_stream_state_of(lane));
}

static bool has_handle(rh_stream_kind kind) {
    return kind == RH_STREAM_BLOCKING || kind == RH_STREAM_INDEPENDENT;
}

rh_status rh_stream_create(rh_device *device, rh_stream_kind kind, int priority, rh_stream **out) {
    static _Atomic uint64_t streams_made;
    rh_device_state *owner = rh_device_state_of(device);
    RH_TRY(rh_device_open(device));
    rh_stream_state *state = calloc(1, sizeof *state);
    if (state == NULL)
        return rh_out_of_records();
    priority = priority < RH_PRIORITY_HIGHEST ? RH_PRIORITY_HIGHEST : priority;
    priority = priority > RH_PRIORITY_LOWEST ? RH_PRIORITY_LOWEST : priority;
    state->public =
        (rh_stream){.device = device, .kind = kind, .priority = priority, .id = ++streams_made};
    rh_status status = rh_lane_init(&state->lane, &owner->lanes, priority, free_stream);
    if (status != RH_OK) {
        free(state);
        return status;
    }
    state->lane.group = kind == RH_STREAM_BLOCKING ? &owner->active_blocking_streams : NULL;
    if (has_handle(kind)) {
        if ((status = rh_handle_create(RH_HANDLE_STREAM, state, &state->public.handle)) != RH_OK) {
            rh_lane_release(&state->lane);
            return status;
        }
        pthread_mutex_lock(&owner->lock);
        rh_list_append(&owner->streams, &state->link);
        pthread_mutex_unlock(&owner->lock);
    }
    *out = &state->public;
    return RH_OK;
}

// Ends the handle. A reset and a thread's end may both want a stream, and only one gets it.
static rh_stream_state *claim(rh_device *device, rh_handle handle) {
    rh_device_state *owner = rh_device_state_of(device);
    pthread_mutex_lock(&owner->lock);
    rh_stream_state *state = rh_handle_destroy(RH_HANDLE_STREAM, handle);
    if (state != NULL)
        rh_list_remove(&state->link);
    pthread_mutex_unlock(&owner->lock);
    return state;
}

static rh_status release_when_idle(rh_stream_state *state) {
    RH_TRY(rh_lane_wait(&state->lane, state->lane.submitted));
    RH_NOTIFY(RH_NOTICE_STREAM_DONE, .stream = &state->public);
    rh_lane_release(&state->lane);
    return RH_OK;
}

rh_status rh_stream_destroy(rh_stream *stream) {
    rh_stream_state *state = (rh_stream_state *)stream;
    if (stream->kind == RH_STREAM_NULL || state->per_thread)
        return rh_fail(RH_BAD_HANDLE, "the null and per-thread streams cannot be destroyed");
    // The wait comes first, so that a failure keeps the handle. Another thread may then end it.
    state->lane.references++;
    rh_status status = rh_lane_wait(&state->lane, state->lane.submitted);
    if (status == RH_OK)
        status = !has_handle(stream->kind) || claim(stream->device, stream->handle) != NULL
                     ? release_when_idle(state)
                     : rh_fail(RH_STREAM_DESTROYED, "another thread destroyed the stream");
    rh_lane_release(&state->lane);
    return status;
}

static rh_handle oldest_handle(rh_device_state *owner) {
    pthread_mutex_lock(&owner->lock);
    rh_handle handle =
        rh_list_empty(&owner->streams)
            ? NULL
            : RH_CONTAINER(owner->streams.next, rh_stream_state, link)->public.handle;
    pthread_mutex_unlock(&owner->lock);
    return handle;
}

rh_status rh_streams_destroy_all(rh_device *device) {
    for (rh_handle handle; (handle = oldest_handle(rh_device_state_of(device))) != NULL;) {
        rh_stream_state *state = claim(device, handle);
        if (state != NULL)
            RH_TRY(release_when_idle(state));
    }
    return RH_OK;
}

rh_status rh_stream_null(rh_device *device, rh_stream **out) {
    rh_stream_state *_Atomic *slot = &rh_device_state_of(device)->null_stream;
    if (*slot == NULL) {
        rh_stream *made = NULL;
        rh_stream_state *none = NULL;
        RH_TRY(rh_stream_create(device, RH_STREAM_NULL, 0, &made));
        if (!atomic_compare_exchange_strong(slot, &none, (rh_stream_state *)made))
            rh_lane_release(rh_stream_lane(made));
    }
    *out = &(*slot)->public;
    return RH_OK;
}

typedef struct {
    rh_task task;
    rh_handle handles[RH_MAX_DEVICES]; // Since a reset destroys the streams behind a thread's back.
    rh_stream_state *claimed[RH_MAX_DEVICES];
} thread_streams;

static pthread_key_t thread_streams_key;

static void release_thread_streams(rh_task *task) {
    thread_streams *own = RH_CONTAINER(task, thread_streams, task);
    for (size_t i = 0; i < RH_MAX_DEVICES; i++)
        if (own->claimed[i] != NULL)
            (void)release_when_idle(own->claimed[i]);
    free(own);
}

// A thread's end does not wait for its streams.
static void end_thread_streams(void *argument) {
    thread_streams *own = argument;
    bool busy = false;
    for (int i = 0; i < RH_MAX_DEVICES && rh_fault() == RH_OK; i++) {
        if (own->handles[i] != NULL)
            own->claimed[i] = claim(rh_device_at(i), own->handles[i]);
        busy |= own->claimed[i] != NULL && !rh_lane_known_idle(&own->claimed[i]->lane);
    }
    own->task.run = release_thread_streams;
    if (!busy || rh_task_post(&own->task) != RH_OK)
        release_thread_streams(&own->task);
}

static void make_key(void) {
    pthread_key_create(&thread_streams_key, end_thread_streams);
}

static rh_status find_per_thread(rh_device *device, rh_stream **out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    thread_streams *own = pthread_getspecific(thread_streams_key);
    if (own == NULL) {
        own = calloc(1, sizeof *own);
        if (own == NULL || pthread_setspecific(thread_streams_key, own) != 0) {
            free(own);
            return rh_out_of_records();
        }
    }
    if ((*out = rh_handle_find(RH_HANDLE_STREAM, own->handles[device->ordinal])) != NULL)
        return RH_OK;
    RH_TRY(rh_stream_create(device, RH_STREAM_BLOCKING, 0, out));
    ((rh_stream_state *)*out)->per_thread = true;
    own->handles[device->ordinal] = (*out)->handle;
    return RH_OK;
}

__attribute__((noinline)) static rh_status find_or_create(const void *handle, rh_stream **out) {
    if ((*out = rh_handle_find(RH_HANDLE_STREAM, handle)) != NULL)
        return rh_fault();
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    if (handle == NULL || handle == RH_STREAM_LEGACY)
        return rh_stream_null(device, out);
    if (handle == RH_STREAM_PER_THREAD)
        return find_per_thread(device, out);
    return rh_fail(RH_STREAM_DESTROYED, "stream = %p was destroyed, or never made", handle);
}

rh_status rh_stream_find(const void *handle, rh_stream **out) {
    const rh_device *device = rh_this_caller.device;
    if (handle == NULL && device != NULL &&
        (*out = (rh_stream *)rh_device_state_of(device)->null_stream) != NULL)
        return rh_fault();
    return find_or_create(handle, out);
}
