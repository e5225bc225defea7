// Memory pools, whose blocks are allocated and freed in stream order.
#pragma once

#include "core/stream.h"

typedef enum {
    RH_POOL_RELEASE_THRESHOLD,
    RH_POOL_RESERVED, // This and the next cannot be set.
    RH_POOL_USED,
    RH_POOL_RESERVED_HIGH, // This and the next can be set only to 0, which starts them afresh.
    RH_POOL_USED_HIGH,
    // Switches that start on. They let a block pass to a stream that has waited for an event after
    // its free; to any stream once the free has happened; and by a new wait, which is never used.
    RH_POOL_FOLLOW_EVENTS,
    RH_POOL_OPPORTUNISTIC,
    RH_POOL_INTERNAL_DEPENDENCIES,
    RH_POOL_ATTRIBUTE_COUNT,
} rh_pool_attribute;

// Names a pool among processes.
typedef struct {
    uint64_t process;
    rh_handle handle;
} rh_pool_origin;

// All fields are fixed at creation. The `owner` of a pool's allocation points here.
typedef struct rh_pool {
    rh_device *device;
    rh_handle handle;
    size_t max_bytes;      // 0 for no limit.
    uint32_t handle_types; // The API's own: how the pool may be exported.
    rh_pool_origin origin; // All zeros unless it was imported.
} rh_pool;

rh_status rh_pool_create(rh_device *device, size_t max_bytes, uint32_t handle_types, rh_pool **out);
// Its live blocks stay good until they are freed. The default pool is RH_BAD_ARGUMENT.
rh_status rh_pool_destroy(rh_pool *pool);
// A stale or made-up handle is RH_BAD_ARGUMENT.
rh_status rh_pool_find(const void *handle, rh_pool **out);

rh_status rh_pool_default(rh_device *device, rh_pool **out);
rh_status rh_pool_current(rh_device *device, rh_pool **out);
rh_status rh_pool_select(rh_device *device, rh_pool *pool);

// Size 0 gives NULL.
rh_status rh_pool_alloc(rh_pool *pool, rh_stream *stream, size_t size, void **out);
// Takes any device allocation, a pool's or not. NULL is fine.
rh_status rh_pool_free(rh_stream *stream, void *base);
void rh_pool_trim(rh_pool *pool, size_t keep_bytes);

uint64_t rh_pool_get(rh_pool *pool, rh_pool_attribute attribute);
rh_status rh_pool_set(rh_pool *pool, rh_pool_attribute attribute, uint64_t value);

// Taking access from the pool's own device is RH_BAD_DEVICE.
rh_status rh_pool_set_access(rh_pool *pool, rh_device *device, rh_access access);
rh_access rh_pool_access(rh_pool *pool, const rh_device *device);
