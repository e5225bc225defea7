// Creating, describing and waiting for streams.
#include "base/util.h"
#include "hip/convert.h"
#include "hip/observed.h"

#include <string.h>

static rh_status create(hipStream_t *stream, unsigned flags, int priority, rh_stream **out) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    RH_NEED(stream);
    RH_TRY(rh_hip_check_flags(flags, hipStreamNonBlocking));
    const rh_stream_kind kind =
        flags == hipStreamNonBlocking ? RH_STREAM_INDEPENDENT : RH_STREAM_BLOCKING;
    RH_TRY(rh_stream_create(device, kind, priority, out));
    *stream = (hipStream_t)(*out)->handle;
    return RH_OK;
}

hipError_t hipStreamCreate(hipStream_t *stream) {
    rh_stream *made;
    return RH_HIP(create(stream, hipStreamDefault, 0, &made));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    rh_stream *made;
    return RH_HIP(create(stream, flags, 0, &made));
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
    rh_stream *made;
    return RH_HIP(create(stream, flags, priority, &made));
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    RH_HIP_TRY(rh_hip_start());
    if (least != NULL)
        *least = RH_PRIORITY_LOWEST;
    if (greatest != NULL)
        *greatest = RH_PRIORITY_HIGHEST;
    return RH_HIP(RH_OK);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    return RH_HIP(rh_stream_destroy(found));
}

hipError_t hipStreamQuery(hipStream_t stream) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    return RH_HIP(rh_stream_query(found));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    return RH_HIP(rh_observed_stream_synchronize(found));
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(stream);
    RH_HIP_NEED(flags);
    *flags = found->kind == RH_STREAM_INDEPENDENT ? hipStreamNonBlocking : hipStreamDefault;
    return RH_HIP(RH_OK);
}

hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(priority);
    *priority = found->priority;
    return RH_HIP(RH_OK);
}

hipError_t hipStreamGetId(hipStream_t stream, unsigned long long *id) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(id);
    *id = found->id;
    return RH_HIP(RH_OK);
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device) {
    rh_stream *found;
    RH_HIP_NEED(device);
    RH_HIP_TRY(rh_stream_find(stream, &found));
    *device = found->device->ordinal;
    return RH_HIP(RH_OK);
}

int hipGetStreamDeviceId(hipStream_t stream) {
    rh_stream *found;
    return rh_stream_find(stream, &found) == RH_OK ? found->device->ordinal : -1;
}

#define MASK_WORD_BITS 32

// Word `index` of the mask that names all the device's compute units.
static uint32_t all_units(const rh_device *device, size_t index) {
    const size_t units = (size_t)device->info.compute_units, before = index * MASK_WORD_BITS;
    return (uint32_t)((UINT64_C(1) << rh_min(units - rh_min(units, before), MASK_WORD_BITS)) - 1);
}

// The mask is a hint that is kept and read back: kernels still use every compute unit.
hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask) {
    rh_stream *made;
    RH_HIP_TRY(rh_hip_start());
    if (stream == NULL)
        return RH_HIP(rh_fail(RH_BAD_HANDLE, "stream is NULL"));
    if (words == 0 || mask == NULL)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "the mask is empty"));
    RH_HIP_TRY(create(stream, hipStreamDefault, 0, &made));
    for (size_t i = 0; i < rh_min(words, RH_COUNT(made->hints.units)); i++)
        made->hints.units[i] = mask[i] & all_units(made->device, i);
    return RH_HIP(RH_OK);
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask) {
    static const rh_stream_hints no_hints;
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(mask);
    const size_t needed = rh_divide_up((size_t)found->device->info.compute_units, MASK_WORD_BITS);
    if (words < needed)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "the mask needs %zu words, not %u", needed, words));
    const uint32_t *units = found->hints.units;
    const bool masked = memcmp(units, no_hints.units, sizeof no_hints.units) != 0;
    for (size_t i = 0; i < needed; i++)
        mask[i] = masked && i < RH_COUNT(no_hints.units) ? units[i] : all_units(found->device, i);
    return RH_HIP(RH_OK);
}

hipError_t hipStreamGetAttribute(hipStream_t stream, hipStreamAttrID id,
                                 hipStreamAttrValue *value) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(value);
    const uint32_t policy = found->hints.wait_policy;
    if (id == hipStreamAttributePriority)
        value->priority = found->priority;
    else if (id == hipStreamAttributeSynchronizationPolicy)
        value->syncPolicy = policy == 0 ? hipSyncPolicyAuto : (hipSynchronizationPolicy)policy;
    else
        return RH_HIP(rh_hip_bad_choice("attribute", (int)id));
    return RH_HIP(RH_OK);
}

hipError_t hipStreamSetAttribute(hipStream_t stream, hipStreamAttrID id,
                                 const hipStreamAttrValue *value) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(value);
    if (id != hipStreamAttributeSynchronizationPolicy)
        return RH_HIP(rh_hip_bad_choice("attribute", (int)id));
    if (value->syncPolicy < hipSyncPolicyAuto || value->syncPolicy > hipSyncPolicyBlockingSync)
        return RH_HIP(rh_hip_bad_choice("syncPolicy", (int)value->syncPolicy));
    found->hints.wait_policy = value->syncPolicy;
    return RH_HIP(RH_OK);
}

hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src) {
    rh_stream *to, *from;
    RH_HIP_TRY(rh_stream_find(dst, &to));
    RH_HIP_TRY(rh_stream_find(src, &from));
    to->hints.wait_policy = from->hints.wait_policy;
    return RH_HIP(RH_OK);
}
