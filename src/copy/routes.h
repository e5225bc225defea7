// The routes that plan.h chooses among. The box is simplified, and not empty.
#pragma once

#include "copy/lane.h"
#include "copy/plan.h"

rh_status rh_copy_direct(rh_lane *lane, const rh_box *box, rh_reach reach);

// Returns once the source may change. `reach` is as it would be if the pageable side were pinned.
rh_status rh_copy_upload(rh_lane *lane, const rh_box *box, rh_reach reach);
// Returns once the bytes have arrived.
rh_status rh_copy_download(rh_lane *lane, const rh_box *box, rh_reach reach);
// Either way, by the driver. The box is linear, and the lane idle. Returns once the copy is done.
rh_status rh_copy_while_cold(rh_lane *lane, const rh_box *box, bool download);

rh_status rh_copy_on_host(rh_lane *lane, const rh_box *box);
rh_status rh_copy_snapshot(rh_lane *lane, const rh_box *box);
