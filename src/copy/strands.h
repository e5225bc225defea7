// Shares a long staged copy among threads that may lose their CPUs at any moment. Each strand takes
// whole slices through staging memory by itself, so none waits for another before the end.
#pragma once

#include "base/status.h"

#include <stddef.h>

typedef rh_status rh_slice_fn(const void *context, size_t begin, size_t end);

// Moves the bytes from `begin` to `end`, in any order. It stops at the first failure, and returns
// that with its text.
rh_status rh_strands_run(rh_slice_fn *move, const void *context, size_t begin, size_t end);
