#include "copy/strands.h"

#include "base/util.h"
#include "base/workers.h"

#include <stdatomic.h>
#include <stdio.h>

// More would only meet each other in the driver's locks, and pin more staging memory.
#define MOST_STRANDS 8
#define SLICE_BYTES (4 * RH_MIB)

typedef struct {
    rh_slice_fn *move;
    const void *context;
    size_t end;
    atomic_size_t unclaimed;
    _Atomic rh_status status;
    char failure[RH_MESSAGE_BYTES];
} strands;

static void run_strand(void *context, uint32_t strand) {
    (void)strand;
    strands *all = context;
    for (size_t begin; all->status == RH_OK &&
                       (begin = atomic_fetch_add(&all->unclaimed, SLICE_BYTES)) < all->end;) {
        const rh_status status =
            all->move(all->context, begin, rh_min(begin + SLICE_BYTES, all->end));
        if (status != RH_OK &&
            atomic_compare_exchange_strong(&all->status, &(rh_status){RH_OK}, status))
            (void)snprintf(all->failure, sizeof all->failure, "%s", rh_failure_text());
    }
}

rh_status rh_strands_run(rh_slice_fn *move, const void *context, size_t begin, size_t end) {
    strands all = {.move = move, .context = context, .end = end, .unclaimed = begin};
    rh_parallel_for(run_strand, &all, MOST_STRANDS);
    return all.status == RH_OK ? RH_OK : rh_fail(all.status, "%s", all.failure);
}
