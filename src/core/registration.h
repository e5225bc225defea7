// The program's own memory, registered for devices to use.
// Pinning is deferred until a device needs the range or it has been registered for a moment, and a
// pin never outlives its registration.
#pragma once

#include "base/mappings.h"
#include "core/device.h"

rh_status rh_host_register(rh_device *device, void *base, size_t size, uint32_t flags);
// Waits as a free does. The range's device is the one that was current at registration.
rh_status rh_host_unregister(void *base);

// The address at which kernels reach pinned, registered or managed memory; it pins what is pending.
rh_status rh_host_device_pointer(void *address, void **out);

// For the rest of the core.

// Both take a registration as rh_memory_find described it.
rh_mapping_traits rh_registration_traits(const rh_allocation *allocation);
// Pins it if it is pending. Returns false when devices cannot reach it.
bool rh_registration_pin(const rh_allocation *allocation);
// Unpins the ranges that the program has unmapped. They stay registered.
void rh_registrations_unpin_gone(void);
// Pins all that are pending, since a kernel may reach any of them. Skips those that were unmapped.
rh_status rh_registrations_pin_all(void);
