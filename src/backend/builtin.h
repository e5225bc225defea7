// The back ends that are built in.
#pragma once

#include "backend/backend.h"

extern const rh_backend rh_cpu_backend;
extern const rh_backend rh_cuda_backend;

void rh_cpu_start(const rh_settings *settings);
// RH_NO_DEVICE only when the machine has no GPU to use.
rh_status rh_cuda_start(int *unit_count);
