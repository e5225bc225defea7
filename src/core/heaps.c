#include "core/heaps.h"

#include "base/host.h"
#include "base/pages.h"
#include "base/poison.h"
#include "core/caches.h"
#include "core/regions.h"
#include "core/registration.h"
#include "core/state.h"

#define STAGING_BYTES (128 * RH_MIB)
// Packed blocks may strand this share of a GPU, and a program must get 99% of what CUDA gives it.
#define PACKED_SHARE 128

// Set when the first device opens. That device pins, and allocates managed memory, for all.
static struct {
    rh_device *device;
    rh_heap *pinned, *managed;
    size_t memory_bytes;
} host;

// The driver chooses the addresses, and refuses those of a range that was unmapped while pinned.
static rh_status acquire(const rh_device *device, rh_mem_kind kind, size_t size, void **out) {
    const rh_status status = device->backend->acquire(device->unit, kind, size, out);
    if (status != RH_ALREADY_REGISTERED)
        return status;
    rh_registrations_unpin_gone();
    return device->backend->acquire(device->unit, kind, size, out);
}

static rh_status acquire_device(void *context, size_t size, void **out) {
    rh_device *device = context;
    rh_caches_shed_excess(device, rh_device_state_of(device)->heap, device->info.memory_bytes);
    return acquire(device, RH_MEM_DEVICE, size, out);
}

static void release(void *context, void *base, size_t size) {
    const rh_device *device = context;
    device->backend->release(device->unit, base, size);
}

static rh_status acquire_managed(void *context, size_t size, void **out) {
    const rh_device *device = context;
    rh_caches_shed_excess(NULL, host.managed, rh_min(host.memory_bytes, device->info.memory_bytes));
    return acquire(device, RH_MEM_MANAGED, size, out);
}

// A program may unmap a range that is still pinned, and the kernel then offers its addresses first.
// Unpinning that range would wait for the whole device, which a staged copy must never do.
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
    rh_caches_shed_excess(NULL, host.pinned, host.memory_bytes);
    return map_pinned(context, size, true, out);
}

static rh_status acquire_staging(void *context, size_t size, void **out) {
    const rh_device *device = context;
    rh_caches_sweep_soon();
    // A child of fork keeps a CPU device, and this heap with it.
    return map_pinned(device, size, device->backend->is_host, out);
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

rh_budget *rh_heaps_budget(const rh_device *device) {
    return device->backend->budget != NULL ? device->backend->budget(device->unit) : NULL;
}

// Under a budget, a small block in a large span strands nothing.
static rh_heap_policy policy_of(const rh_device *device) {
    return rh_heaps_budget(device) != NULL ? RH_HEAP_ROOMY : RH_HEAP_TIGHT;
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

rh_status rh_heaps_create_for_pool(rh_device *device, rh_heap **out) {
    const rh_heap_config config = {.provider = device_provider(device),
                                   .policy = RH_HEAP_ROOMY,
                                   .parent = rh_device_state_of(device)->heap,
                                   .span_budget = rh_heaps_budget(device)};
    return rh_heap_create(&config, out);
}

rh_status rh_heaps_open(rh_device *device, rh_heap **staging) {
    const rh_heap_config own = {.provider = device_provider(device),
                                .policy = policy_of(device),
                                .packing_bytes = device->info.memory_bytes / PACKED_SHARE,
                                .block_budget = rh_heaps_budget(device)};
    const rh_heap_config staged = {.provider = {acquire_staging, release_pinned, device, false},
                                   .policy = RH_HEAP_BURSTS,
                                   .limit = STAGING_BYTES};
    if (host.device == NULL)
        RH_TRY(open_host_heaps(device));
    RH_TRY(rh_heap_create(&staged, staging));
    const rh_status status = rh_heap_create(&own, &rh_device_state_of(device)->heap);
    if (status != RH_OK)
        rh_heap_destroy(*staging);
    return status;
}

rh_heap *rh_heaps_of(const rh_device *device, rh_mem_kind kind) {
    if (kind == RH_MEM_DEVICE)
        return rh_device_state_of(device)->heap;
    return kind == RH_MEM_MANAGED ? host.managed : host.pinned;
}

size_t rh_heaps_host_bytes(void) {
    return host.memory_bytes;
}
