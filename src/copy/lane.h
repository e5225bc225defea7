// A lane is a back end's queue that numbers its work, so that the runtime knows without a driver
// call when there is none, and may hold small copies back to send them together.
// Callable from any thread. Locks are taken in this order: one lane, its set, a heap's shard.
#pragma once

#include "alloc/heap.h"
#include "backend/backend.h"
#include "base/lock.h"
#include "base/timer.h"
#include "copy/batch.h"

#include <pthread.h>

// Counts a lane's commands from 1. Reaching a ticket means that all up to it are done.
typedef uint64_t rh_ticket;

// Runs, under the lane's lock, once the runtime learns that the ticket was reached.
typedef struct rh_deferred {
    void (*run)(struct rh_deferred *deferred);
    rh_ticket ticket;
    rh_link link;
} rh_deferred;

// All the lanes of one device. Work "stalls" when it may wait for something outside its lane, and
// so for as long as the program likes: a kernel, a host call, or a wait of any kind.
typedef struct {
    const rh_backend *backend; // This and the next three are fixed.
    int unit;
    const atomic_bool *sleeps; // Whether waits sleep.
    rh_heap *staging;
    pthread_mutex_t lock; // Guards the next two, and each lane's place in `active`.
    rh_link active;       // Lanes with work that is not known to be done, the oldest first.
    uint64_t activations;
    atomic_uint active_count;
    atomic_uint stalling;  // Lanes with stalling work, and submissions of it that are under way.
    atomic_uint copying;   // Lanes with a copy kernel.
    atomic_uint held_idle; // While this is not 0, stalling work waits to be submitted.
    atomic_size_t snapshot_bytes;
    atomic_uint long_downloads; // Under way. Staging memory has room for one large ring.
    atomic_size_t missed_bytes; // Copied while staging memory was cold.
    rh_timer warming_timer;
    rh_timer flush_timer;
    _Atomic uint64_t latest_hold; // When a lane last began to hold copies.
} rh_lanes;

typedef struct {
    rh_link link;
    uint64_t activation; // 0 for the cursor of a walk.
} rh_active_link;

typedef struct rh_lane {
    rh_lanes *lanes; // This and the next two are fixed.
    rh_queue *queue;
    void (*destroy)(struct rh_lane *lane);
    atomic_uint *group; // If its owner sets this at the start, it counts the lane while active.
    atomic_uint references;
    rh_active_link active;
    rh_ticket ticket_at_last_tick; // The flush timer's own.

    // Guards the rest; the atomics may be read without it. It is held over no wait but that of a
    // submission to a full queue.
    rh_lock lock;
    _Atomic rh_ticket submitted, completed;
    _Atomic rh_ticket marked; // By the latest checkpoint.
    // The latest work of each sort, or 0 once it is known to be done.
    _Atomic rh_ticket last_stall, last_copy_kernel, last_slow_copy;
    rh_link checkpoints, spare_checkpoints;
    unsigned spare_count;
    rh_link deferred; // In the order of their tickets.

    rh_batch *batch;               // Its copies have tickets already.
    _Atomic uint64_t held_since;   // 0 while it is empty.
    atomic_uint series;            // Small copies in a row.
    uint64_t series_time;          // When one of them last went to the queue.
    atomic_size_t staged_bytes;    // In staging memory that `deferred` will give back,
    size_t unchecked_staged_bytes; // and the part of it since the last checkpoint.
} rh_lane;

void rh_lanes_init(rh_lanes *lanes, const rh_backend *backend, int unit, const atomic_bool *sleeps,
                   rh_heap *staging);

// Calls `visit`, with no lock held, on each lane that was active when the walk began and still is.
// It stops at the first status other than RH_OK.
rh_status rh_lanes_each(rh_lanes *lanes, rh_status (*visit)(rh_lane *lane, void *context),
                        void *context);
rh_status rh_lanes_wait(rh_lanes *lanes);
// Whether any stalling work is unfinished. It may ask the device.
bool rh_lanes_stalling(rh_lanes *lanes);

// If the device is idle, keeps stalling work off it until the release, and returns true. A driver
// call that waits for the whole device is then sure to end.
bool rh_lanes_hold_idle(rh_lanes *lanes);
void rh_lanes_release_idle(rh_lanes *lanes);

// Brackets the submission of stalling work. Between the two, no copy kernel starts.
void rh_lanes_begin_stall(rh_lanes *lanes);
void rh_lanes_end_stall(rh_lanes *lanes);

// The lane starts with one reference, and is idle when that is released. `destroy` frees its
// memory.
rh_status rh_lane_init(rh_lane *lane, rh_lanes *lanes, int priority,
                       void (*destroy)(rh_lane *lane));
void rh_lane_release(rh_lane *lane);

static inline bool rh_lane_known_idle(const rh_lane *lane) {
    return lane->completed == lane->submitted;
}

// Anything but a copy, for which see routes.h.
rh_status rh_lane_submit(rh_lane *lane, const rh_command *command);
// Makes the lane's later work wait for a ticket of another.
rh_status rh_lane_follow(rh_lane *lane, rh_lane *other, rh_ticket ticket);
// Cheaper, for one who follows each ticket only once: it does not ask the device whether it must.
rh_status rh_lane_follow_unasked(rh_lane *lane, rh_lane *other, rh_ticket ticket);

// Sends the copies that are held. Before a stall begins, a kernel may still carry them.
rh_status rh_lane_flush(rh_lane *lane);

// RH_NOT_READY, with no text, until the ticket is reached.
rh_status rh_lane_poll(rh_lane *lane, rh_ticket ticket);
// For a caller that must not wait for the lane: it may say RH_NOT_READY without having looked.
rh_status rh_lane_peek(rh_lane *lane, rh_ticket ticket);
rh_status rh_lane_wait(rh_lane *lane, rh_ticket ticket);

// Runs `deferred` after all the work so far; at once, when there is none.
void rh_lane_defer(rh_lane *lane, rh_deferred *deferred);
// Takes back the newest one that `match` accepts, among the last `most`; or gives NULL.
rh_deferred *rh_lane_recall(rh_lane *lane, bool (*match)(const rh_deferred *, const void *context),
                            const void *context, unsigned most);

// For the rest of this folder.

typedef struct {
    rh_link link;
    rh_marker *marker;
    rh_marker_flags flags;
    rh_ticket ticket;
    unsigned users; // Threads that use the marker outside the lock.
    bool is_kept;   // Until it is reached. Otherwise a later one may replace it.
} rh_checkpoint;

rh_ticket rh_lane_take_ticket_locked(rh_lane *lane);
// Sends a command that has a ticket already, or needs none.
rh_status rh_lane_send_locked(rh_lane *lane, const rh_command *command);
// Finds or records the first checkpoint at or after the ticket, and keeps it.
rh_status rh_lane_checkpoint_locked(rh_lane *lane, rh_ticket ticket, rh_checkpoint **out);
rh_status rh_lane_poll_locked(rh_lane *lane, rh_ticket ticket);
void rh_lane_defer_locked(rh_lane *lane, rh_deferred *deferred);
rh_status rh_lane_send_batch_locked(rh_lane *lane);

// Sends the copies that are held, and ends their series.
static inline rh_status rh_lane_flush_locked(rh_lane *lane) {
    atomic_store_explicit(&lane->series, 0, memory_order_relaxed);
    return lane->held_since != 0 ? rh_lane_send_batch_locked(lane) : RH_OK;
}

void rh_lanes_flush_overdue(rh_timer *timer);
void rh_lanes_warm_staging(rh_timer *timer);
void rh_lanes_activate(rh_lane *lane);
void rh_lanes_deactivate(rh_lane *lane);
