// The importing side of shared blocks. A span is attached once, however many of its blocks are
// open.
#include "base/list.h"
#include "core/ipc.h"
#include "core/memory.h"
#include "core/regions.h"
#include "core/state.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    uint64_t serial;
    rh_device *device;
    char *base;
    size_t size;
    size_t block_count;
    rh_link link;
} span_view;

typedef struct {
    rh_allocation region; // Its `owner` points here.
    span_view *view;
    size_t open_count;
    rh_import_way way;
} open_block;

// Guards the list and the counts. Not held while a span is detached, which may wait for the device.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rh_link views = RH_LIST_INIT(views);

static rh_status attach(const rh_board *board, span_view *view) {
    rh_span_header header = *(const rh_span_header *)board->page;
    const rh_backend *backend = view->device->backend;
    if (header.is_host != backend->is_host)
        return rh_fail(RH_BAD_ARGUMENT, "the exporting process uses another kind of device");
    view->size = header.size;
    const rh_shared_range whole = {
        .size = header.size, .descriptor = board->descriptor, .key = &header.key};
    return backend->attach(view->device->unit, &whole, (void **)&view->base);
}

static rh_status acquire_view_locked(rh_device *device, const rh_board *board, span_view **out) {
    RH_LIST_EACH (link, &views) {
        span_view *known = RH_CONTAINER(link, span_view, link);
        if (known->serial == board->serial) {
            known->block_count++;
            *out = known;
            return RH_OK;
        }
    }
    span_view *view = malloc(sizeof *view);
    if (view == NULL)
        return rh_out_of_records();
    *view = (span_view){.serial = board->serial, .device = device, .block_count = 1};
    const rh_status status = attach(board, view);
    if (status != RH_OK) {
        free(view);
        return status;
    }
    rh_list_append(&views, &view->link);
    *out = view;
    return RH_OK;
}

static void release_view_and_unlock(span_view *view) {
    const bool last = --view->block_count == 0;
    if (last)
        rh_list_remove(&view->link);
    pthread_mutex_unlock(&lock);
    if (!last)
        return;
    view->device->backend->detach(view->device->unit, view->base, view->size);
    free(view);
}

static open_block *find_locked(const void *address) {
    rh_allocation region;
    return rh_regions_find(address, 1, &region) && region.origin == RH_ORIGIN_IMPORT ? region.owner
                                                                                     : NULL;
}

static rh_status open_locked(span_view *view, const rh_ipc_token *token, rh_import_way way,
                             void **out) {
    if (token->size == 0 || token->offset > view->size || token->size > view->size - token->offset)
        return rh_fail(RH_BAD_ARGUMENT, "the handle is damaged: it lies outside the shared memory");
    char *base = view->base + token->offset;
    open_block *block = find_locked(base);
    if (block == NULL || block->region.base != base || block->region.size != token->size) {
        if ((block = malloc(sizeof *block)) == NULL)
            return rh_out_of_records();
        *block = (open_block){{.base = base,
                               .size = token->size,
                               .owner = block,
                               .kind = RH_MEM_DEVICE,
                               .origin = RH_ORIGIN_IMPORT,
                               .device = view->device->ordinal},
                              view,
                              0,
                              way};
        const rh_status status = rh_regions_insert(&block->region);
        if (status != RH_OK) {
            free(block);
            return status != RH_ALREADY_REGISTERED
                       ? status
                       : rh_fail(RH_BAD_ARGUMENT,
                                 "the block overlaps an open one, which its process has freed");
        }
        view->block_count++;
    }
    block->open_count++;
    *out = base;
    return RH_OK;
}

static rh_status open_on_board(rh_device *device, const rh_board *board, const rh_ipc_token *token,
                               rh_import_way way, void **out) {
    if (token->board.process == getpid())
        return rh_fail(RH_BAD_CONTEXT, "the handle is this process's own");
    span_view *view = NULL;
    pthread_mutex_lock(&lock);
    rh_status status = acquire_view_locked(device, board, &view);
    if (view == NULL) {
        pthread_mutex_unlock(&lock);
        return status;
    }
    if (view->device != device)
        status = rh_peer_reach(device, view->device);
    if (status == RH_OK)
        status = open_locked(view, token, way, out);
    if (status == RH_OK) { // The view may be another device's, and a close waits for this one too.
        const rh_allocation opened = rh_memory_find(*out);
        rh_memory_lend(&opened, device);
    }
    release_view_and_unlock(view);
    return status;
}

rh_status rh_ipc_open(rh_device *device, const rh_ipc_token *token, rh_import_way way, void **out) {
    RH_TRY(rh_device_open(device));
    rh_board board;
    RH_TRY(rh_board_open(RH_BOARD_SPAN, &token->board, &board));
    const rh_status status = open_on_board(device, &board, token, way, out);
    rh_board_close(&board);
    return status;
}

rh_status rh_ipc_close_unused(const void *address) {
    pthread_mutex_lock(&lock);
    open_block *block = find_locked(address);
    if (block == NULL || --block->open_count > 0) {
        pthread_mutex_unlock(&lock);
        return block != NULL ? RH_OK
                             : rh_fail(RH_BAD_ARGUMENT,
                                       "%p is in no memory opened from another process", address);
    }
    rh_regions_remove(block->region.base, RH_ORIGIN_IMPORT);
    release_view_and_unlock(block->view);
    free(block);
    return RH_OK;
}

rh_status rh_ipc_close(const void *address) {
    const rh_allocation block = rh_memory_find(address);
    if (block.origin == RH_ORIGIN_IMPORT)
        RH_TRY(rh_memory_wait_for_users(&block));
    return rh_ipc_close_unused(address);
}

bool rh_pool_block_is_imported(const void *base) {
    pthread_mutex_lock(&lock);
    const open_block *block = find_locked(base);
    const bool found =
        block != NULL && block->region.base == base && block->way == RH_IMPORT_BY_POOL;
    pthread_mutex_unlock(&lock);
    return found;
}
