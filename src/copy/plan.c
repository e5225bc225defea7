#include "copy/plan.h"

#include "base/util.h"

// The engines spend 2 to 4 us on a copy besides moving its bytes. These sizes take about as long
// again on an H100, over PCIe 5 and within its memory.
#define LARGEST_BATCHED_OVER_LINK (256 * RH_KIB)
#define LARGEST_BATCHED_ON_DEVICE (4 * RH_MIB)
// The engines take a few nanoseconds for a row, however narrow.
#define NARROWEST_ENGINE_ROW 128
#define ENGINE_ALIGNMENT 16

// With four segments, packing and moving overlap for three quarters of a copy. The smallest still
// moves at two thirds of the link's rate, and the largest at 95%.
#define LEAST_SEGMENTS 4
#define SMALLEST_SEGMENT (256 * RH_KIB)
#define LARGEST_SEGMENT (2 * RH_MIB)
// Fewer gaps on the link, for a download that has threads enough to be bound by it.
#define LONG_SEGMENT (4 * RH_MIB)
#define LEAST_SEGMENTS_OF_LONG 12
#define SMALLEST_TAPERED (512 * RH_KIB)
#define SHALLOW_RING 4

// The driver moves this much in the 2 ms that pinning staging memory and starting the workers take.
#define LARGEST_COLD_COPY (12 * RH_MIB)

// Demoting a line costs a thread as much again as copying it, so it pays only with many of them.
// Streamed lines come from memory at 43 GB/s over PCIe 5, and demoted ones at 49.
#define THREADS_TO_DEMOTE_UPLOAD 12
#define THREADS_TO_DEMOTE_DOWNLOAD 7
#define LEAST_DEMOTED_DOWNLOAD (64 * RH_KIB)
#define LEAST_STREAMED_UPLOAD (32 * RH_KIB)
// Half as much again as a core's own cache. In a ring that has this for each thread, a line has
// left that cache when the device writes it again.
#define RING_BYTES_A_THREAD (3 * RH_MIB)

// A strand that loses its CPU near the end costs a time slice, in which one thread moves this much.
#define LEAST_BYTES_IN_STRANDS (48 * RH_MIB)
// Threads that have CPUs to themselves outrun strands from this many, or over half of all.
#define THREADS_TO_OUTRUN_STRANDS 4

static bool is_host_memory(rh_mem_kind kind) {
    return kind != RH_MEM_DEVICE && kind != RH_MEM_MANAGED;
}

rh_route rh_copy_route(const rh_copy_facts *facts) {
    if (facts->device_is_host || (is_host_memory(facts->dst) && is_host_memory(facts->src))) {
        if (facts->blocks)
            return RH_ROUTE_HOST;
        if (facts->src != RH_MEM_PAGEABLE)
            return RH_ROUTE_DIRECT;
        return facts->idle || facts->bytes > RH_UNWAITED_BYTES ? RH_ROUTE_HOST : RH_ROUTE_SNAPSHOT;
    }
    const bool upload = facts->src == RH_MEM_PAGEABLE;
    if (!facts->fast_paths || (!upload && facts->dst != RH_MEM_PAGEABLE))
        return RH_ROUTE_DIRECT;
    if (upload && facts->plain && facts->blocks && facts->bytes <= RH_INLINE_BYTES)
        return RH_ROUTE_DIRECT;
    if (facts->staging_cold && facts->plain && facts->idle && facts->bytes <= LARGEST_COLD_COPY)
        return RH_ROUTE_COLD;
    return upload ? RH_ROUTE_UPLOAD : RH_ROUTE_DOWNLOAD;
}

rh_carrier rh_copy_carrier(const rh_box *box, rh_reach reach) {
    if (reach == RH_REACH_NONE)
        return RH_CARRIER_ENGINES;
    const bool on_device = reach == RH_REACH_DEVICE;
    if (!rh_box_is_linear(box))
        return on_device || box->width < NARROWEST_ENGINE_ROW ? RH_CARRIER_KERNEL
                                                              : RH_CARRIER_ENGINES;
    if (rh_overlap(box->dst.base, box->width, box->src.base, box->width))
        return RH_CARRIER_ENGINES;
    if (box->width <= (on_device ? LARGEST_BATCHED_ON_DEVICE : LARGEST_BATCHED_OVER_LINK))
        return RH_CARRIER_BATCH;
    const bool aligned =
        ((uintptr_t)box->dst.base | (uintptr_t)box->src.base) % ENGINE_ALIGNMENT == 0;
    return on_device && !aligned ? RH_CARRIER_KERNEL : RH_CARRIER_ENGINES;
}

size_t rh_segment_bytes(size_t bytes) {
    const size_t target = rh_clamp(bytes / LEAST_SEGMENTS, SMALLEST_SEGMENT, LARGEST_SEGMENT);
    // Equal segments, so that none is a sliver.
    return rh_round_up(rh_divide_up(bytes, rh_divide_up(bytes, target)), RH_PAGE_BYTES);
}

rh_lines rh_upload_lines(const rh_staging_facts *facts, size_t backlog) {
    // A link that keeps up has one segment under way, and the next may just have been sent.
    const bool link_is_behind = backlog > 2 * LARGEST_SEGMENT;
    if (facts->can_demote && facts->threads >= THREADS_TO_DEMOTE_UPLOAD && link_is_behind)
        return RH_LINES_DST_DEMOTED;
    return facts->bytes >= LEAST_STREAMED_UPLOAD ? RH_LINES_STREAMED : RH_LINES_CACHED;
}

rh_download_plan rh_download_plan_for(const rh_staging_facts *facts, bool only) {
    rh_download_plan plan = {SHALLOW_RING, rh_segment_bytes(facts->bytes), false};
    const size_t ring_bytes = facts->threads * RING_BYTES_A_THREAD;
    const size_t ring = rh_divide_up(ring_bytes, LARGEST_SEGMENT) + 1; // One is being written.
    // A lone thread loses a twentieth of its time to the driver's calls for shorter ones.
    const bool long_repays = ring > RH_DEEPEST_RING || facts->threads == 1;
    if (only && long_repays && facts->bytes >= LEAST_SEGMENTS_OF_LONG * LONG_SEGMENT)
        plan.segment_bytes = LONG_SEGMENT;
    if (only && ring <= RH_DEEPEST_RING && facts->bytes >= 2 * ring_bytes)
        plan.ring = rh_max(ring, SHALLOW_RING);
    else
        plan.demotes = facts->can_demote && facts->threads >= THREADS_TO_DEMOTE_DOWNLOAD &&
                       facts->bytes >= LEAST_DEMOTED_DOWNLOAD;
    return plan;
}

size_t rh_tapered_bytes(size_t segment_bytes, size_t ahead, size_t left) {
    if (segment_bytes < 2 * SMALLEST_TAPERED) // Shortening it would only leave a sliver.
        return segment_bytes;
    const size_t most = rh_round_up(rh_min(ahead, left / 2), RH_PAGE_BYTES);
    return rh_clamp(most, SMALLEST_TAPERED, segment_bytes);
}

bool rh_strands_repay(size_t left, uint32_t at_hand, uint32_t width) {
    return left >= LEAST_BYTES_IN_STRANDS && at_hand < THREADS_TO_OUTRUN_STRANDS &&
           2 * at_hand <= width;
}
