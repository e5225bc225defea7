// The C library as a baseline: all memory comes from its allocator, and every copy is a memcpy.
#pragma once

#include "common/runtime.h"

// It has the calls that plain copies need, and no others.
runtime_table libc_runtime(void);
