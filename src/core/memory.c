#include "core/memory.h"

#include "core/advice.h"
#include "core/caches.h"
#include "core/heaps.h"
#include "core/ipc.h"
#include "core/notes.h"
#include "core/observer.h"
#include "core/regions.h"
#include "core/state.h"
#include "core/virtual.h"

rh_status rh_memory_alloc(rh_device *device, rh_mem_kind kind, size_t size, uint32_t flags,
                          void *owner, void **out) {
    *out = NULL;
    RH_TRY(rh_device_open(device));
    if (size == 0)
        return RH_OK;
    rh_allocation allocation = {.size = size,
                                .owner = owner,
                                .kind = kind,
                                .origin = RH_ORIGIN_HEAP,
                                .device = device->ordinal,
                                .flags = flags};
    RH_TRY(rh_caches_alloc(device, rh_heaps_of(device, kind), &allocation));
    *out = allocation.base;
    return RH_OK;
}

// A pool's block is freed in stream order, and the other origins have no free that waits.
void rh_memory_lend_slowly(const rh_allocation *memory, const rh_device *device) {
    if (memory->origin == RH_ORIGIN_HEAP)
        rh_heap_add_borrowers(memory->base, UINT64_C(1) << device->ordinal);
    else if (memory->origin == RH_ORIGIN_REGISTRATION || memory->origin == RH_ORIGIN_IMPORT)
        rh_regions_add_borrowers(memory->base, UINT64_C(1) << device->ordinal);
}

rh_status rh_memory_wait_for_users(const rh_allocation *memory) {
    for (uint64_t left = memory->borrowers; left != 0; left &= left - 1)
        RH_TRY(rh_lanes_wait(rh_device_lanes(rh_device_at((int)rh_lowest_bit(left)))));
    const rh_device *own = rh_device_at(memory->device);
    RH_TRY(rh_lanes_wait(rh_device_lanes(own)));
    RH_NOTIFY(RH_NOTICE_DEVICE_DONE, .device = own); // HIP promises no more than this.
    return RH_OK;
}

rh_status rh_memory_detach(void *base, unsigned kinds, rh_block **block, rh_allocation *out) {
    static const char *const names[] = {[RH_MEM_PINNED] = "pinned",
                                        [RH_MEM_REGISTERED] = "registered",
                                        [RH_MEM_MANAGED] = "managed",
                                        [RH_MEM_DEVICE] = "device"};
    RH_TRY(rh_fault());
    if ((*block = rh_heap_detach(base, kinds, out)) != NULL)
        return RH_OK;
    const rh_allocation found = rh_memory_find(base);
    if (!rh_allocation_live(&found))
        return rh_fail(RH_BAD_ARGUMENT, "%p was freed already, or never allocated", base);
    if (found.base != base)
        return rh_fail(RH_BAD_ARGUMENT, "%p is %td bytes into the allocation at %p", base,
                       (char *)base - found.base, (void *)found.base);
    return rh_fail(RH_BAD_ARGUMENT, "%p is %s memory that this call does not free", base,
                   names[found.kind]);
}

static rh_status free_memory(void *base, unsigned kinds, bool may_be_in_use) {
    rh_block *block = NULL;
    rh_allocation allocation;
    if (base == NULL)
        return RH_OK;
    rh_status status = rh_memory_detach(base, kinds, &block, &allocation);
    if (status == RH_BAD_ARGUMENT && (kinds & RH_KIND_BIT(RH_MEM_DEVICE)) &&
        rh_pool_block_is_imported(base))
        return rh_ipc_close(base);
    RH_TRY(status);
    rh_device *device = rh_device_at(allocation.device);
    rh_stream *stream = NULL;
    if (allocation.origin == RH_ORIGIN_POOL)
        status = rh_stream_null(device, &stream);
    else if (may_be_in_use)
        status = rh_memory_wait_for_users(&allocation);
    if (status != RH_OK) {
        rh_heap_attach(block, &allocation);
        return status;
    }
    if (rh_notes_exist())
        rh_advice_withdraw(&allocation);
    if (stream != NULL)
        return rh_pool_free_block(stream, block, &allocation);
    if (rh_observing != NULL && rh_observing->release != NULL && device->backend->is_host)
        rh_observing->release(block);
    else
        rh_heap_release(block);
    rh_caches_sweep_soon();
    return RH_OK;
}

rh_status rh_memory_free(void *base, unsigned kinds) {
    return free_memory(base, kinds, true);
}

rh_status rh_memory_free_unused(void *base, unsigned kinds) {
    return free_memory(base, kinds, false);
}

rh_allocation rh_memory_find(const void *address) {
    rh_allocation found;
    if (rh_heap_find(address, &found))
        return found;
    if (!rh_regions_find(address, 1, &found))
        return (rh_allocation){.kind = RH_MEM_PAGEABLE, .origin = RH_ORIGIN_NONE};
    if (found.origin == RH_ORIGIN_RESERVATION)
        rh_virtual_describe(address, &found);
    return found;
}

rh_status rh_memory_info(rh_device *device, size_t *free_bytes, size_t *total_bytes) {
    RH_TRY(rh_device_open(device));
    *total_bytes = device->info.memory_bytes;
    RH_TRY(rh_caches_free_bytes(device, free_bytes));
    if (device->backend->used_by_others != NULL)
        *free_bytes -= rh_min(*free_bytes, device->backend->used_by_others(device->unit));
    return RH_OK;
}
