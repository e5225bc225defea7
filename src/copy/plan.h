// Chooses how a copy travels. Pure functions.
#pragma once

#include "alloc/allocation.h"
#include "base/rows.h"

typedef enum {
    RH_ROUTE_HOST,     // Wait for the lane, and copy on the host's threads.
    RH_ROUTE_SNAPSHOT, // Keep the source's bytes, and copy them on the host when their turn comes.
    RH_ROUTE_DIRECT,   // Queue it as it is.
    RH_ROUTE_UPLOAD,   // Through pinned staging memory.
    RH_ROUTE_DOWNLOAD,
    RH_ROUTE_COLD, // Through the driver's own staging memory, since ours is not there yet.
} rh_route;

typedef struct {
    rh_mem_kind dst, src;
    size_t bytes;
    bool blocks; // The call returns only when the copy is done.
    bool idle;   // Nothing is ahead of it. On a GPU, the device has no stalling work either.
    bool device_is_host; // The host can reach device memory.
    bool plain;          // It is linear, and its pageable side shares no page with a registration.
    bool staging_cold;
    bool fast_paths;
} rh_copy_facts;

// A pageable source of at most this size never makes an asynchronous call wait for its stream.
#define RH_UNWAITED_BYTES ((size_t)1 << 20)

// The driver puts an upload of this size in the command itself, which saves a trip over the link.
#define RH_INLINE_BYTES ((size_t)24 << 10)

rh_route rh_copy_route(const rh_copy_facts *facts);

// Where the two sides of a queued copy lie, as a kernel on the lane's device sees them.
typedef enum {
    RH_REACH_NONE,   // A kernel must not copy it.
    RH_REACH_LINK,   // One side is pinned host memory.
    RH_REACH_FLAG,   // The same, and the host may be polling the destination for earlier copies.
    RH_REACH_DEVICE, // Both are the device's own.
} rh_reach;

// A download of at most this size may be a flag, which says that the data before it has arrived.
#define RH_FLAG_BYTES 8

typedef enum {
    RH_CARRIER_ENGINES,
    RH_CARRIER_BATCH,  // One kernel for it and its neighbours, when it has any.
    RH_CARRIER_KERNEL, // A kernel of its own.
} rh_carrier;

// The fastest carrier. The engines still take the copy when no kernel may run.
rh_carrier rh_copy_carrier(const rh_box *box, rh_reach reach);

// How much of a staged copy of `bytes` goes through one piece of staging memory.
size_t rh_segment_bytes(size_t bytes);

typedef struct {
    size_t bytes;
    uint32_t threads;
    bool can_demote;
} rh_staging_facts;

// Where an upload leaves the lines that it packs, with `backlog` bytes waiting for the link.
rh_lines rh_upload_lines(const rh_staging_facts *facts, size_t backlog);

#define RH_DEEPEST_RING 16

typedef struct {
    size_t ring; // How many segments it cycles through.
    size_t segment_bytes;
    bool demotes; // The lines that it has unpacked.
} rh_download_plan;

// Staging memory has room for a large ring only while the download is its device's `only` one.
rh_download_plan rh_download_plan_for(const rh_staging_facts *facts, bool only);
// The host and the link overlap in neither a copy's first segment nor its last. So segments grow
// with the bytes `ahead` of them, and shrink with those that are `left`.
size_t rh_tapered_bytes(size_t segment_bytes, size_t ahead, size_t left);

// Whether the machine is so busy that the rest of a staged copy is faster in strands.
bool rh_strands_repay(size_t left, uint32_t at_hand, uint32_t width);
