// The sizes that a device sets aside for its kernels.
#pragma once

#include "core/device.h"

size_t rh_limit_get(const rh_device *device, rh_limit limit);
rh_status rh_limit_set(rh_device *device, rh_limit limit, size_t bytes);
void rh_limits_reset(rh_device *device);
