#include "core/virtual.h"

#include "alloc/intervals.h"
#include "base/pages.h"
#include "core/caches.h"
#include "core/regions.h"
#include "core/state.h"

#include <stdlib.h>

// In both of these, the allocation covers whole granules, and `size` is what the program asked for.
typedef struct {
    rh_allocation granules;
    size_t size;
} reservation;

typedef struct {
    rh_allocation granules; // Its owner is the backing.
    size_t size;
    bool ready; // Until then, it only keeps other mappings off its granules.
    uint8_t access[RH_MAX_DEVICES];
} mapping;

typedef struct {
    rh_backing public;
    atomic_uint given; // The references that the program may release.
} backing_state;

// Guards the mappings and their fields. Taken before the regions' lock.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rh_intervals mappings;

static rh_status check_size(size_t size) {
    if (size == 0 || size % RH_PAGE_BYTES != 0)
        return rh_fail(RH_BAD_ARGUMENT, "size = %zu is not a positive multiple of %zu", size,
                       RH_PAGE_BYTES);
    return RH_OK;
}

static size_t in_granules(const rh_device *device, size_t size) {
    return rh_round_up(size, device->info.granule_bytes);
}

rh_status rh_virtual_reserve(size_t size, size_t alignment, void *hint, void **out) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    RH_TRY(check_size(size));
    if ((alignment & (alignment - 1)) != 0)
        return rh_fail(RH_BAD_ARGUMENT, "alignment = %zu is not a power of two", alignment);
    RH_TRY(rh_pages_check_size(size));
    RH_TRY(rh_device_open(device));
    alignment = rh_max(alignment, device->info.granule_bytes);
    reservation *made = malloc(sizeof *made);
    if (made == NULL)
        return rh_out_of_records();
    const size_t bytes = in_granules(device, size);
    rh_status status = device->backend->reserve(
        device->unit, bytes, alignment, (uintptr_t)hint % alignment == 0 ? hint : NULL, out);
    if (status != RH_OK)
        goto free_record;
    *made = (reservation){{.base = *out,
                           .size = bytes,
                           .owner = made,
                           .kind = RH_MEM_DEVICE,
                           .origin = RH_ORIGIN_RESERVATION,
                           .device = device->ordinal},
                          size};
    if ((status = rh_regions_insert(&made->granules)) == RH_OK)
        return RH_OK;
    device->backend->unreserve(device->unit, *out, bytes);
free_record:
    free(made);
    return status;
}

static rh_status find_reservation_locked(const void *address, reservation **out) {
    rh_allocation found;
    if (!rh_regions_find(address, 1, &found) || found.origin != RH_ORIGIN_RESERVATION)
        return rh_fail(RH_BAD_ARGUMENT, "%p is not a reserved address", address);
    *out = found.owner;
    return RH_OK;
}

static rh_status remove_reservation_locked(void *base, size_t size, reservation **out) {
    RH_TRY(find_reservation_locked(base, out));
    const rh_allocation *granules = &(*out)->granules;
    if (granules->base != base || (*out)->size != size)
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p are not the %zu bytes reserved at %p",
                       size, base, (*out)->size, (void *)granules->base);
    const rh_allocation *mapped = rh_intervals_find(&mappings, base, granules->size);
    if (mapped != NULL)
        return rh_fail(RH_BAD_ARGUMENT, "%p is still mapped", (void *)mapped->base);
    (void)rh_regions_remove(base, RH_ORIGIN_RESERVATION);
    return RH_OK;
}

rh_status rh_virtual_unreserve(void *base, size_t size) {
    reservation *removed = NULL;
    RH_TRY(rh_fault());
    pthread_mutex_lock(&lock);
    const rh_status status = remove_reservation_locked(base, size, &removed);
    pthread_mutex_unlock(&lock);
    RH_TRY(status);
    const rh_device *device = rh_device_at(removed->granules.device);
    device->backend->unreserve(device->unit, base, removed->granules.size);
    free(removed);
    return RH_OK;
}

rh_status rh_backing_adopt(const rh_backing *model, rh_backing **out) {
    const rh_device *device = model->device;
    backing_state *made = malloc(sizeof *made);
    rh_status status = made != NULL ? RH_OK : rh_out_of_records();
    if (made != NULL) {
        *made = (backing_state){*model, 1};
        made->public.references = 1;
        status = rh_handle_create(RH_HANDLE_MEMORY, made, &made->public.handle);
    }
    if (status == RH_OK) {
        *out = &made->public;
        return RH_OK;
    }
    device->backend->physical_destroy(device->unit, model->physical);
    free(made);
    return status;
}

rh_status rh_backing_create(rh_device *device, size_t size, uint32_t type, uint32_t handle_types,
                            bool exportable, rh_backing **out) {
    RH_TRY(check_size(size));
    RH_TRY(rh_device_check_size(device, size));
    RH_TRY(rh_device_open(device));
    rh_backing model = {.device = device, .size = size, .type = type, .handle_types = handle_types};
    const size_t bytes = in_granules(device, size);
    rh_status status =
        device->backend->physical_create(device->unit, bytes, exportable, &model.physical);
    if (status == RH_NO_MEMORY && rh_caches_make_room(device, RH_MEM_DEVICE, bytes))
        status = device->backend->physical_create(device->unit, bytes, exportable, &model.physical);
    return status == RH_OK ? rh_backing_adopt(&model, out) : status;
}

rh_status rh_backing_find(const void *handle, rh_backing **out) {
    if ((*out = rh_handle_find(RH_HANDLE_MEMORY, handle)) == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "handle = %p was released, or never made", handle);
    return rh_fault();
}

static void drop_reference(rh_backing *backing) {
    if (atomic_fetch_sub(&backing->references, 1) != 1)
        return;
    (void)rh_handle_destroy(RH_HANDLE_MEMORY, backing->handle);
    backing->device->backend->physical_destroy(backing->device->unit, backing->physical);
    free(backing);
}

rh_status rh_backing_release(rh_backing *backing) {
    atomic_uint *given = &((backing_state *)backing)->given;
    unsigned count = *given;
    do {
        if (count == 0)
            return rh_fail(RH_BAD_ARGUMENT, "the handle was released already");
    } while (!atomic_compare_exchange_weak(given, &count, count - 1));
    drop_reference(backing);
    return RH_OK;
}

static rh_status find_mapping_locked(const void *address, mapping **out) {
    *out = (mapping *)rh_intervals_find(&mappings, address, 1);
    if (*out == NULL || !(*out)->ready ||
        (const char *)address >= (*out)->granules.base + (*out)->size)
        return rh_fail(RH_BAD_ARGUMENT, "nothing is mapped at %p", address);
    return RH_OK;
}

rh_status rh_backing_retain_at(const void *address, rh_backing **out) {
    mapping *found;
    pthread_mutex_lock(&lock);
    const rh_status status = find_mapping_locked(address, &found);
    if (status == RH_OK) {
        *out = found->granules.owner;
        (*out)->references++;
        ((backing_state *)*out)->given++;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static rh_status claim_granules_locked(mapping *made, size_t granule) {
    void *base = made->granules.base;
    reservation *reserved = NULL;
    RH_TRY(find_reservation_locked(base, &reserved));
    const size_t offset = (size_t)(made->granules.base - reserved->granules.base);
    if (offset + made->size > reserved->size)
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p run past the %zu bytes reserved at %p",
                       made->size, base, reserved->size, (void *)reserved->granules.base);
    if (offset % granule != 0)
        return rh_fail(RH_BAD_ARGUMENT, "%p does not start one of this device's %zu-byte granules",
                       base, granule);
    const rh_allocation *older = rh_intervals_find(&mappings, base, made->granules.size);
    if (older != NULL)
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p overlap the mapping at %p", made->size,
                       base, (void *)older->base);
    return rh_intervals_insert(&mappings, &made->granules);
}

static rh_status wait_for_null_stream(void) {
    rh_stream *stream;
    RH_TRY(rh_stream_find(NULL, &stream));
    return rh_stream_synchronize(stream);
}

// A back end may need memory to map part of a handle.
static rh_status map_physical(const mapping *made, rh_backing *backing) {
    rh_device *device = backing->device;
    const rh_allocation *place = &made->granules;
    const rh_status status =
        device->backend->map(device->unit, place->base, place->size, backing->physical);
    if (status != RH_NO_MEMORY || !rh_caches_make_room(device, RH_MEM_DEVICE, backing->size))
        return status;
    return device->backend->map(device->unit, place->base, place->size, backing->physical);
}

rh_status rh_virtual_map(void *base, size_t size, rh_backing *backing) {
    const rh_device *device = backing->device;
    RH_TRY(check_size(size));
    if (size > backing->size)
        return rh_fail(RH_BAD_ARGUMENT, "size = %zu, and the handle has %zu", size, backing->size);
    RH_TRY(wait_for_null_stream());
    mapping *made = malloc(sizeof *made);
    if (made == NULL)
        return rh_out_of_records();
    *made = (mapping){.granules = {.base = base,
                                   .size = in_granules(device, size),
                                   .id = rh_regions_next_id(),
                                   .owner = backing,
                                   .kind = RH_MEM_DEVICE,
                                   .origin = RH_ORIGIN_MAPPING,
                                   .device = device->ordinal},
                      .size = size};
    pthread_mutex_lock(&lock);
    rh_status status = claim_granules_locked(made, device->info.granule_bytes);
    pthread_mutex_unlock(&lock);
    if (status == RH_OK) {
        status = map_physical(made, backing);
        pthread_mutex_lock(&lock);
        if ((made->ready = status == RH_OK))
            backing->references++;
        else
            rh_intervals_remove(&mappings, &made->granules);
        pthread_mutex_unlock(&lock);
    }
    if (status != RH_OK)
        free(made);
    return status;
}

static rh_status check_whole_mappings_locked(char *base, size_t size) {
    RH_TRY(check_size(size));
    if (base == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "the pointer is NULL");
    for (size_t offset = 0; offset < size;) {
        mapping *found;
        RH_TRY(find_mapping_locked(base + offset, &found));
        if (found->granules.base != base + offset || found->size > size - offset)
            return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p cover only part of the mapping at %p",
                           size, (void *)base, (void *)found->granules.base);
        offset += found->size;
    }
    return RH_OK;
}

rh_status rh_virtual_check_whole(void *base, size_t size) {
    pthread_mutex_lock(&lock);
    const rh_status status = check_whole_mappings_locked(base, size);
    pthread_mutex_unlock(&lock);
    return status;
}

// Unlocks while the back end works, since that may wait for the device.
static rh_status unmap_one_locked(char *base, size_t *size) {
    mapping *found;
    RH_TRY(find_mapping_locked(base, &found));
    rh_backing *backing = found->granules.owner;
    const rh_device *device = backing->device;
    *size = found->size;
    found->ready = false;
    pthread_mutex_unlock(&lock);
    const rh_status status =
        device->backend->unmap(device->unit, base, found->granules.size, backing->physical);
    if (status == RH_OK)
        drop_reference(backing);
    pthread_mutex_lock(&lock);
    found->ready = true;
    RH_TRY(status);
    rh_intervals_remove(&mappings, &found->granules);
    free(found);
    return RH_OK;
}

rh_status rh_virtual_unmap(void *base, size_t size) {
    RH_TRY(wait_for_null_stream());
    pthread_mutex_lock(&lock);
    rh_status status = check_whole_mappings_locked(base, size);
    for (size_t offset = 0, step = 0; status == RH_OK && offset < size; offset += step)
        status = unmap_one_locked((char *)base + offset, &step);
    pthread_mutex_unlock(&lock);
    return status;
}

static rh_status set_access_locked(char *base, size_t size, const rh_device *device,
                                   rh_access access) {
    RH_TRY(check_whole_mappings_locked(base, size));
    for (size_t offset = 0; offset < size;) {
        mapping *found;
        RH_TRY(find_mapping_locked(base + offset, &found));
        size_t widest = access;
        for (int other = 0; other < RH_MAX_DEVICES; other++)
            widest = other == device->ordinal ? widest : rh_max(widest, found->access[other]);
        RH_TRY(device->backend->protect(device->unit, found->granules.base, found->granules.size,
                                        access, (rh_access)widest));
        found->access[device->ordinal] = (uint8_t)access;
        offset += found->size;
    }
    return RH_OK;
}

rh_status rh_virtual_set_access(void *base, size_t size, rh_device *device, rh_access access) {
    RH_TRY(rh_device_open(device));
    // Queued copies were checked against the old access.
    if (access != RH_ACCESS_READ_WRITE)
        RH_TRY(wait_for_null_stream());
    pthread_mutex_lock(&lock);
    const rh_status status = set_access_locked(base, size, device, access);
    pthread_mutex_unlock(&lock);
    return status;
}

rh_status rh_virtual_get_access(const void *address, const rh_device *device, rh_access *out) {
    mapping *found;
    pthread_mutex_lock(&lock);
    const rh_status status = find_mapping_locked(address, &found);
    if (status == RH_OK)
        *out = (rh_access)found->access[device->ordinal];
    pthread_mutex_unlock(&lock);
    return status;
}

void rh_virtual_describe(const void *address, rh_allocation *allocation) {
    mapping *found;
    pthread_mutex_lock(&lock);
    if (find_mapping_locked(address, &found) == RH_OK) {
        *allocation = found->granules;
        allocation->size = found->size;
    }
    pthread_mutex_unlock(&lock);
}

static rh_status check_access_locked(const char *base, size_t size, const rh_device *device,
                                     rh_access needed, bool *local) {
    *local = true;
    for (const char *at = base; at < base + size;) {
        mapping *found;
        RH_TRY(find_mapping_locked(at, &found));
        const int owner = found->granules.device;
        if (found->access[device->ordinal] < needed && found->access[owner] < needed)
            return rh_fail(RH_NO_ACCESS, "device %d may not %s the mapping at %p", device->ordinal,
                           needed == RH_ACCESS_READ ? "read" : "write",
                           (void *)found->granules.base);
        *local &= owner == device->ordinal;
        at = found->granules.base + found->size;
    }
    return RH_OK;
}

rh_status rh_virtual_check(const void *base, size_t size, const rh_device *device, rh_access needed,
                           bool *local) {
    pthread_mutex_lock(&lock);
    const rh_status status = check_access_locked(base, size, device, needed, local);
    pthread_mutex_unlock(&lock);
    return status;
}
