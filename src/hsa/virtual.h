// The handles of physical memory, for the calls that share them.
#pragma once

#include "core/virtual.h"
#include "hsa/runtime.h"

// Refuses while the runtime is closed, too.
hsa_status_t rh_hsa_backing_find(const char *call, hsa_amd_vmem_alloc_handle_t handle,
                                 rh_backing **out);
