// The core's operations as entry points call them: in view of the observer, if there is one.
#pragma once

#include "core/launch.h"
#include "core/memory.h"
#include "core/observer.h"
#include "core/pool.h"
#include "core/registration.h"

static inline rh_status rh_observed_copy(rh_stream *stream, const rh_box *box,
                                         rh_direction direction, rh_call_mode mode) {
    RH_RETURN_OBSERVED(rh_copy(stream, box, direction, mode), .act = RH_ACT_COPY, .stream = stream,
                       .box = box, .mode = mode);
}

static inline rh_status rh_observed_fill(rh_stream *stream, const rh_box *box, rh_pattern pattern,
                                         rh_call_mode mode) {
    RH_RETURN_OBSERVED(rh_fill(stream, box, pattern, mode), .act = RH_ACT_FILL, .stream = stream,
                       .box = box, .mode = mode);
}

static inline rh_status rh_observed_kernel_launch(rh_stream *stream, const void *key,
                                                  rh_launch_shape *shape, void *const *arguments) {
    RH_RETURN_OBSERVED(rh_kernel_launch(stream, key, shape, arguments), .act = RH_ACT_LAUNCH,
                       .stream = stream, .kernel = key, .shape = shape, .arguments = arguments);
}

static inline rh_status rh_observed_memory_alloc(rh_device *device, rh_mem_kind kind, size_t size,
                                                 uint32_t flags, void *owner, void **out) {
    RH_RETURN_OBSERVED(rh_memory_alloc(device, kind, size, flags, owner, out),
                       .act = RH_ACT_ALLOCATE, .device = device, .made = out, .size = size,
                       .kind = kind);
}

static inline rh_status rh_observed_memory_free(void *base, unsigned kinds) {
    RH_RETURN_OBSERVED(rh_memory_free(base, kinds), .act = RH_ACT_FREE, .base = base);
}

static inline rh_status rh_observed_pool_alloc(rh_pool *pool, rh_stream *stream, size_t size,
                                               void **out) {
    RH_RETURN_OBSERVED(rh_pool_alloc(pool, stream, size, out), .act = RH_ACT_ALLOCATE,
                       .stream = stream, .mode = RH_CALL_ASYNC, .made = out, .size = size,
                       .kind = RH_MEM_DEVICE);
}

static inline rh_status rh_observed_pool_free(rh_stream *stream, void *base) {
    RH_RETURN_OBSERVED(rh_pool_free(stream, base), .act = RH_ACT_FREE, .stream = stream,
                       .mode = RH_CALL_ASYNC, .base = base);
}

static inline rh_status rh_observed_host_register(rh_device *device, void *base, size_t size,
                                                  uint32_t flags) {
    RH_RETURN_OBSERVED(rh_host_register(device, base, size, flags), .act = RH_ACT_REGISTER,
                       .device = device, .base = base, .size = size, .kind = RH_MEM_REGISTERED);
}

static inline rh_status rh_observed_host_unregister(void *base) {
    RH_RETURN_OBSERVED(rh_host_unregister(base), .act = RH_ACT_UNREGISTER, .base = base);
}

static inline rh_status rh_observed_stream_synchronize(rh_stream *stream) {
    RH_RETURN_OBSERVED(rh_stream_synchronize(stream), .act = RH_ACT_WAIT_STREAM, .stream = stream);
}

static inline rh_status rh_observed_device_synchronize(rh_device *device) {
    RH_RETURN_OBSERVED(rh_device_synchronize(device), .act = RH_ACT_WAIT_DEVICE, .device = device);
}

static inline rh_status rh_observed_event_synchronize(rh_event *event) {
    RH_RETURN_OBSERVED(rh_event_synchronize(event), .act = RH_ACT_WAIT_EVENT,
                       .device = event->device);
}
