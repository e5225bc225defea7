// Advice about managed memory, and questions about that advice.
#include "base/util.h"
#include "core/advice.h"
#include "core/memory.h"
#include "hip/convert.h"

// The core's places are HIP's device numbers, hipCpuDeviceId and hipInvalidDeviceId among them.

static rh_status place_of(hipMemLocation location, int *place) {
    *place = location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
    if (location.type == hipMemLocationTypeInvalid ||
        location.type > hipMemLocationTypeHostNumaCurrent)
        return rh_hip_bad_choice("location.type", (int)location.type);
    if (location.type == hipMemLocationTypeDevice && location.id < 0)
        return rh_fail(RH_BAD_DEVICE, "there is no device %d", location.id);
    return RH_OK;
}

static rh_status advise(const void *ptr, size_t size, hipMemoryAdvise advice, int place) {
    RH_TRY(rh_hip_start());
    switch (advice) {
    case hipMemAdviseSetReadMostly:
    case hipMemAdviseUnsetReadMostly:
        return rh_advice_give(ptr, size, RH_ADVICE_READ_MOSTLY, advice == hipMemAdviseSetReadMostly,
                              RH_PLACE_HOST);
    case hipMemAdviseSetPreferredLocation:
    case hipMemAdviseUnsetPreferredLocation:
        return rh_advice_give(ptr, size, RH_ADVICE_PREFERRED,
                              advice == hipMemAdviseSetPreferredLocation, place);
    case hipMemAdviseSetAccessedBy:
    case hipMemAdviseUnsetAccessedBy:
        return rh_advice_give(ptr, size, RH_ADVICE_ACCESSED_BY, advice == hipMemAdviseSetAccessedBy,
                              place);
    case hipMemAdviseSetCoarseGrain:
    case hipMemAdviseUnsetCoarseGrain:
        return rh_advice_set_coarse(ptr, size, advice == hipMemAdviseSetCoarseGrain);
    }
    return rh_hip_bad_choice("advice", (int)advice);
}

hipError_t hipMemAdvise(const void *ptr, size_t size, hipMemoryAdvise advice, int device) {
    return RH_HIP(advise(ptr, size, advice, device));
}

hipError_t hipMemAdvise_v2(const void *ptr, size_t size, hipMemoryAdvise advice,
                           hipMemLocation location) {
    int place = RH_PLACE_HOST;
    if (advice != hipMemAdviseSetReadMostly && advice != hipMemAdviseUnsetReadMostly)
        RH_HIP_TRY(place_of(location, &place));
    return RH_HIP(advise(ptr, size, advice, place));
}

static rh_status prefetch(const void *ptr, size_t size, int place, hipStream_t stream) {
    rh_stream *found;
    RH_TRY(rh_stream_find(stream, &found));
    return rh_advice_prefetch(found, ptr, size, place);
}

hipError_t hipMemPrefetchAsync(const void *ptr, size_t size, int device, hipStream_t stream) {
    return RH_HIP(prefetch(ptr, size, device, stream));
}

hipError_t hipMemPrefetchAsync_v2(const void *ptr, size_t size, hipMemLocation location,
                                  unsigned flags, hipStream_t stream) {
    int place;
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    RH_HIP_TRY(place_of(location, &place));
    return RH_HIP(prefetch(ptr, size, place, stream));
}

// Every device reaches managed memory at all times, so attaching it only needs checking.
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *ptr, size_t size, unsigned flags) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    if (flags != hipMemAttachGlobal && flags != hipMemAttachHost && flags != hipMemAttachSingle)
        return RH_HIP(rh_hip_bad_flags(flags));
    if (flags == hipMemAttachSingle && found->kind == RH_STREAM_NULL)
        return RH_HIP(
            rh_fail(RH_BAD_ARGUMENT, "memory cannot be attached to the null stream alone"));
    const rh_allocation allocation = rh_memory_find(ptr);
    const bool reached = allocation.origin == RH_ORIGIN_NONE && ptr != NULL && size > 0 &&
                         rh_device_reaches_pageable(found->device);
    const bool whole = rh_allocation_live(&allocation) && (size == 0 || size == allocation.size);
    if (!reached && (!whole || allocation.kind == RH_MEM_DEVICE))
        return RH_HIP(
            rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p are not a managed allocation", size, ptr));
    return RH_HIP(RH_OK);
}

static void list_accessors(const rh_advice_summary *summary, int *devices, size_t capacity) {
    size_t count = 0;
    for (uint64_t left = summary->devices_access; left != 0 && count < capacity; left &= left - 1)
        devices[count++] = (int)rh_lowest_bit(left);
    if (summary->host_accesses && count < capacity)
        devices[count++] = hipCpuDeviceId;
    while (count < capacity)
        devices[count++] = hipInvalidDeviceId;
}

static hipMemRangeCoherencyMode coherency_of(const rh_advice_summary *summary) {
    const unsigned flags = summary->allocation.flags;
    const bool fine = flags == hipDeviceMallocFinegrained || flags == hipDeviceMallocUncached;
    if (summary->all_coarse || (summary->allocation.kind == RH_MEM_DEVICE && !fine))
        return hipMemRangeCoherencyModeCoarseGrain;
    return summary->some_coarse ? hipMemRangeCoherencyModeIndeterminate
                                : hipMemRangeCoherencyModeFineGrain;
}

static rh_status answer(const rh_advice_summary *summary, hipMemRangeAttribute attribute,
                        int *value, size_t size) {
    RH_NEED(value);
    const bool is_list = attribute == hipMemRangeAttributeAccessedBy;
    if (is_list ? size == 0 || size % sizeof *value != 0 : size != sizeof *value)
        return rh_fail(RH_BAD_ARGUMENT, "attribute %d does not take %zu bytes", (int)attribute,
                       size);
    const rh_mem_kind kind = summary->allocation.kind;
    if ((kind == RH_MEM_DEVICE || kind == RH_MEM_PINNED) &&
        attribute != hipMemRangeAttributeCoherencyMode)
        return rh_fail(RH_BAD_ARGUMENT, "only managed memory has attribute %d", (int)attribute);
    switch (attribute) {
    case hipMemRangeAttributeReadMostly:
        *value = summary->read_mostly;
        return RH_OK;
    case hipMemRangeAttributePreferredLocation:
        *value = summary->preferred;
        return RH_OK;
    case hipMemRangeAttributeAccessedBy:
        list_accessors(summary, value, size / sizeof *value);
        return RH_OK;
    case hipMemRangeAttributeLastPrefetchLocation:
        *value = summary->prefetched;
        return RH_OK;
    case hipMemRangeAttributeCoherencyMode:
        *value = (int)coherency_of(summary);
        return RH_OK;
    }
    return rh_hip_bad_choice("attribute", (int)attribute);
}

static rh_status answer_all(void *const *values, const size_t *valueSizes,
                            const hipMemRangeAttribute *attributes, size_t count, const void *ptr,
                            size_t size) {
    rh_advice_summary summary;
    RH_TRY(rh_hip_start());
    RH_NEED(values);
    RH_NEED(valueSizes);
    RH_NEED(attributes);
    if (count == 0)
        return rh_fail(RH_BAD_ARGUMENT, "count is 0");
    RH_TRY(rh_advice_summarise(ptr, size, &summary));
    for (size_t i = 0; i < count; i++)
        RH_TRY(answer(&summary, attributes[i], values[i], valueSizes[i]));
    return RH_OK;
}

hipError_t hipMemRangeGetAttribute(void *value, size_t valueSize, hipMemRangeAttribute attribute,
                                   const void *ptr, size_t size) {
    return RH_HIP(answer_all(&value, &valueSize, &attribute, 1, ptr, size));
}

hipError_t hipMemRangeGetAttributes(void **values, size_t *valueSizes,
                                    hipMemRangeAttribute *attributes, size_t count, const void *ptr,
                                    size_t size) {
    return RH_HIP(answer_all(values, valueSizes, attributes, count, ptr, size));
}
