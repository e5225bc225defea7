// Copies between pageable and device memory. The host's threads pack or unpack one segment of
// pinned staging memory while the device moves others, all in the lane's own order.
#include "copy/routes.h"

#include "base/bulk.h"
#include "base/host.h"
#include "base/pages.h"
#include "copy/staging.h"
#include "copy/strands.h"

// This much keeps the link busy for longer than the host needs to wake up.
#define QUEUED_UPLOAD_BYTES (8 * RH_MIB)
// Small uploads promise not to wait for a stalled lane, and keep that promise up to this much.
#define STALLED_UPLOAD_BYTES (32 * RH_MIB)
#define LARGEST_SHARING_UPLOAD (32 * RH_KIB)
// Less is not worth the system calls that find out whether its pages are there.
#define LEAST_FAULTED_IN (256 * RH_KIB)
// The workers at hand may change during a copy of this size.
#define LEAST_REPLANNED (8 * RH_MIB)
// When staging memory is short, segments shrink down to this.
#define SMALLEST_LEASE (64 * RH_KIB)

typedef struct {
    rh_box part;     // Of the whole copy.
    rh_lease *lease; // NULL when there is no staging memory to be had.
    rh_bulk bulk;
    rh_ticket ticket;
} segment;

typedef struct {
    rh_lane *lane;
    const rh_box *box;
    rh_reach reach;
    size_t bytes;
    size_t offset, end; // What is left of it for this thread to arrange.
    bool strand;
    rh_bulk_plan host; // How the host copies its segments. No threads before the first plan.
} transfer;

static transfer start_transfer(rh_lane *lane, const rh_box *box, rh_reach reach) {
    const size_t bytes = rh_box_bytes(box);
    return (transfer){lane, box, reach, bytes, .end = bytes};
}

static transfer slice_of(const transfer *whole, size_t begin, size_t end) {
    const rh_bulk_plan alone = {.threads = 1, .lines = RH_LINES_STREAMED};
    return (transfer){whole->lane, whole->box, whole->reach, whole->bytes, begin, end, true, alone};
}

static size_t bytes_left(const transfer *whole) {
    return whole->end - whole->offset;
}

static void plan_segment(transfer *whole, bool unpacks) {
    if (!whole->strand && (whole->host.threads == 0 || whole->bytes >= LEAST_REPLANNED))
        whole->host = rh_bulk_plan_part(whole->box, unpacks);
}

// Not behind a stall, which every strand would spin through.
static bool needs_strands(const transfer *whole) {
    return !whole->strand && whole->lane->last_stall == 0 &&
           rh_strands_repay(bytes_left(whole), whole->host.threads, rh_workers_width());
}

static rh_status finish_in_strands(transfer *whole, rh_slice_fn *move) {
    const size_t begin = whole->offset;
    whole->offset = whole->end;
    return rh_strands_run(move, whole, begin, whole->end);
}

static rh_staging_facts facts_of(const transfer *whole) {
    return (rh_staging_facts){whole->bytes, whole->host.threads, rh_host_demotes_lines()};
}

static void next_segment(transfer *whole, size_t segment_bytes, segment *out) {
    const size_t ahead = rh_max(whole->offset, whole->lane->staged_bytes);
    const size_t left = bytes_left(whole);
    const size_t wanted =
        rh_min(whole->strand ? segment_bytes : rh_tapered_bytes(segment_bytes, ahead, left), left);
    size_t most = wanted;
    do {
        out->part = rh_box_part(whole->box, whole->offset, most);
        out->lease = rh_lease_take(whole->lane, rh_box_bytes(&out->part));
    } while (out->lease == NULL && (most /= 4) >= SMALLEST_LEASE);
    if (out->lease == NULL)
        out->part = rh_box_part(whole->box, whole->offset, wanted);
    out->bulk.job = (rh_job){0};
    whole->offset += rh_box_bytes(&out->part);
}

// The segment's way into staging memory, and its way out.
static rh_box inward(const segment *own) {
    rh_box box = own->part;
    box.dst = rh_box_packed(&box, own->lease->staging);
    rh_box_simplify(&box);
    return box;
}

static rh_box outward(const segment *own) {
    rh_box box = own->part;
    box.src = rh_box_packed(&box, own->lease->staging);
    rh_box_simplify(&box);
    return box;
}

// The driver has staging memory of its own.
static rh_status copy_unstaged(rh_lane *lane, const rh_box *part) {
    RH_TRY(rh_copy_direct(lane, part, RH_REACH_NONE));
    return rh_lane_wait(lane, lane->submitted);
}

rh_status rh_copy_while_cold(rh_lane *lane, const rh_box *box, bool download) {
    if (download && box->width >= LEAST_FAULTED_IN && rh_pages_untouched(box->dst.base, box->width))
        rh_pages_fault_in(box->dst.base, box->width);
    const rh_status status = copy_unstaged(lane, box);
    // Afterwards, since pinning holds the driver up.
    rh_staging_note_missed(lane->lanes, box->width);
    return status;
}

static rh_status wait_for_room(const transfer *whole) {
    rh_lane *lane = whole->lane;
    const bool patient = whole->bytes <= RH_UNWAITED_BYTES && lane->last_stall != 0;
    const size_t limit = patient ? STALLED_UPLOAD_BYTES : QUEUED_UPLOAD_BYTES;
    while (lane->staged_bytes > limit) {
        rh_lock_take(&lane->lock);
        const rh_ticket oldest = rh_list_empty(&lane->deferred)
                                     ? 0
                                     : RH_CONTAINER(lane->deferred.next, rh_deferred, link)->ticket;
        rh_lock_release(&lane->lock);
        RH_TRY(rh_lane_wait(lane, oldest));
    }
    return RH_OK;
}

static bool share_lease(transfer *whole, segment *out) {
    if ((out->lease = rh_lease_share(whole->lane, whole->bytes)) == NULL)
        return false;
    out->part = *whole->box;
    whole->offset = whole->end;
    return true;
}

static void start_packing(transfer *whole, segment *out) {
    if (whole->bytes > LARGEST_SHARING_UPLOAD || !share_lease(whole, out))
        next_segment(whole, rh_segment_bytes(whole->bytes), out);
    if (out->lease == NULL)
        return;
    const rh_box box = inward(out);
    const rh_staging_facts facts = facts_of(whole);
    rh_bulk_plan plan = whole->host;
    plan.lines = rh_upload_lines(&facts, whole->lane->staged_bytes);
    rh_bulk_start(&out->bulk, &box, plan);
}

// With a status other than RH_OK, only gives back what the segment holds.
static rh_status send_packed(const transfer *whole, segment *own, rh_status status) {
    rh_bulk_finish(&own->bulk);
    if (own->lease == NULL)
        return status == RH_OK ? copy_unstaged(whole->lane, &own->part) : status;
    const rh_box box = outward(own);
    if (status == RH_OK)
        status = rh_copy_direct(whole->lane, &box, whole->reach);
    rh_lease_end_after_work(own->lease);
    return status;
}

static rh_slice_fn upload_slice;

static rh_status upload(transfer *whole) {
    segment segments[2];
    segment *packing = NULL;
    rh_status status = RH_OK;
    // Offering the next segment first leaves no thread idle while the slowest finishes this one.
    while (status == RH_OK && bytes_left(whole) > 0 && (status = wait_for_room(whole)) == RH_OK) {
        plan_segment(whole, false);
        if (needs_strands(whole))
            break;
        segment *before = packing;
        packing = &segments[before == segments];
        start_packing(whole, packing);
        if (before != NULL)
            status = send_packed(whole, before, RH_OK);
    }
    if (packing != NULL)
        status = send_packed(whole, packing, status);
    return status == RH_OK && bytes_left(whole) > 0 ? finish_in_strands(whole, upload_slice)
                                                    : status;
}

static rh_status upload_slice(const void *whole, size_t begin, size_t end) {
    transfer slice = slice_of(whole, begin, end);
    return upload(&slice);
}

rh_status rh_copy_upload(rh_lane *lane, const rh_box *box, rh_reach reach) {
    rh_bulk_prefetch(box->src.base, box->width, RH_PREFETCH_NOW);
    transfer whole = start_transfer(lane, box, reach);
    return upload(&whole);
}

static rh_status request_segment(transfer *whole, size_t segment_bytes, segment *out) {
    rh_lane *lane = whole->lane;
    next_segment(whole, segment_bytes, out);
    out->ticket = 0;
    if (out->lease == NULL)
        return copy_unstaged(lane, &out->part);
    const rh_box box = inward(out);
    RH_TRY(rh_copy_direct(lane, &box, whole->reach));
    rh_checkpoint *checkpoint;
    rh_lock_take(&lane->lock);
    out->ticket = lane->submitted;
    rh_status status = rh_lane_flush_locked(lane);
    if (status == RH_OK && !rh_lane_known_idle(lane))
        status = rh_lane_checkpoint_locked(lane, out->ticket, &checkpoint);
    rh_lock_release(&lane->lock);
    return status;
}

static rh_status start_unpacking(const transfer *whole, segment *own, bool demotes) {
    if (own->lease == NULL)
        return RH_OK;
    if (rh_box_is_linear(whole->box))
        rh_bulk_prefetch(whole->box->dst.base, whole->bytes, RH_PREFETCH_WHILE_IDLE);
    RH_TRY(rh_lane_wait(whole->lane, own->ticket));
    const rh_box box = outward(own);
    rh_bulk_plan plan = whole->host;
    if (demotes)
        plan.lines = RH_LINES_SRC_DEMOTED;
    rh_bulk_start(&own->bulk, &box, plan);
    return RH_OK;
}

static void finish_unpacking(segment *own, bool device_done) {
    rh_bulk_finish(&own->bulk);
    if (own->lease != NULL)
        (device_done ? rh_lease_end : rh_lease_end_after_work)(own->lease);
}

static rh_slice_fn download_slice;

static rh_status download(transfer *whole, bool only) {
    plan_segment(whole, true);
    const rh_staging_facts facts = facts_of(whole);
    const rh_download_plan plan = rh_download_plan_for(&facts, only);
    segment ring[RH_DEEPEST_RING];
    size_t requested = 0;
    size_t started = 0;
    size_t finished = 0;
    rh_status status = RH_OK;
    while (status == RH_OK) {
        if (requested - finished < plan.ring && bytes_left(whole) > 0 && !needs_strands(whole)) {
            status =
                request_segment(whole, plan.segment_bytes, &ring[requested++ % RH_COUNT(ring)]);
            continue;
        }
        if (started == requested)
            break;
        if (started > 0)
            plan_segment(whole, true);
        else if (whole->lane->last_stall == 0) // They wake while the first segment travels.
            rh_workers_rouse(whole->host.threads);
        status = start_unpacking(whole, &ring[started++ % RH_COUNT(ring)], plan.demotes);
        if (started - finished > 1)
            finish_unpacking(&ring[finished++ % RH_COUNT(ring)], true);
    }
    while (finished < requested)
        finish_unpacking(&ring[finished++ % RH_COUNT(ring)], status == RH_OK);
    return status == RH_OK && bytes_left(whole) > 0 ? finish_in_strands(whole, download_slice)
                                                    : status;
}

static rh_status download_slice(const void *whole, size_t begin, size_t end) {
    transfer slice = slice_of(whole, begin, end);
    return download(&slice, false);
}

rh_status rh_copy_download(rh_lane *lane, const rh_box *box, rh_reach reach) {
    transfer whole = start_transfer(lane, box, reach);
    if (whole.bytes <= RH_UNWAITED_BYTES)
        return download(&whole, false);
    // Other lanes need the staging memory that this one would hold for the length of its stall.
    RH_TRY(rh_lane_wait(lane, lane->last_stall));
    const rh_status status = download(&whole, lane->lanes->long_downloads++ == 0);
    lane->lanes->long_downloads--;
    return status;
}
