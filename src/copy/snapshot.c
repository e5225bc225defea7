// Copies that the host makes: at once, or from a snapshot of the source when the lane gets there.
#include "copy/routes.h"

#include "base/bulk.h"

#include <stdlib.h>

// For one device. A program that runs further ahead than this waits for its stream.
#define MOST_SNAPSHOT_BYTES (64 * RH_MIB)

typedef struct {
    rh_lanes *lanes;
    rh_box box;
    char bytes[];
} snapshot;

rh_status rh_copy_on_host(rh_lane *lane, const rh_box *box) {
    rh_bulk_prefetch(box->src.base, box->width, RH_PREFETCH_NOW);
    rh_bulk_prefetch(box->dst.base, box->width, RH_PREFETCH_NOW);
    RH_TRY(rh_lane_wait(lane, lane->submitted));
    rh_bulk_copy(box);
    return RH_OK;
}

static void discard(snapshot *taken) {
    taken->lanes->snapshot_bytes -= rh_box_bytes(&taken->box);
    free(taken);
}

static void deliver(void *argument) {
    snapshot *taken = argument;
    rh_bulk_copy(&taken->box);
    discard(taken);
}

rh_status rh_copy_snapshot(rh_lane *lane, const rh_box *box) {
    const size_t bytes = rh_box_bytes(box);
    snapshot *taken =
        lane->lanes->snapshot_bytes < MOST_SNAPSHOT_BYTES ? malloc(sizeof *taken + bytes) : NULL;
    if (taken == NULL)
        return rh_copy_on_host(lane, box);
    lane->lanes->snapshot_bytes += bytes;
    *taken = (snapshot){lane->lanes, *box};
    rh_box inward = *box;
    inward.dst = taken->box.src = rh_box_packed(box, taken->bytes);
    rh_bulk_copy(&inward);
    const rh_status status = rh_lane_submit(
        lane, &(rh_command){.type = RH_COMMAND_CALL, .call = {.run = deliver, .argument = taken}});
    if (status != RH_OK && status < RH_FORKED) // After a fault it may still be delivered.
        discard(taken);
    return status;
}
