// Keeps freed blocks out of use for a while, so that a stale pointer does not lead to a new one.
#pragma once

#include "alloc/heap.h"

// Takes the place of rh_heap_release. The caller does not hold the lock.
void rh_quarantine_release(rh_block *block);
