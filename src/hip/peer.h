// The copy behind every call that names the devices of its two sides.
#pragma once

#include "hip/convert.h"

rh_status rh_hip_copy_peer(const rh_box *box, int dst_device, int src_device, rh_hip_order order);
