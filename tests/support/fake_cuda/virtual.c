// The fake driver's virtual memory, which deals in whole granules only.
#include "support/fake_cuda/memory.h"

#include "alloc/handles.h"
#include "alloc/intervals.h"
#include "base/pages.h"

#include <stdlib.h>

static rh_intervals reservations;

static bool is_whole(CUaddress base, size_t size) {
    return size > 0 && ((uintptr_t)base | size) % FAKE_GRANULE == 0;
}

static bool is_gpu(CUmemLocation location) {
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id >= 0 &&
           location.id < fake.device_count;
}

static bool is_known(const CUmemAllocationProp *properties) {
    return properties->type == CU_MEM_ALLOCATION_TYPE_PINNED && is_gpu(properties->location) &&
           (properties->handle_types & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) == 0 &&
           properties->windows_metadata == NULL;
}

// Whether mappings cover the range exactly.
static bool is_tiled(char *base, size_t size) {
    char *at = base;
    while (at < base + size) {
        const fake_region *region = fake_region_find(at, 1);
        if (region == NULL || region->type != FAKE_MAPPED || region->range.base != at)
            return false;
        at += region->range.size;
    }
    return size > 0 && at == base + size;
}

CUmemHandle fake_handle_create(fake_physical *physical) {
    rh_handle handle;
    if (rh_handle_create(RH_HANDLE_MEMORY, physical, &handle) != RH_OK)
        abort();
    return (uintptr_t)handle;
}

fake_physical *fake_handle_find(CUmemHandle handle) {
    return rh_handle_find(RH_HANDLE_MEMORY, (void *)handle);
}

CUresult cuMemGetAllocationGranularity(size_t *out, const CUmemAllocationProp *properties,
                                       int option) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_known(properties) && (option == 0 || option == 1), FAKE_INVALID_VALUE);
    *out = FAKE_GRANULE;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUaddress *out, size_t size, size_t alignment, CUaddress hint,
                             uint64_t flags) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    FAKE_RULE(is_whole(hint, size) && (alignment & (alignment - 1)) == 0 && flags == 0,
              FAKE_INVALID_VALUE);
    if (size > RH_MAX_BYTES || alignment > RH_MAX_BYTES ||
        rh_pages_reserve(size, rh_max(alignment, FAKE_GRANULE), hint, out) != RH_OK)
        return FAKE_OUT_OF_MEMORY;
    rh_allocation *reservation = fake_new(sizeof *reservation);
    *reservation = (rh_allocation){.base = *out, .size = size};
    if (rh_intervals_insert(&reservations, reservation) != RH_OK)
        abort();
    fake.usage.reservations++;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUaddress base, size_t size) {
    FAKE_ENTER(FAKE_PLAIN);
    rh_allocation *reservation = rh_intervals_find(&reservations, base, 1);
    FAKE_RULE(reservation != NULL && reservation->base == base && reservation->size == size,
              FAKE_INVALID_VALUE);
    FAKE_RULE(fake_region_find(base, size) == NULL, FAKE_INVALID_VALUE);
    rh_intervals_remove(&reservations, reservation);
    free(reservation);
    rh_pages_unmap(base, size);
    fake.usage.reservations--;
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemHandle *out, size_t size, const CUmemAllocationProp *properties,
                     uint64_t flags) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    FAKE_RULE(is_whole(NULL, size) && is_known(properties) && flags == 0, FAKE_INVALID_VALUE);
    fake_physical *physical;
    FAKE_TRY(fake_physical_create(&fake.devices[properties->location.id], size,
                                  properties->handle_types != 0, &physical));
    *out = fake_handle_create(physical);
    return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemHandle handle) {
    FAKE_ENTER(FAKE_PLAIN);
    fake_physical *physical = rh_handle_destroy(RH_HANDLE_MEMORY, (void *)handle);
    FAKE_RULE(physical != NULL, FAKE_INVALID_VALUE);
    fake_physical_release(physical);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUaddress base, size_t size, size_t offset, CUmemHandle handle, uint64_t flags) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    fake_physical *physical = fake_handle_find(handle);
    const rh_allocation *reservation = rh_intervals_find(&reservations, base, 1);
    FAKE_RULE(physical != NULL && is_whole(base, size) && flags == 0, FAKE_INVALID_VALUE);
    FAKE_RULE(reservation != NULL && rh_allocation_holds(reservation, base, size),
              FAKE_INVALID_VALUE);
    FAKE_RULE(fake_region_find(base, size) == NULL, FAKE_INVALID_VALUE);
    if (offset != 0 || size != physical->size)
        return FAKE_NOT_SUPPORTED;
    fake_region_add(&(fake_region){
        {.base = base, .size = size}, FAKE_MAPPED, physical->device, .physical = physical});
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUaddress base, size_t size) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_tiled(base, size), FAKE_INVALID_VALUE);
    for (fake_region *region; (region = fake_region_find(base, size)) != NULL;)
        fake_region_remove(region);
    return CUDA_SUCCESS;
}

static void set_access(char *base, size_t size, const CUmemAccessDesc *access) {
    const unsigned bit = fake_bit(&fake.devices[access->location.id]);
    const bool writes = access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    for (char *at = base; at < base + size;) {
        fake_region *region = fake_region_find(at, 1);
        region->readers = access->flags != 0 ? region->readers | bit : region->readers & ~bit;
        region->writers = writes ? region->writers | bit : region->writers & ~bit;
        fake_region_protect(region);
        at += region->range.size;
    }
}

CUresult cuMemSetAccess(CUaddress base, size_t size, const CUmemAccessDesc *accesses,
                        size_t count) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    FAKE_RULE(is_tiled(base, size) && count > 0, FAKE_INVALID_VALUE);
    for (const CUmemAccessDesc *access = accesses; access < accesses + count; access++) {
        FAKE_RULE(is_gpu(access->location) && (unsigned)access->flags <= 3 && access->flags != 2,
                  FAKE_INVALID_VALUE);
        set_access(base, size, access);
    }
    return CUDA_SUCCESS;
}
