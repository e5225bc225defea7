// The fake driver's allocations and registrations.
#include "support/fake_cuda/memory.h"

#include "base/mappings.h"
#include "base/pages.h"

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    *free_bytes = fake.memory_bytes - fake_current->used_bytes;
    *total_bytes = fake.memory_bytes;
    return CUDA_SUCCESS;
}

// The driver has one space of addresses, in which a registration stays after its pages are gone.
static rh_status reserve_unknown(size_t size, CUaddress *out) {
    RH_TRY(rh_pages_reserve(size, FAKE_GRANULE, NULL, out));
    if (fake_region_find(*out, size) == NULL)
        return RH_OK;
    void *shunned = *out;
    const rh_status status = reserve_unknown(size, out);
    rh_pages_unmap(shunned, size);
    return status;
}

CUresult fake_block_create(fake_region_type type, fake_physical *physical, size_t size,
                           CUaddress *out) {
    const rh_status status = reserve_unknown(physical->size, out);
    if (status == RH_OK)
        fake_region_add(&(fake_region){{.base = *out, .size = size},
                                       type,
                                       fake_current,
                                       physical,
                                       .readers = fake_bit(fake_current),
                                       .writers = fake_bit(fake_current)});
    fake_physical_release(physical);
    return status == RH_OK ? CUDA_SUCCESS : FAKE_OUT_OF_MEMORY;
}

// Takes the region that starts at `base` away, once the work that is queued now is done.
static CUresult remove_when_idle(CUaddress base, unsigned types, size_t *size) {
    fake_region *region = fake_region_find(base, 1);
    FAKE_RULE(region != NULL && region->range.base == base && (types & 1U << region->type),
              FAKE_INVALID_VALUE);
    fake_wait_for_device(region->physical != NULL ? region->device : NULL);
    FAKE_RULE(fake_region_find(base, 1) == region, FAKE_INVALID_VALUE);
    *size = region->range.size;
    fake_region_remove(region);
    return CUDA_SUCCESS;
}

CUresult fake_block_destroy(CUaddress base, unsigned types) {
    size_t size = 0;
    FAKE_TRY(remove_when_idle(base, types, &size));
    rh_pages_unmap(base, rh_round_up(size, FAKE_GRANULE));
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUaddress *out, size_t size) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(size > 0, FAKE_INVALID_VALUE);
    if (size > RH_MAX_BYTES)
        return FAKE_OUT_OF_MEMORY;
    fake_physical *physical;
    FAKE_TRY(fake_physical_create(fake_current, rh_round_up(size, FAKE_GRANULE), false, &physical));
    return fake_block_create(FAKE_ALLOCATED, physical, size, out);
}

CUresult cuMemAllocManaged(CUaddress *out, size_t size, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(size > 0 && (flags == 1 || flags == 2), FAKE_INVALID_VALUE);
    if (size > RH_MAX_BYTES || rh_pages_map(rh_round_up(size, FAKE_GRANULE), out) != RH_OK)
        return FAKE_OUT_OF_MEMORY;
    fake_region_add(&(fake_region){{.base = *out, .size = size},
                                   FAKE_MANAGED,
                                   fake_current,
                                   .readers = FAKE_EVERY_DEVICE,
                                   .writers = FAKE_EVERY_DEVICE});
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUaddress base) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    return fake_block_destroy(base, 1U << FAKE_ALLOCATED | 1U << FAKE_MANAGED);
}

CUresult cuMemHostRegister_v2(void *base, size_t size, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(base != NULL && size > 0 && flags <= 0xF, FAKE_INVALID_VALUE);
    if (fake_region_find(base, size) != NULL) {
        // Only the back end's own page of gates may meet a pin that it cannot know of.
        FAKE_RULE(size == RH_PAGE_BYTES && (uintptr_t)base % RH_HUGE_PAGE_BYTES == 0,
                  FAKE_ALREADY_REGISTERED);
        return FAKE_ALREADY_REGISTERED;
    }
    const bool writes = !(flags & CU_MEMHOSTREGISTER_READ_ONLY);
    rh_mapping_traits traits;
    if (rh_mappings_inspect(base, size, &traits) != RH_OK || (writes && !traits.writable))
        return FAKE_INVALID_VALUE;
    if (fake.refuses_pins)
        return FAKE_OUT_OF_MEMORY;
    const unsigned users =
        flags & CU_MEMHOSTREGISTER_PORTABLE ? FAKE_EVERY_DEVICE : fake_bit(fake_current);
    fake_region_add(&(fake_region){{.base = base, .size = size},
                                   FAKE_REGISTERED,
                                   fake_current,
                                   .readers = users,
                                   .writers = writes ? users : 0});
    fake.usage.pinned_bytes += size;
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *base) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    FAKE_RULE(fake_region_find(base, 1) != NULL, FAKE_NOT_REGISTERED);
    size_t size = 0;
    FAKE_TRY(remove_when_idle(base, 1U << FAKE_REGISTERED, &size));
    fake.usage.pinned_bytes -= size;
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer_v2(CUaddress *out, void *address, unsigned flags) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    const fake_region *region = fake_region_find(address, 1);
    FAKE_RULE(flags == 0 && region != NULL && region->type == FAKE_REGISTERED, FAKE_INVALID_VALUE);
    *out = address;
    return CUDA_SUCCESS;
}
