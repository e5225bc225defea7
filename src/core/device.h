// The devices that the program sees. The first call that needs one reads the settings and finds
// them. Like all of the core, callable from any thread.
#pragma once

#include "backend/backend.h"

#include <stdatomic.h>

typedef struct rh_device {
    int ordinal; // This and the next three are fixed.
    int unit;
    const rh_backend *backend;
    rh_device_info info;
    _Atomic uint32_t flags; // The API's own, kept for its queries. A reset clears them.
    atomic_bool sleeps;     // Waits sleep, and do not spin.
} rh_device;

// These start the runtime. They fail with its start's cause, or with the fault that ended it.
rh_status rh_device_count(int *out);
rh_status rh_device_get(int ordinal, rh_device **out);
rh_status rh_device_current(rh_device **out); // This thread's.
rh_status rh_device_select(int ordinal);

// The device of an allocation, or any other ordinal that is known to be good.
rh_device *rh_device_at(int ordinal);

// Whether the program may count on the host reaching the device's memory.
bool rh_device_is_reachable(const rh_device *device);

// Whether the program may count on its kernels reaching pageable memory.
static inline bool rh_device_reaches_pageable(const rh_device *device) {
    return rh_device_is_reachable(device) && rh_settings_get()->pageable_access;
}

// Makes the device ready for work, which is slow the first time. The core does it as needed.
rh_status rh_device_open(rh_device *device);
bool rh_device_is_open(const rh_device *device);

// Waits for all its streams.
rh_status rh_device_synchronize(rh_device *device);
// Ends its streams, pools, device allocations, peer access and flags.
rh_status rh_device_reset(rh_device *device);

bool rh_peer_possible(const rh_device *device, const rh_device *peer);
rh_status rh_peer_enable(rh_device *device, rh_device *peer);
rh_status rh_peer_disable(rh_device *device, rh_device *peer);
// Lets `device` reach the memory of `peer`, for pools and HSA, and leaves HIP's own record alone.
rh_status rh_peer_reach(rh_device *device, rh_device *peer);
