// Host memory by the page.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

// Refuses what no address space holds, before any sum or rounding of it.
rh_status rh_pages_check_size(size_t size);

// Addresses with no access, at `hint` if it is free and aligned. `alignment` is a power of two.
rh_status rh_pages_reserve(size_t size, size_t alignment, void *hint, void **out);
// Private zeroed memory that starts on a huge page, and uses huge pages where the system has them.
rh_status rh_pages_map(size_t size, void **out);
void rh_pages_unmap(void *base, size_t size);

// Linux grants any mapping, and kills the process that then uses too much. This refuses instead.
rh_status rh_pages_check_room(size_t size);

// Asks for huge pages in the part of a range that can have them.
void rh_pages_prefer_huge(void *base, size_t size);
// Whether a few sampled pages of the range have never been used.
bool rh_pages_untouched(void *base, size_t size);

// Gives a range its pages in one call, which is faster than a fault for each. Any address is fine,
// and before Linux 5.14 it does nothing.
void rh_pages_fault_in(void *base, size_t size);
// Whether rh_pages_populate is safe on a range that may have been unmapped meanwhile.
bool rh_pages_populate_is_safe(void);
// Gives a writable range its pages, on all threads. Its bytes stay as they are.
void rh_pages_populate(void *base, size_t size);

// Whether a child of fork has the range.
void rh_pages_inherit(void *base, size_t size, bool inherited);
