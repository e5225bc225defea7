// Where a program wants its managed memory to live. Advice covers whole pages, and never changes
// a result. It is kept for queries, and passed on to a back end that moves pages.
#pragma once

#include "core/stream.h"

// A place is a device's ordinal, or one of these.
#define RH_PLACE_HOST (-1)
#define RH_PLACE_NONE (-2)

// What holds for every page of a range.
typedef struct {
    rh_allocation allocation;
    bool read_mostly;
    bool some_coarse, all_coarse;
    int preferred, prefetched; // Places.
    bool host_accesses;
    uint64_t devices_access; // A bit for each ordinal.
} rh_advice_summary;

// Each range is within one allocation, or is pageable memory that the devices reach. Device memory
// takes a prefetch, but no advice.
rh_status rh_advice_give(const void *base, size_t size, rh_advice advice, bool set, int place);
rh_status rh_advice_set_coarse(const void *base, size_t size, bool coarse);
rh_status rh_advice_prefetch(rh_stream *stream, const void *base, size_t size, int place);
rh_status rh_advice_summarise(const void *base, size_t size, rh_advice_summary *out);

// For a free, so that the next allocation of these pages starts with no advice.
void rh_advice_withdraw(const rh_allocation *allocation);
