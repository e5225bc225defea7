// What programs pass between processes as file descriptors: physical memory, and pools.
#include "base/descriptors.h"
#include "base/util.h"
#include "core/ipc.h"
#include "core/memory.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The first page of a pool's board. Processes number their devices differently, so it has UUIDs.
typedef struct {
    rh_pool_origin origin;
    uint32_t device_count; // The first is the pool's own.
    struct {
        uint8_t uuid[16];
        rh_access access;
    } devices[RH_MAX_DEVICES];
} pool_header;

static rh_status check_exportable(const char *what, uint32_t handle_types) {
    if (handle_types == RH_SHARE_BY_DESCRIPTOR)
        return RH_OK;
    return rh_fail(RH_BAD_ARGUMENT, "the %s was not created for export as a descriptor", what);
}

rh_status rh_backing_export(rh_backing *backing, int *out) {
    RH_TRY(check_exportable("memory", backing->handle_types));
    return backing->device->backend->physical_export(backing->device->unit, backing->physical, out);
}

rh_status rh_backing_import(int descriptor, uint32_t type, rh_backing **out) {
    rh_backing model = {.type = type, .handle_types = RH_SHARE_BY_DESCRIPTOR};
    RH_TRY(rh_device_current(&model.device));
    RH_TRY(rh_device_open(model.device));
    if (fcntl(descriptor, F_GETFD) < 0)
        return rh_fail(RH_BAD_ARGUMENT, "descriptor %d is not open", descriptor);
    RH_TRY(model.device->backend->physical_import(model.device->unit, descriptor, &model.physical,
                                                  &model.size));
    return rh_backing_adopt(&model, out);
}

static rh_pool_origin origin_of(const rh_pool *pool) {
    return pool->origin.process != 0 ? pool->origin
                                     : (rh_pool_origin){(uint64_t)getpid(), pool->handle};
}

static void describe_pool(rh_pool *pool, int device_count, pool_header *out) {
    out->origin = origin_of(pool);
    out->device_count = (uint32_t)device_count;
    for (int i = 0; i < device_count; i++) {
        const rh_device *device = rh_device_at((pool->device->ordinal + i) % device_count);
        memcpy(out->devices[i].uuid, device->info.uuid, sizeof device->info.uuid);
        out->devices[i].access = rh_pool_access(pool, device);
    }
}

rh_status rh_pool_export(rh_pool *pool, int *out) {
    int device_count;
    rh_board board;
    RH_TRY(check_exportable("pool", pool->handle_types));
    RH_TRY(rh_device_count(&device_count));
    RH_TRY(rh_board_create(RH_BOARD_POOL, 0, &board));
    describe_pool(pool, device_count, board.page);
    const rh_status status = rh_descriptor_copy(board.descriptor, out);
    rh_board_close(&board);
    return status;
}

static rh_device *device_with(const uint8_t *uuid, int device_count) {
    for (int i = 0; i < device_count; i++) {
        if (memcmp(rh_device_at(i)->info.uuid, uuid, sizeof rh_device_at(i)->info.uuid) == 0)
            return rh_device_at(i);
    }
    return NULL;
}

static rh_status create_like(const pool_header *header, int device_count, rh_pool **out) {
    rh_device *owner = device_with(header->devices[0].uuid, device_count);
    if (owner == NULL)
        return rh_fail(RH_BAD_DEVICE, "this process does not see the pool's device");
    RH_TRY(rh_pool_create(owner, 0, RH_SHARE_BY_DESCRIPTOR, out));
    (*out)->origin = header->origin;
    rh_status status = RH_OK;
    for (size_t i = 1; i < rh_min(header->device_count, RH_MAX_DEVICES) && status == RH_OK; i++) {
        rh_device *guest = device_with(header->devices[i].uuid, device_count);
        if (guest != NULL && header->devices[i].access != RH_ACCESS_NONE)
            status = rh_pool_set_access(*out, guest, header->devices[i].access);
    }
    if (status != RH_OK)
        (void)rh_pool_destroy(*out);
    return status;
}

rh_status rh_pool_import(int descriptor, rh_pool **out) {
    int device_count;
    rh_board board;
    RH_TRY(rh_device_count(&device_count));
    RH_TRY(rh_board_open_descriptor(RH_BOARD_POOL, descriptor, &board));
    const rh_status status = create_like(board.page, device_count, out);
    rh_board_close(&board);
    return status;
}

rh_status rh_pool_export_block(const void *base, rh_pool_token *out) {
    const rh_allocation block = rh_memory_find(base);
    if (block.origin != RH_ORIGIN_POOL || block.base != base)
        return rh_fail(RH_BAD_ARGUMENT, "no block of a pool starts at %p", base);
    const rh_pool *pool = block.owner;
    RH_TRY(check_exportable("pool", pool->handle_types));
    *out = (rh_pool_token){.pool = origin_of(pool), .address = block.base};
    return rh_ipc_export(&block, &out->block);
}

rh_status rh_pool_import_block(rh_pool *pool, const rh_pool_token *token, void **out) {
    if (pool->origin.process == 0 || pool->origin.process != token->pool.process ||
        pool->origin.handle != token->pool.handle)
        return rh_fail(RH_BAD_ARGUMENT,
                       "the pool was not imported from the one that holds the block");
    const rh_status status = rh_ipc_open(pool->device, &token->block, RH_IMPORT_BY_POOL, out);
    if (status != RH_BAD_CONTEXT)
        return status;
    // NVIDIA's driver gives a process no second address for its own memory.
    const rh_allocation block = rh_memory_find(token->address);
    if (block.origin != RH_ORIGIN_POOL || block.base != token->address)
        return rh_fail(RH_BAD_ARGUMENT, "the block at %p has been freed", token->address);
    *out = block.base;
    return RH_OK;
}
