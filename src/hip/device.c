// Starting the runtime, choosing a device, and a device's settings.
#include "core/limits.h"
#include "hip/convert.h"
#include "hip/observed.h"

// Whether hipSetDevice has had its say on this thread.
static _Thread_local bool device_chosen;

hipError_t hipInit(unsigned flags) {
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    return RH_HIP(rh_hip_start());
}

static rh_status give_version(int *version) {
    RH_NEED(version);
    *version = HIP_VERSION;
    return RH_OK;
}

hipError_t hipDriverGetVersion(int *version) {
    return RH_HIP(give_version(version));
}

hipError_t hipRuntimeGetVersion(int *version) {
    return RH_HIP(give_version(version));
}

hipError_t hipGetDeviceCount(int *count) {
    RH_HIP_NEED(count);
    return RH_HIP(rh_device_count(count));
}

hipError_t hipGetDevice(int *device) {
    rh_device *current;
    RH_HIP_TRY(rh_device_current(&current));
    RH_HIP_NEED(device);
    *device = current->ordinal;
    return RH_HIP(RH_OK);
}

hipError_t hipSetDevice(int device) {
    RH_HIP_TRY(rh_device_select(device));
    device_chosen = true;
    return RH_HIP(RH_OK);
}

// Every device takes any number of processes, so the first in the list is always the one.
hipError_t hipSetValidDevices(int *devices, int count) {
    int total;
    RH_HIP_TRY(rh_device_count(&total));
    RH_HIP_TRY(rh_hip_check_choice("count", (unsigned)count, (unsigned)total));
    if (count > 0)
        RH_HIP_NEED(devices);
    for (int i = 0; i < count; i++) {
        rh_device *device;
        RH_HIP_TRY(rh_device_get(devices[i], &device));
    }
    return RH_HIP(device_chosen ? RH_OK : rh_device_select(count > 0 ? devices[0] : 0));
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    rh_device *found;
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(device);
    RH_HIP_TRY(rh_device_get(ordinal, &found));
    *device = ordinal;
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceSynchronize(void) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    return RH_HIP(rh_observed_device_synchronize(device));
}

hipError_t hipDeviceReset(void) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    return RH_HIP(rh_device_reset(device));
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    RH_HIP_NEED(flags);
    *flags = device->flags;
    return RH_HIP(RH_OK);
}

hipError_t hipSetDeviceFlags(unsigned flags) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    return RH_HIP(rh_hip_set_device_flags(device, flags));
}

static hipError_t refuse_limit(const char *call, hipLimit_t limit) {
    _Static_assert((long)hipLimitMallocHeapSize == RH_LIMIT_HEAP, "the core's limits run alike");
    rh_hip_bad_choice("limit", (int)limit);
    return rh_hip_failed(call, (int)limit >= hipLimitRange ? hipErrorInvalidValue
                                                           : hipErrorUnsupportedLimit);
}

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    if (limit > hipLimitMallocHeapSize)
        return refuse_limit(__func__, limit);
    RH_HIP_NEED(value);
    *value = rh_limit_get(device, (rh_limit)limit);
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    if (limit > hipLimitMallocHeapSize)
        return refuse_limit(__func__, limit);
    return RH_HIP(rh_limit_set(device, (rh_limit)limit, value));
}

// As on AMD's devices, caches and banks have one layout, whatever a program prefers.

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config) {
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(config);
    *config = hipFuncCachePreferNone;
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config) {
    RH_HIP_TRY(rh_hip_start());
    return RH_HIP(rh_hip_check_choice("config", config, hipFuncCachePreferEqual));
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config) {
    RH_HIP_TRY(rh_hip_start());
    RH_HIP_NEED(config);
    *config = hipSharedMemBankSizeFourByte;
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
    RH_HIP_TRY(rh_hip_start());
    return RH_HIP(rh_hip_check_choice("config", config, hipSharedMemBankSizeEightByte));
}
