// Sharing device memory, pools and physical memory with other processes of the same user.
#pragma once

#include "alloc/allocation.h"
#include "core/ipc_board.h"
#include "core/pool.h"
#include "core/virtual.h"

// The bit of a pool's or a backing's `handle_types` that allows an export. It is HIP's number too.
#define RH_SHARE_BY_DESCRIPTOR 1U

// Names a block by its span's board and its place in that span.
typedef struct {
    rh_board_address board;
    uint64_t offset, size;
} rh_ipc_token;

// The first page of a span's board.
typedef struct {
    uint64_t size;
    bool is_host;
    rh_span_key key;
} rh_span_header;

// Takes any device block of a heap or a pool, as rh_memory_find described it. The token is good
// until the block is freed.
rh_status rh_ipc_export(const rh_allocation *block, rh_ipc_token *out);

typedef enum { RH_IMPORT_BY_HANDLE, RH_IMPORT_BY_POOL } rh_import_way;

// `token` may hold any bytes; one of this process's own is RH_BAD_CONTEXT. Opening a block again
// gives the same address, and closes are counted.
rh_status rh_ipc_open(rh_device *device, const rh_ipc_token *token, rh_import_way way, void **out);
// Takes any address in the block. Waits as a free does.
rh_status rh_ipc_close(const void *address);
rh_status rh_ipc_close_unused(const void *address);

// Each export gives a descriptor that is the caller's, and an import leaves its own open.
rh_status rh_backing_export(rh_backing *backing, int *out);
rh_status rh_backing_import(int descriptor, uint32_t type, rh_backing **out);

typedef struct {
    rh_ipc_token block;
    rh_pool_origin pool;
    void *address; // In the exporting process.
} rh_pool_token;

// An imported pool allocates nothing. It opens the blocks of the original, which any free closes.
rh_status rh_pool_export(rh_pool *pool, int *out);
rh_status rh_pool_import(int descriptor, rh_pool **out);
rh_status rh_pool_export_block(const void *base, rh_pool_token *out);
// In the exporting process this gives the original block, which is still freed only once.
rh_status rh_pool_import_block(rh_pool *pool, const rh_pool_token *token, void **out);
bool rh_pool_block_is_imported(const void *base);
