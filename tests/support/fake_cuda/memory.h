// What the fake driver's sharing between processes needs of its allocations and virtual memory.
#pragma once

#include "support/fake_cuda/regions.h"

// Maps memory at new addresses for the current GPU, and takes over the reference.
CUresult fake_block_create(fake_region_type type, fake_physical *physical, size_t size,
                           CUaddress *out);
// Waits for the work that is queued now. `types` has a bit for each fake_region_type that may go.
CUresult fake_block_destroy(CUaddress base, unsigned types);

// The handle takes over the reference.
CUmemHandle fake_handle_create(fake_physical *physical);
fake_physical *fake_handle_find(CUmemHandle handle);
