#include "core/pool.h"

#include "core/caches.h"
#include "core/heaps.h"
#include "core/ipc.h"
#include "core/memory.h"
#include "core/state.h"

#include <stdlib.h>

// How far back an allocation looks among its stream's unfinished frees.
#define RECALL_DEPTH 128
// And among how many of the device's busy streams, the longest busy first.
#define SEARCHED_LANES 32

typedef struct {
    rh_pool public;
    rh_heap *heap;
    rh_link link;   // This and the next are guarded by the device's lock.
    bool destroyed; // It goes once its last block does.
    _Atomic uint8_t access[RH_MAX_DEVICES];
    _Atomic uint64_t attributes[RH_POOL_ATTRIBUTE_COUNT];
} pool_state;

typedef struct {
    rh_deferred deferred;
    rh_block *block;
    pool_state *pool; // NULL for a block of the device's own heap.
    rh_device_state *device;
} pending_free;

static pool_state *state_of(rh_pool *pool) {
    return (pool_state *)pool;
}

static pool_state *state_at(rh_link *link) {
    return RH_CONTAINER(link, pool_state, link);
}

rh_status rh_pool_create(rh_device *device, size_t max_bytes, uint32_t handle_types,
                         rh_pool **out) {
    rh_device_state *owner = rh_device_state_of(device);
    RH_TRY(rh_device_open(device));
    pool_state *pool = malloc(sizeof *pool);
    if (pool == NULL)
        return rh_out_of_records();
    *pool = (pool_state){.public = {device, NULL, max_bytes, handle_types, {0}},
                         .attributes = {[RH_POOL_FOLLOW_EVENTS] = 1,
                                        [RH_POOL_OPPORTUNISTIC] = 1,
                                        [RH_POOL_INTERNAL_DEPENDENCIES] = 1}};
    pool->access[device->ordinal] = RH_ACCESS_READ_WRITE;
    rh_status status = rh_heaps_create_for_pool(device, &pool->heap);
    if (status != RH_OK)
        goto free_pool;
    if ((status = rh_handle_create(RH_HANDLE_POOL, pool, &pool->public.handle)) != RH_OK)
        goto destroy_heap;
    pthread_mutex_lock(&owner->lock);
    rh_list_append(&owner->pools, &pool->link);
    pthread_mutex_unlock(&owner->lock);
    *out = &pool->public;
    return RH_OK;
destroy_heap:
    rh_heap_destroy(pool->heap);
free_pool:
    free(pool);
    return status;
}

void rh_pool_trim(rh_pool *pool, size_t keep_bytes) {
    bool trimmed = false;
    while (rh_heap_trim_one(state_of(pool)->heap, 0, keep_bytes))
        trimmed = true;
    if (trimmed)
        rh_caches_sweep_soon();
}

static void settle_locked(pool_state *pool) {
    rh_pool_trim(&pool->public, pool->destroyed ? 0 : pool->attributes[RH_POOL_RELEASE_THRESHOLD]);
    if (!pool->destroyed || rh_heap_reserved(pool->heap) > 0)
        return;
    rh_list_remove(&pool->link);
    rh_heap_destroy(pool->heap);
    free(pool);
}

static void destroy_locked(rh_device_state *owner, pool_state *pool) {
    (void)rh_handle_destroy(RH_HANDLE_POOL, pool->public.handle);
    if (owner->current_pool == &pool->public)
        owner->current_pool = NULL;
    pool->destroyed = true;
    settle_locked(pool);
}

static void destroy(rh_pool *pool) {
    rh_device_state *owner = rh_device_state_of(pool->device);
    pthread_mutex_lock(&owner->lock);
    destroy_locked(owner, state_of(pool));
    pthread_mutex_unlock(&owner->lock);
}

rh_status rh_pool_destroy(rh_pool *pool) {
    if (pool == rh_device_state_of(pool->device)->default_pool)
        return rh_fail(RH_BAD_ARGUMENT, "the default pool cannot be destroyed");
    destroy(pool);
    return RH_OK;
}

void rh_pools_destroy_all(rh_device *device) {
    rh_device_state *owner = rh_device_state_of(device);
    pthread_mutex_lock(&owner->lock);
    owner->default_pool = NULL;
    RH_LIST_EACH (link, &owner->pools) {
        rh_heap_free_all(state_at(link)->heap);
        destroy_locked(owner, state_at(link));
    }
    pthread_mutex_unlock(&owner->lock);
}

void rh_pools_settle(rh_device *device) {
    rh_device_state *owner = rh_device_state_of(device);
    if (!owner->pools_freed)
        return;
    pthread_mutex_lock(&owner->lock);
    owner->pools_freed = false;
    RH_LIST_EACH (link, &owner->pools)
        settle_locked(state_at(link));
    pthread_mutex_unlock(&owner->lock);
}

size_t rh_pools_spare_bytes(rh_device *device) {
    rh_device_state *owner = rh_device_state_of(device);
    size_t bytes = owner->pending_free_bytes;
    pthread_mutex_lock(&owner->lock);
    RH_LIST_EACH (link, &owner->pools)
        bytes += rh_heap_measure(state_at(link)->heap).idle;
    pthread_mutex_unlock(&owner->lock);
    return bytes;
}

void rh_pools_trim_all(rh_device *device) {
    rh_device_state *owner = rh_device_state_of(device);
    if (owner->pending_free_bytes > 0)
        (void)rh_lanes_wait(&owner->lanes);
    pthread_mutex_lock(&owner->lock);
    RH_LIST_EACH (link, &owner->pools)
        rh_pool_trim(&state_at(link)->public, 0);
    pthread_mutex_unlock(&owner->lock);
}

rh_status rh_pool_find(const void *handle, rh_pool **out) {
    if ((*out = rh_handle_find(RH_HANDLE_POOL, handle)) == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "pool = %p was destroyed, or never made", handle);
    return rh_fault();
}

rh_status rh_pool_default(rh_device *device, rh_pool **out) {
    rh_pool *_Atomic *slot = &rh_device_state_of(device)->default_pool;
    if (*slot == NULL) {
        rh_pool *made = NULL;
        rh_pool *none = NULL;
        RH_TRY(rh_pool_create(device, 0, 0, &made));
        if (!atomic_compare_exchange_strong(slot, &none, made))
            destroy(made);
    }
    *out = *slot;
    return RH_OK;
}

rh_status rh_pool_current(rh_device *device, rh_pool **out) {
    *out = rh_device_state_of(device)->current_pool;
    return *out != NULL ? RH_OK : rh_pool_default(device, out);
}

rh_status rh_pool_select(rh_device *device, rh_pool *pool) {
    if (pool->device != device)
        return rh_fail(RH_BAD_DEVICE, "the pool is of device %d, not %d", pool->device->ordinal,
                       device->ordinal);
    rh_device_state_of(device)->current_pool = pool;
    return RH_OK;
}

static void raise_to(_Atomic uint64_t *high, uint64_t value) {
    uint64_t seen = atomic_load_explicit(high, memory_order_relaxed);
    while (value > seen && !atomic_compare_exchange_weak(high, &seen, value)) {
    }
}

static void release_block(rh_device_state *device, rh_block *block) {
    rh_heap_release(block);
    if (!device->pools_freed)
        device->pools_freed = true;
}

static rh_block *end_pending(pending_free *pending) {
    rh_block *block = pending->block;
    pending->device->pending_free_bytes -= rh_block_size(block);
    free(pending);
    return block;
}

static void finish_free(rh_deferred *deferred) {
    pending_free *pending = RH_CONTAINER(deferred, pending_free, deferred);
    rh_device_state *device = pending->device;
    release_block(device, end_pending(pending));
}

typedef struct {
    rh_allocation *wanted;
    rh_stream *stream;
    rh_ticket latest; // Of the frees that the stream follows, in the lane that is being searched.
    unsigned lanes_left;
    bool found;
} search;

static bool fits(const rh_deferred *deferred, const void *context) {
    const search *own = context;
    const rh_allocation *wanted = own->wanted;
    const pending_free *pending = (const pending_free *)deferred;
    if (deferred->run != finish_free || pending->pool != wanted->owner ||
        deferred->ticket > own->latest)
        return false;
    const size_t size = rh_block_size(pending->block);
    return size >= wanted->size && size <= wanted->size + rh_max(wanted->size / 8, RH_KIB / 2);
}

// A block whose free the stream follows is safe to use again at once.
static bool reuse(rh_lane *lane, rh_ticket latest, search *own) {
    own->latest = latest;
    rh_deferred *found = rh_lane_recall(lane, fits, own, RECALL_DEPTH);
    if (found != NULL)
        rh_heap_attach(end_pending(RH_CONTAINER(found, pending_free, deferred)), own->wanted);
    return found != NULL;
}

// Any status but RH_OK ends the walk.
static rh_status search_lane(rh_lane *lane, void *context) {
    search *own = context;
    const pool_state *pool = own->wanted->owner;
    const rh_ticket followed = rh_stream_followed(own->stream, lane);
    own->found =
        followed != 0 && pool->attributes[RH_POOL_FOLLOW_EVENTS] && reuse(lane, followed, own);
    if (!own->found && pool->attributes[RH_POOL_OPPORTUNISTIC])
        (void)rh_lane_peek(lane, lane->submitted);
    return own->found || --own->lanes_left == 0 ? RH_NOT_READY : RH_OK;
}

// Takes a block that is still being freed; or, failing that, learns which frees have happened.
// Other streams cost a driver call each, so they are only asked when the pool would have to grow.
static bool take_pending(pool_state *pool, rh_stream *stream, rh_allocation *allocation) {
    rh_device_state *device = rh_device_state_of(pool->public.device);
    rh_lane *lane = rh_stream_lane(stream);
    search own = {.wanted = allocation, .stream = stream, .lanes_left = SEARCHED_LANES};
    if (device->pending_free_bytes == 0)
        return false;
    if (!rh_lane_known_idle(lane)) {
        if (reuse(lane, UINT64_MAX, &own))
            return true;
        (void)rh_lane_poll(lane, lane->submitted);
    }
    const size_t pending = device->pending_free_bytes;
    if (pending > 0 && pool->attributes[RH_POOL_USED] + pending > rh_heap_reserved(pool->heap))
        (void)rh_lanes_each(&device->lanes, search_lane, &own);
    return own.found;
}

static rh_status take_block(pool_state *pool, rh_stream *stream, rh_allocation *allocation) {
    if (take_pending(pool, stream, allocation))
        return RH_OK;
    return rh_caches_alloc(pool->public.device, pool->heap, allocation);
}

rh_status rh_pool_alloc(rh_pool *pool, rh_stream *stream, size_t size, void **out) {
    pool_state *state = state_of(pool);
    _Atomic uint64_t *attributes = state->attributes;
    *out = NULL;
    if (size == 0)
        return RH_OK;
    if (pool->origin.process != 0)
        return rh_fail(RH_BAD_ARGUMENT, "an imported pool cannot allocate");
    RH_TRY(rh_device_check_size(pool->device, size));
    rh_allocation allocation = {.size = size,
                                .owner = pool,
                                .kind = RH_MEM_DEVICE,
                                .origin = RH_ORIGIN_POOL,
                                .device = pool->device->ordinal};
    const uint64_t used = attributes[RH_POOL_USED] += size;
    const rh_status status =
        pool->max_bytes != 0 && used > pool->max_bytes
            ? rh_fail(RH_NO_MEMORY, "%zu more bytes would pass the pool's size of %zu", size,
                      pool->max_bytes)
            : take_block(state, stream, &allocation);
    if (status != RH_OK) {
        attributes[RH_POOL_USED] -= size;
        return status;
    }
    raise_to(&attributes[RH_POOL_USED_HIGH], used);
    raise_to(&attributes[RH_POOL_RESERVED_HIGH], rh_heap_reserved(state->heap));
    *out = allocation.base;
    return RH_OK;
}

rh_status rh_pool_free_block(rh_stream *stream, rh_block *block, rh_allocation *allocation) {
    rh_lane *lane = rh_stream_lane(stream);
    rh_device_state *device = rh_device_state_of(rh_device_at(allocation->device));
    pool_state *pool = allocation->origin == RH_ORIGIN_POOL ? allocation->owner : NULL;
    pending_free *pending = NULL;
    rh_status status = rh_stream_order(stream);
    if (status == RH_OK && !rh_lane_known_idle(lane) && (pending = malloc(sizeof *pending)) == NULL)
        status = rh_lane_wait(lane, lane->submitted);
    if (status != RH_OK) {
        rh_heap_attach(block, allocation);
        return status;
    }
    if (pool != NULL)
        pool->attributes[RH_POOL_USED] -= allocation->size;
    if (pending == NULL) {
        release_block(device, block);
    } else {
        *pending = (pending_free){{.run = finish_free}, block, pool, device};
        device->pending_free_bytes += rh_block_size(block);
        rh_lane_defer(lane, &pending->deferred);
    }
    rh_caches_sweep_soon();
    return RH_OK;
}

rh_status rh_pool_free(rh_stream *stream, void *base) {
    rh_block *block = NULL;
    rh_allocation allocation;
    if (base == NULL)
        return RH_OK;
    const rh_status status =
        rh_memory_detach(base, RH_KIND_BIT(RH_MEM_DEVICE), &block, &allocation);
    if (status == RH_BAD_ARGUMENT && rh_pool_block_is_imported(base)) {
        RH_TRY(rh_stream_synchronize(stream));
        return rh_ipc_close_unused(base);
    }
    RH_TRY(status);
    return rh_pool_free_block(stream, block, &allocation);
}

uint64_t rh_pool_get(rh_pool *pool, rh_pool_attribute attribute) {
    const pool_state *state = state_of(pool);
    return attribute == RH_POOL_RESERVED ? rh_heap_reserved(state->heap)
                                         : state->attributes[attribute];
}

rh_status rh_pool_set(rh_pool *pool, rh_pool_attribute attribute, uint64_t value) {
    if (attribute == RH_POOL_RESERVED || attribute == RH_POOL_USED)
        return rh_fail(RH_BAD_ARGUMENT, "a pool's current sizes cannot be set");
    if ((attribute == RH_POOL_RESERVED_HIGH || attribute == RH_POOL_USED_HIGH) && value != 0)
        return rh_fail(RH_BAD_ARGUMENT, "a high-water mark can be set only to 0");
    state_of(pool)->attributes[attribute] = value;
    if (attribute == RH_POOL_RELEASE_THRESHOLD)
        rh_device_state_of(pool->device)->pools_freed = true;
    return RH_OK;
}

rh_status rh_pool_set_access(rh_pool *pool, rh_device *device, rh_access access) {
    if (device == pool->device && access != RH_ACCESS_READ_WRITE)
        return rh_fail(RH_BAD_DEVICE, "device %d cannot lose access to its own pool",
                       device->ordinal);
    if (access != RH_ACCESS_NONE)
        RH_TRY(rh_peer_reach(device, pool->device));
    state_of(pool)->access[device->ordinal] = (uint8_t)access;
    return RH_OK;
}

rh_access rh_pool_access(rh_pool *pool, const rh_device *device) {
    return (rh_access)state_of(pool)->access[device->ordinal];
}
