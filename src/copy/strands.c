#include "copy/strands.h"

#include "base/util.h"
#include "base/workers.h"

#include <stdatomic.h>
#include <stdio.h>

// More would only meet each other in the driver's locks, and pin more staging memory.
#define MOST_STRANDS 8
// A strand waits for the link at the start of each slice, and short ones share the work out evenly.
#define SLICES_A_STRAND 2
#define SHORTEST_SLICE (4 * RH_MIB)
#define LONGEST_SLICE (32 * RH_MIB)

typedef struct {
    rh_slice_fn *move;
    const void *context;
    size_t end, slice_bytes;
    atomic_size_t unclaimed;
    _Atomic rh_status status;
    char failure[RH_MESSAGE_BYTES];
} strands;

static void run_strand(void *context, uint32_t strand) {
    (void)strand;
    strands *all = context;
    for (size_t begin; all->status == RH_OK &&
                       (begin = atomic_fetch_add(&all->unclaimed, all->slice_bytes)) < all->end;) {
        const rh_status status =
            all->move(all->context, begin, rh_min(begin + all->slice_bytes, all->end));
        if (status != RH_OK &&
            atomic_compare_exchange_strong(&all->status, &(rh_status){RH_OK}, status))
            (void)snprintf(all->failure, sizeof all->failure, "%s", rh_failure_text());
    }
}

rh_status rh_strands_run(rh_slice_fn *move, const void *context, size_t begin, size_t end) {
    const size_t even =
        rh_round_up((end - begin) / MOST_STRANDS / SLICES_A_STRAND, RH_HUGE_PAGE_BYTES);
    strands all = {move, context, end, rh_clamp(even, SHORTEST_SLICE, LONGEST_SLICE),
                   .unclaimed = begin};
    rh_parallel_for(run_strand, &all, MOST_STRANDS);
    return all.status == RH_OK ? RH_OK : rh_fail(all.status, "%s", all.failure);
}
