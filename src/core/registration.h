// The program's own memory, registered for devices to use.
// Pinning is deferred until a device needs the range or it has been registered for a moment, and a
// pin never outlives its registration.
#pragma once

#include "core/device.h"

rh_status rh_host_register(rh_device *device, void *base, size_t size, uint32_t flags);
// Waits for every stream of the device that was current at registration.
rh_status rh_host_unregister(void *base);

// The address at which kernels reach pinned, registered or managed memory; it pins what is pending.
rh_status rh_host_device_pointer(void *address, void **out);

// For the rest of the core.

typedef struct {
    bool writable;
    bool shared; // Another address may reach the same bytes.
} rh_pin_traits;

// Pins the registration that rh_memory_find described, if it is pending.
rh_status rh_registration_pin(const rh_allocation *allocation, rh_pin_traits *out);
// Pins all that are pending, since a kernel may reach any of them. Skips those that were unmapped.
rh_status rh_registrations_pin_all(void);
