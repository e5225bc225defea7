// What the core keeps behind its public devices and streams.
#pragma once

#include "copy/lane.h"
#include "core/stream.h"

#define RH_FOLLOWED_SLOTS 4

typedef struct rh_stream_state {
    rh_stream public;
    rh_lane lane;
    bool per_thread;
    rh_link link; // In its device's list.
    // The latest tickets, of the null stream and of this one, that the other is known to follow.
    _Atomic rh_ticket null_followed, followed_by_null;
    atomic_uint passes; // Calls of the null stream in a row that found nothing new to follow here.
    _Atomic rh_stream_point followed[RH_FOLLOWED_SLOTS]; // Some of those that it has waited for.
} rh_stream_state;

typedef struct {
    rh_device public;
    atomic_bool open; // Once set, the next two are fixed.
    rh_heap *heap;
    rh_lanes lanes;
    atomic_uint active_blocking_streams;
    _Atomic uint64_t enabled_peers;
    atomic_size_t limits[RH_LIMIT_COUNT]; // 0 for the default.
    _Atomic uint64_t modules_loaded;      // The registry's version when all its images were loaded.
    atomic_bool pools_freed;              // A pool may have memory to give back.
    atomic_size_t pending_free_bytes;     // Freed in streams that have not got there.

    pthread_mutex_t lock; // Guards the rest. Taken before a heap's locks, and with no lane's.
    rh_link streams;
    rh_link pools;
    rh_stream_state *_Atomic null_stream;
    struct rh_pool *_Atomic default_pool, *_Atomic current_pool;
} rh_device_state;

static inline rh_device_state *rh_device_state_of(const rh_device *device) {
    return (rh_device_state *)device;
}

static inline rh_lanes *rh_device_lanes(const rh_device *device) {
    return &rh_device_state_of(device)->lanes;
}

// Refuses what could never fit, before any sum or rounding of it.
static inline rh_status rh_device_check_size(const rh_device *device, size_t size) {
    if (size <= device->info.memory_bytes)
        return RH_OK;
    return rh_fail(RH_NO_MEMORY, "%zu bytes were asked for, and the device has %zu", size,
                   device->info.memory_bytes);
}

static inline rh_stream_state *rh_stream_state_of(rh_lane *lane) {
    return RH_CONTAINER(lane, rh_stream_state, lane);
}

static inline rh_lane *rh_stream_lane(rh_stream *stream) {
    return &((rh_stream_state *)stream)->lane;
}

// The next open device after this one, or the first after NULL; NULL at the end.
rh_device *rh_device_next_open(const rh_device *previous);
bool rh_devices_several_open(void);
// Whether exit has begun.
bool rh_process_ending(void);

// Comes before each new piece of work, and makes it wait as the null stream's rules say.
rh_status rh_stream_order(rh_stream *stream);
// Orders and submits anything but a copy.
rh_status rh_stream_submit(rh_stream *stream, const rh_command *command);
// The point after the stream's work so far.
rh_stream_point rh_stream_end(rh_stream *stream);
// Notes that the stream's later work waits for the point.
void rh_stream_note_followed(rh_stream *stream, rh_stream_point point);
// A ticket of `other` that `stream` is known to wait for, or 0.
rh_ticket rh_stream_followed(const rh_stream *stream, rh_lane *other);
rh_status rh_streams_destroy_all(rh_device *device);

void rh_memory_lend_slowly(const rh_allocation *memory, const rh_device *device);

// Comes before work on the memory is left in a stream of `device`, so that a free waits for it.
static inline void rh_memory_lend(const rh_allocation *memory, const rh_device *device) {
    if (memory->device != device->ordinal && (memory->borrowers >> device->ordinal & 1) == 0)
        rh_memory_lend_slowly(memory, device);
}

// Waits for every stream of the memory's own device, and of those that it was lent to.
rh_status rh_memory_wait_for_users(const rh_allocation *memory);
// The first step of any free, with the cause when `base` cannot be freed.
rh_status rh_memory_detach(void *base, unsigned kinds, rh_block **block, rh_allocation *out);

// Lets each pool give back what its threshold does not keep, as HIP does at every synchronisation.
void rh_pools_settle(rh_device *device);
// Bytes that the device's pools hold idle, and that are freed in streams that have not got there.
size_t rh_pools_spare_bytes(rh_device *device);
// Gives back all that is idle, whatever the thresholds say.
void rh_pools_trim_all(rh_device *device);
void rh_pools_destroy_all(rh_device *device);
// Frees a detached block of device memory in the stream's order.
rh_status rh_pool_free_block(rh_stream *stream, rh_block *block, rh_allocation *allocation);
