// A device's pinned staging memory, which copies lease by the piece.
#pragma once

#include "copy/lane.h"

// A block that the program's pointer queries do not find. rh_heap_free ends it.
rh_status rh_staging_alloc(const rh_lanes *lanes, size_t bytes, char **out);

typedef struct {
    rh_deferred deferred;
    rh_lane *lane;
    char *block;
    size_t bytes;
    char *staging; // The part of the block that its latest segment uses,
    char *unused;  // and the part after that.
    bool counted;  // In the lane's staged bytes.
} rh_lease;

// Both give NULL when there is no staging memory to be had. Small uploads in a row go on in the
// lease of the one before.
rh_lease *rh_lease_take(rh_lane *lane, size_t bytes);
rh_lease *rh_lease_share(rh_lane *lane, size_t bytes);

void rh_lease_end(rh_lease *lease);
// Ends it after the work that its lane has now.
void rh_lease_end_after_work(rh_lease *lease);

// Whether a lease would first have to pin memory, which takes a millisecond or so.
bool rh_staging_is_cold(const rh_lanes *lanes);
// Tells of a copy that did without. Enough of them have the memory pinned in the background.
void rh_staging_note_missed(rh_lanes *lanes, size_t bytes);
