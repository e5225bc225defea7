// Driver-style contexts. A context is its device, and each thread has a stack of them.
#include "base/util.h"
#include "hip/convert.h"

#define MAX_PUSHED_CONTEXTS 256

static _Thread_local uint8_t pushed[MAX_PUSHED_CONTEXTS]; // Ordinals.
static _Thread_local size_t pushed_count;

static rh_status find_context(hipCtx_t context, int *ordinal) {
    int count;
    RH_TRY(rh_device_count(&count));
    for (*ordinal = 0; *ordinal < count; (*ordinal)++)
        if ((hipCtx_t)rh_device_at(*ordinal) == context)
            return RH_OK;
    return rh_fail(RH_BAD_CONTEXT, "%p is not a context", (void *)context);
}

static rh_status push(int ordinal) {
    if (pushed_count == RH_COUNT(pushed))
        return rh_fail(RH_NO_MEMORY, "this thread has pushed %zu contexts already", pushed_count);
    pushed[pushed_count++] = (uint8_t)ordinal;
    return rh_device_select(ordinal);
}

static rh_status pop(void) {
    if (pushed_count > 0)
        pushed_count--;
    return pushed_count > 0 ? rh_device_select(pushed[pushed_count - 1]) : RH_OK;
}

hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device) {
    rh_device *found;
    RH_HIP_TRY(rh_hip_recode(rh_device_get(device, &found), RH_BAD_DEVICE, RH_BAD_ARGUMENT));
    RH_HIP_NEED(context);
    RH_HIP_TRY(rh_hip_set_device_flags(found, flags));
    *context = (hipCtx_t)found;
    return RH_HIP(push(device));
}

hipError_t hipCtxDestroy(hipCtx_t context) {
    int ordinal;
    RH_HIP_TRY(rh_hip_recode(find_context(context, &ordinal), RH_BAD_CONTEXT, RH_BAD_ARGUMENT));
    return RH_HIP(pushed_count > 0 && pushed[pushed_count - 1] == ordinal ? pop() : RH_OK);
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
    int ordinal;
    RH_HIP_TRY(find_context(context, &ordinal));
    return RH_HIP(push(ordinal));
}

hipError_t hipCtxPopCurrent(hipCtx_t *context) {
    RH_HIP_TRY(rh_hip_start());
    if (pushed_count == 0)
        return RH_HIP(rh_fail(RH_BAD_CONTEXT, "this thread has pushed no context"));
    if (context != NULL)
        *context = (hipCtx_t)rh_device_at(pushed[pushed_count - 1]);
    return RH_HIP(pop());
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
    int ordinal;
    RH_HIP_TRY(rh_hip_start());
    if (context == NULL)
        return RH_HIP(pop());
    RH_HIP_TRY(find_context(context, &ordinal));
    RH_HIP_TRY(pop());
    return RH_HIP(push(ordinal));
}

hipError_t hipCtxGetCurrent(hipCtx_t *context) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    RH_HIP_NEED(context);
    *context = (hipCtx_t)device;
    return RH_HIP(RH_OK);
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned flags) {
    int ordinal;
    RH_HIP_TRY(find_context(peer, &ordinal));
    return hipDeviceEnablePeerAccess(ordinal, flags);
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer) {
    int ordinal;
    RH_HIP_TRY(find_context(peer, &ordinal));
    return hipDeviceDisablePeerAccess(ordinal);
}

hipError_t hipCtxGetDevice(hipDevice_t *device) {
    return hipGetDevice(device);
}

hipError_t hipCtxGetFlags(unsigned *flags) {
    return hipGetDeviceFlags(flags);
}

hipError_t hipCtxSynchronize(void) {
    return hipDeviceSynchronize();
}

hipError_t hipCtxGetCacheConfig(hipFuncCache_t *config) {
    return hipDeviceGetCacheConfig(config);
}

hipError_t hipCtxSetCacheConfig(hipFuncCache_t config) {
    return hipDeviceSetCacheConfig(config);
}

hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *config) {
    return hipDeviceGetSharedMemConfig(config);
}

hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config) {
    return hipDeviceSetSharedMemConfig(config);
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    RH_HIP_NEED(context);
    *context = (hipCtx_t)found;
    return RH_HIP(rh_device_open(found));
}

// The runtime holds every context itself, so no release is the last.
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
    rh_device *found;
    return RH_HIP(rh_device_get(device, &found));
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    return RH_HIP(rh_device_reset(found));
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned *flags, int *active) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    if (flags != NULL)
        *flags = found->flags;
    if (active != NULL)
        *active = rh_device_is_open(found);
    return RH_HIP(RH_OK);
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    return RH_HIP(rh_hip_set_device_flags(found, flags));
}
