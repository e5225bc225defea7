// The exporting side of shared blocks. A span has a board for as long as any of its blocks is
// exported, and a block stays exported until it goes back to its heap.
#include "alloc/heap.h"
#include "alloc/intervals.h"
#include "base/list.h"
#include "core/ipc.h"
#include "core/observer.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    rh_allocation range;
    rh_board board;
    rh_device *device;
    size_t block_count;
} shared_span;

typedef struct {
    rh_allocation range; // All of the block, whatever part of it the program asked for.
    shared_span *span;   // NULL in a child of fork, which inherits the note and not the export.
    rh_block_note note;
    rh_link link;
} shared_block;

static struct {
    pthread_mutex_t lock; // Guards the rest, and the records. No lock of a heap is taken under it.
    rh_intervals spans, blocks;
    rh_link all_blocks;
} exports = {PTHREAD_MUTEX_INITIALIZER, .all_blocks = RH_LIST_INIT(exports.all_blocks)};

static bool is_exported_locked(uintptr_t low, uintptr_t high) {
    return low < high && rh_intervals_find(&exports.blocks, (void *)low, high - low) != NULL;
}

// The block's pages, less a first or last one that is shared for a neighbour's sake.
static rh_shared_range own_pages_locked(const shared_block *block) {
    const uintptr_t start = (uintptr_t)block->range.base;
    const uintptr_t end = start + block->range.size;
    uintptr_t first = rh_round_down(start, RH_PAGE_BYTES);
    uintptr_t last = rh_round_up(end, RH_PAGE_BYTES);
    if (is_exported_locked(first, start))
        first += RH_PAGE_BYTES;
    if (is_exported_locked(end, last))
        last -= RH_PAGE_BYTES;
    const shared_span *span = block->span;
    return (rh_shared_range){
        .span = span->range.base,
        .offset = first - (uintptr_t)span->range.base,
        .size = last > first ? last - first : 0,
        .descriptor = span->board.descriptor,
        .key = &((rh_span_header *)span->board.page)->key,
    };
}

static void release_span_locked(shared_span *span) {
    if (--span->block_count > 0)
        return;
    rh_intervals_remove(&exports.spans, &span->range);
    rh_board_close(&span->board);
    free(span);
}

static rh_status acquire_span_locked(rh_device *device, const rh_block_place *place,
                                     shared_span **out) {
    if ((*out = (shared_span *)rh_intervals_find(&exports.spans, place->span, 1)) != NULL) {
        (*out)->block_count++;
        return RH_OK;
    }
    shared_span *span = malloc(sizeof *span);
    if (span == NULL)
        return rh_out_of_records();
    *span = (shared_span){
        {.base = place->span, .size = place->span_bytes}, .device = device, .block_count = 1};
    const bool is_host = device->backend->is_host;
    rh_status status =
        rh_board_create(RH_BOARD_SPAN, is_host ? place->span_bytes : 0, &span->board);
    if (status != RH_OK)
        goto free_span;
    *(rh_span_header *)span->board.page =
        (rh_span_header){.size = place->span_bytes, .is_host = is_host};
    if ((status = rh_intervals_insert(&exports.spans, &span->range)) != RH_OK)
        goto close_board;
    *out = span;
    return RH_OK;
close_board:
    rh_board_close(&span->board);
free_span:
    free(span);
    return status;
}

static void withdraw_locked(shared_block *block, bool keep_bytes) {
    const rh_device *device = block->span->device;
    const rh_shared_range pages = own_pages_locked(block);
    device->backend->unshare(&pages, keep_bytes);
    rh_intervals_remove(&exports.blocks, &block->range);
    rh_list_remove(&block->link);
    release_span_locked(block->span);
    block->span = NULL;
}

static void end_export(rh_block_note *note) {
    shared_block *block = RH_CONTAINER(note, shared_block, note);
    pthread_mutex_lock(&exports.lock);
    if (block->span != NULL)
        withdraw_locked(block, false);
    pthread_mutex_unlock(&exports.lock);
    free(block);
}

static rh_status share_locked(rh_device *device, char *base, const rh_block_place *place,
                              shared_block **out) {
    shared_block *block = malloc(sizeof *block);
    if (block == NULL)
        return rh_out_of_records();
    *block = (shared_block){{.base = base, .size = place->block_bytes}, .note.end = end_export};
    rh_status status = acquire_span_locked(device, place, &block->span);
    if (status != RH_OK)
        goto free_block;
    if ((status = rh_intervals_insert(&exports.blocks, &block->range)) != RH_OK)
        goto release_span;
    const rh_shared_range pages = own_pages_locked(block);
    if ((status = device->backend->share(device->unit, &pages)) != RH_OK)
        goto remove_block;
    rh_list_append(&exports.all_blocks, &block->link);
    *out = block;
    return RH_OK;
remove_block:
    rh_intervals_remove(&exports.blocks, &block->range);
release_span:
    release_span_locked(block->span);
free_block:
    free(block);
    return status;
}

rh_status rh_ipc_export(const rh_allocation *block, rh_ipc_token *out) {
    RH_TRY(rh_fault());
    rh_block_place place;
    if (block->kind != RH_MEM_DEVICE || !rh_heap_find_place(block->base, &place))
        return rh_fail(RH_BAD_ARGUMENT, "the pointer is in no device allocation of this process");
    RH_NOTIFY(RH_NOTICE_UNSEEN_WRITE, .address = block->base);
    pthread_mutex_lock(&exports.lock);
    shared_block *shared = (shared_block *)rh_intervals_find(&exports.blocks, block->base, 1);
    const bool is_new = shared == NULL;
    const rh_status status =
        is_new ? share_locked(rh_device_at(block->device), block->base, &place, &shared) : RH_OK;
    if (shared != NULL)
        *out = (rh_ipc_token){rh_board_address_of(&shared->span->board),
                              (size_t)(block->base - place.span), block->size};
    pthread_mutex_unlock(&exports.lock);
    if (shared == NULL || !is_new || rh_heap_add_note(block->base, &shared->note))
        return status;
    end_export(&shared->note);
    return rh_fail(RH_BAD_ARGUMENT, "%p was freed during its export", (void *)block->base);
}

static void lock_for_fork(void) {
    pthread_mutex_lock(&exports.lock);
}

static void unlock_after_fork(void) {
    pthread_mutex_unlock(&exports.lock);
}

// Otherwise the child's stores would reach the parent's blocks, and their neighbours.
static void withdraw_in_child(void) {
    RH_LIST_EACH (link, &exports.all_blocks)
        withdraw_locked(RH_CONTAINER(link, shared_block, link), true);
    pthread_mutex_unlock(&exports.lock);
}

// Registered first, so that fork takes this lock last: blocks are freed under other locks.
__attribute__((constructor(101))) static void survive_fork(void) {
    pthread_atfork(lock_for_fork, unlock_after_fork, withdraw_in_child);
}
