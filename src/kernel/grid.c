// Shares a launch's blocks out among threads.
#include "kernel/grid.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/util.h"
#include "base/workers.h"
#include "kernel/blocks.h"

// For each worker: enough to even out blocks of unequal cost.
#define MOST_PIECES 32
#define FEWEST_PIECES 2
// A piece costs about 0.1 us, and its pending sums more, so it should take this long.
#define PIECE_TIME (20 * RH_MICROSECOND)
// Calling on 15 workers and hearing back from them takes about this long.
#define ALONE_TIME (4 * RH_MICROSECOND)
// Less than this says more of cold caches than of the blocks.
#define TELLING_TIME RH_MICROSECOND
// A grid that the workers finish this soon may not need them.
#define BRIEF_TIME (3 * ALONE_TIME)
// A try that fails wastes a block's time, so this many brief launches come before the next.
#define LAUNCHES_BETWEEN_TRIES 64

typedef struct {
    rh_block_source source;
    rh_block_range range;
} single_range;

static bool take_once(rh_block_source *source, rh_block_range *out) {
    rh_block_range *range = &RH_CONTAINER(source, single_range, source)->range;
    *out = *range;
    range->first = range->end;
    return out->first != out->end;
}

static void run_range(rh_launch *launch, uint64_t first, uint64_t end) {
    rh_blocks_run(launch, &(single_range){{take_once}, {first, end}}.source);
}

typedef struct {
    rh_block_source source;
    uint64_t count, taken;
    uint64_t start;
} attempt;

// Takes ever more blocks at a time, for as long as the whole grid promises to be brief.
static bool take_while_brief(rh_block_source *source, rh_block_range *out) {
    attempt *self = RH_CONTAINER(source, attempt, source);
    if (self->taken == self->count)
        return false;
    const uint64_t spent = self->taken == 0 ? 0 : rh_now() - self->start;
    if (spent > TELLING_TIME && self->count - self->taken > ALONE_TIME * self->taken / spent)
        return false;
    const uint64_t more = rh_min(3 * self->taken, self->count / 4) + 1;
    *out = (rh_block_range){self->taken, rh_min(self->taken + more, self->count)};
    self->taken = out->end;
    return true;
}

typedef struct {
    rh_launch *launch;
    uint64_t first, piece_blocks;
} division;

static void run_piece(void *context, uint32_t piece) {
    const division *all = context;
    const uint64_t first = all->first + piece * all->piece_blocks;
    run_range(all->launch, first, rh_min(first + all->piece_blocks, all->launch->block_count));
}

// A thread's own code may wait for an earlier block, which must then have started. Otherwise each
// worker gets the blocks that it had in the last launch, and may find their data in its caches.
static void run_on_workers(rh_launch *launch, uint64_t first, uint32_t pieces_a_worker) {
    const uint64_t blocks = launch->block_count - first;
    const uint64_t share = rh_divide_up(blocks, rh_workers_width());
    division all = {
        launch, first,
        rh_max(rh_divide_up(share, pieces_a_worker), rh_min(launch->resident_count, share))};
    rh_job job = rh_job_start(run_piece, &all, (uint32_t)rh_divide_up(blocks, all.piece_blocks),
                              launch->vector != NULL ? RH_JOB_LONG : RH_JOB_ORDERED);
    rh_job_finish(&job);
}

// Only vector code is sure never to wait for another block.
static void run_as_history_suggests(rh_launch *launch, rh_history *history) {
    attempt alone = {{take_while_brief}, launch->block_count, 0, rh_now()};
    const int brevity = atomic_load_explicit(&history->brevity, memory_order_relaxed);
    if (brevity > 0)
        rh_blocks_run(launch, &alone.source);
    if (alone.taken == launch->block_count)
        return;
    const uint32_t spared = atomic_load_explicit(&history->spared_pieces, memory_order_relaxed);
    run_on_workers(launch, alone.taken, MOST_PIECES - spared);
    const uint64_t spent = rh_now() - alone.start;
    atomic_store_explicit(&history->brevity,
                          brevity > 0 ? -LAUNCHES_BETWEEN_TRIES : brevity + (spent < BRIEF_TIME),
                          memory_order_relaxed);
    atomic_store_explicit(&history->spared_pieces,
                          MOST_PIECES -
                              (uint32_t)rh_clamp(spent / PIECE_TIME, FEWEST_PIECES, MOST_PIECES),
                          memory_order_relaxed);
}

static void *run_resident(void *context) {
    rh_launch *launch = context;
    const uint64_t block = launch->next_block++;
    run_range(launch, block, block + 1);
    rh_launch_depart(launch);
    return NULL;
}

// Cooperative blocks may wait for each other in any way, so each has a thread.
static void run_all_at_once(rh_launch *launch) {
    uint64_t started = 0;
    for (; started < launch->block_count; started++) {
        const rh_status status = rh_thread_start("rh-block", run_resident, launch);
        if (status != RH_OK) {
            rh_launch_fail(launch, status);
            break;
        }
    }
    rh_launch_await_departures(launch, started);
}

void rh_grid_run(rh_launch *launch, rh_history *history) {
    if (launch->block_count == 1)
        run_range(launch, 0, 1);
    else if (launch->block.cooperative)
        run_all_at_once(launch);
    else if (launch->vector != NULL)
        run_as_history_suggests(launch, history);
    else
        run_on_workers(launch, 0, MOST_PIECES);
}
