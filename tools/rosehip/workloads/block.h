// The proof that an allocated block is memory: its ends keep what is written to them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

// Both go through the runtime, so they take a block of any kind.
rh_status block_mark(void *block, size_t size, uint64_t seed);
rh_status block_check(const void *block, size_t size, uint64_t seed);
