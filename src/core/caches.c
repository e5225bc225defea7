#include "core/caches.h"

#include "base/clock.h"
#include "core/heaps.h"
#include "core/state.h"

// A span goes back after one or two seconds without use.
#define SWEEP_PERIOD RH_SECOND
#define IDLE_PERIODS 2
// A heap that must grow first sheds idle spans beyond this share of its memory, so that a program
// whose sizes never repeat does not fill the machine between sweeps.
#define IDLE_SHARE 8

// Held while spans go back, so that a refused allocation tries again only once they have arrived.
// Only those allocations ever wait for it.
static pthread_mutex_t release_lock = PTHREAD_MUTEX_INITIALIZER;

// The driver's frees wait for the whole device, so they are made only while it is held idle.
// NULL stands for every device.
static bool trim_if_idle(rh_device *only, rh_heap *heap, unsigned periods, size_t keep) {
    if (pthread_mutex_trylock(&release_lock) != 0)
        return false;
    uint64_t held = 0;
    bool idle = true;
    for (rh_device *device = NULL; idle && (device = rh_device_next_open(device)) != NULL;) {
        if ((only != NULL && device != only) || device->backend->is_host)
            continue;
        idle = rh_lanes_hold_idle(rh_device_lanes(device));
        held |= (uint64_t)idle << device->ordinal;
    }
    const bool trimmed = idle && rh_heap_trim_one(heap, periods, keep);
    for (; held != 0; held &= held - 1)
        rh_lanes_release_idle(rh_device_lanes(rh_device_at((int)rh_lowest_bit(held))));
    pthread_mutex_unlock(&release_lock);
    return trimmed;
}

void rh_caches_shed_excess(rh_device *only, rh_heap *heap, size_t memory_bytes) {
    const rh_heap_usage usage = rh_heap_measure(heap);
    const size_t allowed = memory_bytes / IDLE_SHARE;
    if (usage.idle <= allowed)
        return;
    while (trim_if_idle(only, heap, 0, usage.reserved - usage.idle + allowed / 2)) {
    }
}

// Returns whether the heap still has idle spans.
static bool sweep_heap(rh_device *only, rh_heap *heap) {
    rh_heap_age(heap);
    while (rh_heap_measure(heap).idle > 0)
        if (!trim_if_idle(only, heap, IDLE_PERIODS, 0))
            return true;
    return false;
}

static rh_status poll_deferred(rh_lane *lane, void *context) {
    if (rh_lane_peek(lane, lane->submitted) == RH_NOT_READY)
        *(bool *)context = true;
    return RH_OK;
}

static void sweep(rh_timer *timer) {
    bool again = false;
    if (rh_fault() != RH_OK)
        return;
    for (rh_device *device = NULL; (device = rh_device_next_open(device)) != NULL;) {
        rh_lanes *lanes = rh_device_lanes(device);
        (void)rh_lanes_each(lanes, poll_deferred, &again);
        rh_pools_settle(device);
        again |= sweep_heap(device, rh_device_state_of(device)->heap);
        (void)sweep_heap(NULL, lanes->staging);
        again |= rh_heap_reserved(lanes->staging) > 0; // Nothing tells when it becomes idle.
    }
    again |= sweep_heap(NULL, rh_heaps_of(NULL, RH_MEM_PINNED));
    again |= sweep_heap(NULL, rh_heaps_of(NULL, RH_MEM_MANAGED));
    if (again)
        rh_timer_arm(timer);
}

void rh_caches_sweep_soon(void) {
    static rh_timer timer = {.run = sweep, .delay = SWEEP_PERIOD, .slow = true};
    rh_timer_arm(&timer);
}

rh_status rh_caches_free_bytes(rh_device *device, size_t *out) {
    RH_TRY(device->backend->free_bytes(device->unit, out));
    if (rh_heaps_budget(device) == NULL) {
        const rh_heap_usage usage = rh_heap_measure(rh_device_state_of(device)->heap);
        *out = rh_min(*out + usage.reserved - usage.used, device->info.memory_bytes);
    }
    return RH_OK;
}

static void trim_all(rh_heap *heap) {
    while (rh_heap_trim_one(heap, 0, 0)) {
    }
}

// The free bytes in spans that hold live blocks.
static size_t holes(rh_heap *heap) {
    const rh_heap_usage usage = rh_heap_measure(heap);
    return usage.reserved - usage.used - usage.idle;
}

static bool make_room_locked(rh_device *device, rh_mem_kind kind, size_t size) {
    if (kind != RH_MEM_DEVICE) {
        if (size <= rh_heaps_host_bytes())
            trim_all(rh_heaps_of(device, kind));
        return size <= rh_heaps_host_bytes();
    }
    const size_t in_pools = rh_pools_spare_bytes(device); // First, since it may become `room`.
    size_t room;
    if (size > device->info.memory_bytes || rh_caches_free_bytes(device, &room) != RH_OK)
        return false;
    if (size > room + in_pools)
        return false;
    const size_t scattered =
        rh_heaps_budget(device) != NULL ? 0 : holes(rh_device_state_of(device)->heap);
    if (in_pools > 0 && size + RH_SPAN_GRANULE + scattered > room)
        rh_pools_trim_all(device);
    trim_all(rh_device_state_of(device)->heap);
    trim_all(rh_heaps_of(NULL, RH_MEM_MANAGED));
    return true;
}

bool rh_caches_make_room(rh_device *device, rh_mem_kind kind, size_t size) {
    pthread_mutex_lock(&release_lock);
    const bool worth_it = make_room_locked(device, kind, size);
    pthread_mutex_unlock(&release_lock);
    return worth_it;
}
