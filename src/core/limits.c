// Keeps each device's limits, and tells its back end of a change.
#include "core/limits.h"

#include "base/util.h"
#include "core/state.h"

#define MAX_STACK_BYTES (128 * RH_KIB) // As on AMD's devices.

// Every device starts with at least these.
static const size_t defaults[RH_LIMIT_COUNT] = {
    [RH_LIMIT_STACK] = RH_KIB,
    [RH_LIMIT_PRINTF] = RH_MIB,
    [RH_LIMIT_HEAP] = 8 * RH_MIB,
};

size_t rh_limit_get(const rh_device *device, rh_limit limit) {
    const size_t bytes = rh_device_state_of(device)->limits[limit];
    return bytes != 0 ? bytes : defaults[limit];
}

rh_status rh_limit_set(rh_device *device, rh_limit limit, size_t bytes) {
    const size_t most = limit == RH_LIMIT_STACK ? MAX_STACK_BYTES : device->info.memory_bytes;
    if (bytes > most)
        return rh_fail(RH_BAD_ARGUMENT, "value = %zu is above the most, %zu", bytes, most);
    if (limit == RH_LIMIT_HEAP && device->backend->bound_heap != NULL)
        device->backend->bound_heap(device->unit, bytes);
    bytes = bytes != 0 ? bytes : defaults[limit];
    if (bytes != rh_limit_get(device, limit) && device->backend->set_limit != NULL) {
        RH_TRY(rh_device_open(device));
        RH_TRY(device->backend->set_limit(device->unit, limit, bytes));
    }
    rh_device_state_of(device)->limits[limit] = bytes;
    return RH_OK;
}

// NVIDIA's driver fixes some limits once a kernel has used them, and those then stay as they are.
void rh_limits_reset(rh_device *device) {
    for (rh_limit limit = 0; limit < RH_LIMIT_COUNT; limit++)
        (void)rh_limit_set(device, limit, 0);
}
