// The table of known memory that no heap holds: registrations, reservations, variables and imports.
#pragma once

#include "alloc/allocation.h"
#include "base/status.h"

// Gives `region` its id. It stays in place until it is removed, and only its borrowers change.
// An overlap is RH_ALREADY_REGISTERED, and the text names the older range.
rh_status rh_regions_insert(rh_allocation *region);
// Removes the region of this origin that starts at `base`, or gives NULL. Only one caller gets it.
rh_allocation *rh_regions_remove(const void *base, rh_origin origin);
// Describes any region that overlaps the range.
bool rh_regions_find(const void *base, size_t size, rh_allocation *out);
// Does nothing unless a region holds `address`.
void rh_regions_add_borrowers(const void *address, uint64_t borrowers);

// An id for memory that no heap holds.
uint64_t rh_regions_next_id(void);
