#include "core/caches.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/pages.h"
#include "base/poison.h"
#include "core/regions.h"
#include "core/registration.h"
#include "core/state.h"

#define STAGING_BYTES (128 * RH_MIB)
// Packed blocks may strand this share of a GPU, and a program must get 99% of what CUDA gives it.
#define PACKED_SHARE 128
// A span goes back after one or two seconds without use.
#define SWEEP_PERIOD RH_SECOND
#define IDLE_PERIODS 2
// A heap that must grow first sheds idle spans beyond this share of its memory, so that a program
// whose sizes never repeat does not fill the machine between sweeps.
#define IDLE_SHARE 8

// Set when the first device opens. That device pins, and allocates managed memory, for all.
static struct {
    rh_device *device;
    rh_heap *pinned, *managed;
    size_t memory_bytes;
} host;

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

static void shed_excess(rh_device *only, rh_heap *heap, size_t memory_bytes) {
    const rh_heap_usage usage = rh_heap_measure(heap);
    const size_t allowed = memory_bytes / IDLE_SHARE;
    if (usage.idle <= allowed)
        return;
    while (trim_if_idle(only, heap, 0, usage.reserved - usage.idle + allowed / 2)) {
    }
}

static rh_status acquire(const rh_device *device, rh_mem_kind kind, size_t size, void **out) {
    const rh_status status = device->backend->acquire(device->unit, kind, size, out);
    if (status != RH_ALREADY_REGISTERED)
        return status;
    rh_registrations_unpin_gone();
    return device->backend->acquire(device->unit, kind, size, out);
}

static rh_status acquire_device(void *context, size_t size, void **out) {
    rh_device *device = context;
    shed_excess(device, rh_device_state_of(device)->heap, device->info.memory_bytes);
    return acquire(device, RH_MEM_DEVICE, size, out);
}

static void release(void *context, void *base, size_t size) {
    const rh_device *device = context;
    device->backend->release(device->unit, base, size);
}

static rh_status acquire_managed(void *context, size_t size, void **out) {
    const rh_device *device = context;
    shed_excess(NULL, host.managed, rh_min(host.memory_bytes, device->info.memory_bytes));
    return acquire(device, RH_MEM_MANAGED, size, out);
}

// A program may unmap a range that is still pinned, and the kernel then offers its addresses first.
static rh_status map_clear_of_registrations(size_t size, void **out) {
    rh_allocation stale;
    RH_TRY(rh_pages_map(size, out));
    if (!rh_regions_find(*out, size, &stale))
        return RH_OK;
    void *shunned = *out;
    const rh_status status = map_clear_of_registrations(size, out);
    rh_pages_unmap(shunned, size);
    return status;
}

// The driver would fault the pages in one by one. Huge pages, cleared by all threads, are ten times
// as fast.
static rh_status map_pinned(const rh_device *device, size_t size, bool inherited, void **out) {
    RH_TRY(rh_pages_check_room(size));
    RH_TRY(map_clear_of_registrations(size, out));
    if (!inherited)
        rh_pages_inherit(*out, size, false);
    if (!device->backend->is_host)
        rh_pages_populate(*out, size);
    const rh_status status = device->backend->pin(device->unit, *out, size, true);
    if (status != RH_OK)
        rh_pages_unmap(*out, size);
    return status;
}

static rh_status acquire_pinned(void *context, size_t size, void **out) {
    shed_excess(NULL, host.pinned, host.memory_bytes);
    return map_pinned(context, size, true, out);
}

static rh_status acquire_staging(void *context, size_t size, void **out) {
    rh_caches_sweep_soon();
    return map_pinned(context, size, false, out);
}

static void release_pinned(void *context, void *base, size_t size) {
    const rh_device *device = context;
    device->backend->unpin(device->unit, base);
    rh_pages_unmap(base, size);
}

static void withhold_if_idle(void *base, size_t size, bool idle) {
    if (idle)
        rh_pages_inherit(base, size, false);
}

static void restore_inheritance(void *base, size_t size, bool idle) {
    (void)idle;
    rh_pages_inherit(base, size, true);
}

// fork copies pinned pages at once, and the child cannot use the cached ones.
static void before_fork(void) {
    if (rh_fault() == RH_OK)
        rh_heap_each_span(host.pinned, withhold_if_idle);
}

static void after_fork(void) {
    if (rh_fault() == RH_OK)
        rh_heap_each_span(host.pinned, restore_inheritance);
}

static rh_budget *budget_of(const rh_device *device) {
    return device->backend->budget != NULL ? device->backend->budget(device->unit) : NULL;
}

// Under a budget, a small block in a large span strands nothing.
static rh_heap_policy policy_of(const rh_device *device) {
    return budget_of(device) != NULL ? RH_HEAP_ROOMY : RH_HEAP_TIGHT;
}

// The sanitizer has no marks for a GPU's addresses.
static bool poisons_on(const rh_device *device) {
    return rh_poison_works() && device->backend->is_host;
}

static rh_provider device_provider(rh_device *device) {
    return (rh_provider){acquire_device, release, device, poisons_on(device)};
}

static rh_status open_host_heaps(rh_device *device) {
    const rh_heap_config pinned = {{acquire_pinned, release_pinned, device, rh_poison_works()},
                                   .policy = RH_HEAP_ROOMY};
    const rh_heap_config managed = {
        .provider = {acquire_managed, release, device, poisons_on(device)},
        .policy = policy_of(device)};
    RH_TRY(rh_heap_create(&pinned, &host.pinned));
    const rh_status status = rh_heap_create(&managed, &host.managed);
    if (status != RH_OK) {
        rh_heap_destroy(host.pinned);
        return status;
    }
    host.device = device;
    host.memory_bytes = rh_host_memory_total();
    if (!device->backend->is_host)
        pthread_atfork(before_fork, after_fork, NULL);
    return RH_OK;
}

rh_status rh_cache_create_pool_heap(rh_device *device, rh_heap **out) {
    const rh_heap_config config = {.provider = device_provider(device),
                                   .policy = RH_HEAP_ROOMY,
                                   .parent = rh_device_state_of(device)->heap,
                                   .span_budget = budget_of(device)};
    return rh_heap_create(&config, out);
}

rh_status rh_caches_open(rh_device *device, rh_heap **staging) {
    const rh_heap_config own = {.provider = device_provider(device),
                                .policy = policy_of(device),
                                .packing_bytes = device->info.memory_bytes / PACKED_SHARE,
                                .block_budget = budget_of(device)};
    const rh_heap_config staged = {.provider = {acquire_staging, release_pinned, device, false},
                                   .policy = RH_HEAP_ROOMY,
                                   .limit = STAGING_BYTES};
    if (host.device == NULL)
        RH_TRY(open_host_heaps(device));
    RH_TRY(rh_heap_create(&staged, staging));
    const rh_status status = rh_heap_create(&own, &rh_device_state_of(device)->heap);
    if (status != RH_OK)
        rh_heap_destroy(*staging);
    return status;
}

rh_heap *rh_cache_heap(const rh_device *device, rh_mem_kind kind) {
    if (kind == RH_MEM_DEVICE)
        return rh_device_state_of(device)->heap;
    return kind == RH_MEM_MANAGED ? host.managed : host.pinned;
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
    again |= sweep_heap(NULL, host.pinned);
    again |= sweep_heap(NULL, host.managed);
    if (again)
        rh_timer_arm(timer);
}

void rh_caches_sweep_soon(void) {
    static rh_timer timer = {.run = sweep, .delay = SWEEP_PERIOD, .slow = true};
    rh_timer_arm(&timer);
}

rh_status rh_caches_free_bytes(rh_device *device, size_t *out) {
    RH_TRY(device->backend->free_bytes(device->unit, out));
    if (budget_of(device) == NULL) {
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
        if (size <= host.memory_bytes)
            trim_all(rh_cache_heap(device, kind));
        return size <= host.memory_bytes;
    }
    const size_t in_pools = rh_pools_spare_bytes(device); // First, since it may become `room`.
    size_t room;
    if (size > device->info.memory_bytes || rh_caches_free_bytes(device, &room) != RH_OK)
        return false;
    if (size > room + in_pools)
        return false;
    const size_t scattered =
        budget_of(device) != NULL ? 0 : holes(rh_device_state_of(device)->heap);
    if (in_pools > 0 && size + RH_SPAN_GRANULE + scattered > room)
        rh_pools_trim_all(device);
    trim_all(rh_device_state_of(device)->heap);
    trim_all(host.managed);
    return true;
}

bool rh_caches_make_room(rh_device *device, rh_mem_kind kind, size_t size) {
    pthread_mutex_lock(&release_lock);
    const bool worth_it = make_room_locked(device, kind, size);
    pthread_mutex_unlock(&release_lock);
    return worth_it;
}
