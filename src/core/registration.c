#include "core/registration.h"

#include "base/clock.h"
#include "base/pages.h"
#include "core/memory.h"
#include "core/regions.h"
#include "core/state.h"

#include <stdlib.h>

// A range that stays registered this long is meant to be used, and is pinned in the background, so
// that its first copy need not wait.
#define PIN_AFTER (2 * RH_MILLISECOND)

typedef struct {
    rh_allocation region; // This and the next two are fixed.
    rh_mapping_traits traits;
    uint64_t time;
    unsigned references; // This and the two links are guarded by the lock of `pending`.
    rh_link link;
    rh_link every_link;
    pthread_mutex_t lock; // Held while pinning. Taken before the lock of `pending`.
    atomic_bool pinned;
    atomic_bool failed; // Only a kernel is reason enough to try again.
    bool ended;
} registration;

// Those that a kernel could not reach yet, the oldest first.
static struct {
    pthread_mutex_t lock;
    rh_link list;
    atomic_uint count;
} pending = {.lock = PTHREAD_MUTEX_INITIALIZER, .list = RH_LIST_INIT(pending.list)};

static rh_link everyone = RH_LIST_INIT(everyone);

static void release(registration *own) {
    pthread_mutex_lock(&pending.lock);
    const bool last = --own->references == 0;
    if (last)
        rh_list_remove(&own->every_link);
    pthread_mutex_unlock(&pending.lock);
    if (last)
        free(own);
}

static void leave_pending(registration *own) {
    pthread_mutex_lock(&pending.lock);
    pending.count -= !rh_list_empty(&own->link);
    rh_list_remove(&own->link);
    pthread_mutex_unlock(&pending.lock);
}

static rh_status check_not_ours(const char *base, size_t size) {
    const char *last = base + size - 1;
    for (const char *at = base; at <= last;
         at += RH_SPAN_GRANULE - (uintptr_t)at % RH_SPAN_GRANULE) {
        rh_allocation found;
        if (rh_heap_find(at, &found))
            return rh_fail(found.kind == RH_MEM_PINNED ? RH_ALREADY_REGISTERED : RH_BAD_ARGUMENT,
                           "the memory at %p is the runtime's own", (const void *)at);
    }
    return RH_OK;
}

static rh_status pin_locked(registration *own) {
    const rh_device *device = rh_device_at(own->region.device);
    char *base = own->region.base;
    const size_t size = own->region.size;
    rh_mapping_traits traits;
    const rh_status status = rh_mappings_inspect(base, size, &traits);
    if (status == RH_BAD_ARGUMENT || check_not_ours(base, size) != RH_OK)
        return rh_fail(RH_NOT_FOUND, "the %zu bytes registered at %p are gone: %s", size,
                       (void *)base, rh_failure_text());
    RH_TRY(status);
    // Pinning gives every page its memory anyway, but the driver does that on one thread.
    if (traits.writable && !traits.shared && size >= RH_HUGE_PAGE_BYTES &&
        rh_pages_untouched(base, size)) {
        RH_TRY(rh_pages_check_room(size));
        rh_pages_prefer_huge(base, size);
        rh_pages_populate(base, size);
    }
    return device->backend->pin(device->unit, base, size, traits.writable);
}

// RH_NOT_FOUND when the program has unmapped the range.
static rh_status pin(registration *own) {
    if (own->pinned)
        return RH_OK;
    rh_status status = RH_OK;
    pthread_mutex_lock(&own->lock);
    if (!own->pinned && !own->ended) {
        status = pin_locked(own);
        own->pinned = status == RH_OK;
        own->failed = status != RH_OK;
    }
    if (status == RH_OK || status == RH_NOT_FOUND)
        leave_pending(own);
    pthread_mutex_unlock(&own->lock);
    return status;
}

static registration *oldest_pending(bool skip_failed) {
    registration *found = NULL;
    pthread_mutex_lock(&pending.lock);
    RH_LIST_EACH (link, &pending.list) {
        registration *own = RH_CONTAINER(link, registration, link);
        if (!skip_failed || !own->failed) {
            found = own;
            own->references++;
            break;
        }
    }
    pthread_mutex_unlock(&pending.lock);
    return found;
}

static void pin_in_background(rh_timer *timer) {
    for (registration *own; !rh_process_ending() && (own = oldest_pending(true)) != NULL;) {
        const bool due = own->time + PIN_AFTER <= rh_now();
        if (due && pin(own) != RH_OK)
            rh_log(RH_LOG_INFO, "a registered range is not pinned yet: %s", rh_failure_text());
        release(own);
        if (!due) {
            rh_timer_arm(timer);
            return;
        }
    }
}

rh_status rh_registrations_pin_all(void) {
    for (registration *own; pending.count > 0 && (own = oldest_pending(false)) != NULL;) {
        const rh_status status = pin(own);
        release(own);
        if (status == RH_NOT_FOUND)
            rh_log(RH_LOG_ERROR, "a launch skips a registration, since %s", rh_failure_text());
        else if (status != RH_OK)
            return rh_fail(status, "cannot pin a registered range: %s", rh_failure_text());
    }
    return RH_OK;
}

static void unpin_if_gone(registration *own) {
    const rh_device *device = rh_device_at(own->region.device);
    rh_mapping_traits traits;
    pthread_mutex_lock(&own->lock);
    if (own->pinned && !own->ended &&
        rh_mappings_inspect(own->region.base, own->region.size, &traits) == RH_BAD_ARGUMENT) {
        own->failed = true;
        own->pinned = false;
        device->backend->unpin(device->unit, own->region.base);
    }
    pthread_mutex_unlock(&own->lock);
}

// Trades a reference to `own` for one to the next; NULL stands for both ends of the list.
static registration *step(registration *own) {
    pthread_mutex_lock(&pending.lock);
    rh_link *link = own != NULL ? own->every_link.next : everyone.next;
    registration *next = NULL;
    if (link != &everyone) {
        next = RH_CONTAINER(link, registration, every_link);
        next->references++;
    }
    pthread_mutex_unlock(&pending.lock);
    if (own != NULL)
        release(own);
    return next;
}

void rh_registrations_unpin_gone(void) {
    for (registration *own = NULL; (own = step(own)) != NULL;)
        unpin_if_gone(own);
}

static bool any_kernel_may_run(void) {
    for (rh_device *device = NULL; (device = rh_device_next_open(device)) != NULL;)
        if (rh_lanes_stalling(rh_device_lanes(device)))
            return true;
    return false;
}

static rh_status pin_now_or_later(registration *own) {
    static rh_timer timer = {.run = pin_in_background, .delay = PIN_AFTER, .slow = true};
    // Before the check: a launch announces its stall, and then looks at the list.
    pthread_mutex_lock(&pending.lock);
    rh_list_append(&pending.list, &own->link);
    rh_list_append(&everyone, &own->every_link);
    pending.count++;
    pthread_mutex_unlock(&pending.lock);
    const bool deferred = rh_settings_get()->defer_pinning && rh_pages_populate_is_safe() &&
                          !any_kernel_may_run() && rh_timer_arm(&timer);
    return deferred ? RH_OK : pin(own);
}

static rh_status end(void *base) {
    rh_allocation *region = rh_regions_remove(base, RH_ORIGIN_REGISTRATION);
    if (region == NULL)
        return rh_fail(RH_NOT_REGISTERED, "another thread unregistered %p", base);
    registration *own = region->owner;
    const rh_device *device = rh_device_at(region->device);
    pthread_mutex_lock(&own->lock);
    own->ended = true;
    leave_pending(own);
    pthread_mutex_unlock(&own->lock);
    if (own->pinned)
        device->backend->unpin(device->unit, base);
    release(own);
    return RH_OK;
}

rh_status rh_host_register(rh_device *device, void *base, size_t size, uint32_t flags) {
    if (base == NULL || size == 0)
        return rh_fail(RH_BAD_ARGUMENT, "cannot register %zu bytes at %p", size, base);
    rh_mapping_traits traits;
    RH_TRY(rh_mappings_inspect(base, size, &traits));
    RH_TRY(check_not_ours(base, size));
    RH_TRY(rh_device_open(device));
    registration *own = malloc(sizeof *own);
    if (own == NULL)
        return rh_out_of_records();
    *own = (registration){.region = {.base = base,
                                     .size = size,
                                     .owner = own,
                                     .kind = RH_MEM_REGISTERED,
                                     .origin = RH_ORIGIN_REGISTRATION,
                                     .device = device->ordinal,
                                     .flags = flags},
                          .traits = traits,
                          .time = rh_now(),
                          .references = 1,
                          .link = RH_LIST_INIT(own->link),
                          .every_link = RH_LIST_INIT(own->every_link),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .pinned = device->backend->is_host};
    rh_status status = rh_regions_insert(&own->region);
    if (status != RH_OK)
        free(own);
    else if (!device->backend->is_host && (status = pin_now_or_later(own)) != RH_OK)
        (void)end(base);
    return status;
}

rh_status rh_host_unregister(void *base) {
    if (base == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "the pointer is NULL");
    RH_TRY(rh_fault());
    rh_allocation found; // Not from the heaps, which may have reused an unmapped range.
    if (!rh_regions_find(base, 1, &found) || found.origin != RH_ORIGIN_REGISTRATION)
        return rh_fail(RH_NOT_REGISTERED, "%p is not registered", base);
    if (found.base != base)
        return rh_fail(RH_NOT_REGISTERED, "%p is %td bytes into the range registered at %p", base,
                       (char *)base - found.base, (void *)found.base);
    RH_TRY(rh_memory_wait_for_users(&found));
    return end(base);
}

rh_status rh_host_device_pointer(void *address, void **out) {
    const rh_allocation found = rh_memory_find(address);
    if (!rh_allocation_live(&found) || found.kind == RH_MEM_DEVICE)
        return rh_fail(RH_BAD_ARGUMENT, "%p is not pinned or registered host memory", address);
    const rh_status status = found.origin == RH_ORIGIN_REGISTRATION ? pin(found.owner) : RH_OK;
    if (status == RH_OK)
        *out = address;
    return status == RH_NOT_FOUND ? RH_BAD_ARGUMENT : status;
}

rh_mapping_traits rh_registration_traits(const rh_allocation *allocation) {
    return ((const registration *)allocation->owner)->traits;
}

bool rh_registration_pin(const rh_allocation *allocation) {
    registration *own = allocation->owner;
    return own->pinned || (!own->failed && pin(own) == RH_OK);
}
