// What programs attach to their allocations: a pointer of their own, and callbacks for the free.
#pragma once

#include "alloc/allocation.h"

// NULL when none was set.
void *rh_hsa_user_data(const rh_allocation *allocation);
