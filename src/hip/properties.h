// A device as HIP describes it.
#pragma once

#include "hip/convert.h"

// What hipMallocPitch rounds a row up to: the alignment of every allocation.
#define RH_HIP_PITCH_ALIGNMENT 256

rh_status rh_hip_describe(int ordinal, hipDeviceProp_t *out);
