// Shares a launch's blocks out among threads.
#include "kernel/grid.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/util.h"
#include "base/workers.h"

// For each worker: enough to even out blocks of unequal cost.
#define MOST_PIECES 32
#define FEWEST_PIECES 2
// A piece costs about 0.1 us, and its pending sums more, so it should take this long.
#define PIECE_TIME (20 * RH_MICROSECOND)
// A worker that goes backwards does so in at least this many steps, each of which runs forwards for
// the sake of prefetching.
#define BACKWARD_STEPS 8
// A worker with fewer blocks keeps their order, which whoever reads their printf may like.
#define FEWEST_TO_TURN 16
// Calling on 15 workers and hearing back from them takes about this long.
#define ALONE_TIME (4 * RH_MICROSECOND)
// Less than this says more of cold caches than of the blocks.
#define TELLING_TIME RH_MICROSECOND
// A grid that the workers finish this soon may not need them.
#define BRIEF_TIME (3 * ALONE_TIME)
// A try that fails wastes a block's time, so brief launches come before the next: up to this many,
// but only one after a lone failure, which an interrupt may have caused.
#define MOST_DOUBT 64
// Programs that fix the size of their grid expect a GPU with about this many multiprocessors.
#define FEWEST_GPU_UNITS 16

static void run_range(rh_launch *launch, uint64_t first, uint64_t end) {
    rh_blocks_run(launch, (rh_block_range){first, end}, NULL);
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
    const uint64_t spent = rh_rough_now() - self->start;
    if (spent > TELLING_TIME && self->count - self->taken > ALONE_TIME * self->taken / spent)
        return false;
    const uint64_t more = rh_min(3 * self->taken, self->count / 4) + 1;
    *out = (rh_block_range){self->taken, rh_min(self->taken + more, self->count)};
    self->taken = out->end;
    return true;
}

typedef struct {
    rh_launch *launch;
    uint64_t first, blocks;
    uint32_t pieces, pieces_a_worker;
    bool backwards;
} division;

static uint64_t start_of(const division *all, uint32_t piece) {
    return all->first + all->blocks / all->pieces * piece +
           rh_min(piece, all->blocks % all->pieces);
}

typedef struct {
    rh_block_source source;
    rh_block_range left;
    uint64_t step;
} retreat;

static bool take_last(rh_block_source *source, rh_block_range *out) {
    retreat *self = RH_CONTAINER(source, retreat, source);
    out->end = self->left.end;
    out->first = self->left.end -= rh_min(self->step, self->left.end - self->left.first);
    return out->first != out->end;
}

static void run_piece(void *context, uint32_t piece) {
    const division *all = context;
    if (!all->backwards) {
        run_range(all->launch, start_of(all, piece), start_of(all, piece + 1));
        return;
    }
    piece += all->pieces_a_worker - 1 - 2 * (piece % all->pieces_a_worker);
    retreat way = {{take_last}, {start_of(all, piece), start_of(all, piece + 1)}, 0};
    const uint64_t steps = rh_divide_up(BACKWARD_STEPS, all->pieces_a_worker);
    const uint64_t resident = all->launch->resident_count;
    way.step = rh_divide_up(way.left.end - way.left.first, steps * resident) * resident;
    rh_block_range range;
    take_last(&way.source, &range);
    rh_blocks_run(all->launch, range, &way.source);
}

// A thread's own code may wait for an earlier block, which must then have started. Otherwise each
// worker gets the blocks that it had in the last launch, and starts with those that it ended on: if
// their data does not all fit in its caches, that is the part that is still there.
static void run_on_workers(rh_launch *launch, uint64_t first, uint32_t most_pieces_a_worker) {
    static _Thread_local bool went_forwards;
    division all = {.launch = launch, .first = first, .blocks = launch->block_count - first};
    const uint64_t workers = rh_min(rh_workers_width(), all.blocks);
    all.pieces_a_worker =
        (uint32_t)rh_clamp(all.blocks / workers / launch->resident_count, 1, most_pieces_a_worker);
    all.pieces = (uint32_t)workers * all.pieces_a_worker;
    if (launch->vector != NULL && launch->vector->never_waits &&
        all.blocks / workers >= FEWEST_TO_TURN) {
        all.backwards = went_forwards;
        went_forwards = !went_forwards;
    }
    rh_job job = rh_job_start(run_piece, &all, all.pieces,
                              launch->vector != NULL ? RH_JOB_LONG : RH_JOB_ORDERED);
    rh_job_finish(&job);
}

static int recall(const atomic_int *hint) {
    return atomic_load_explicit(hint, memory_order_relaxed);
}

// Other streams keep their copy of a line that is not written.
static void remember(atomic_int *hint, int value) {
    if (recall(hint) != value)
        atomic_store_explicit(hint, value, memory_order_relaxed);
}

// Only vector code is sure never to wait for another block.
static void run_as_history_suggests(rh_launch *launch, rh_history *history) {
    attempt alone = {{take_while_brief}, launch->block_count, 0, rh_rough_now()};
    const int brevity = recall(&history->brevity);
    const int doubt = recall(&history->doubt);
    if (brevity > 0) {
        rh_blocks_run(launch, (rh_block_range){0, ++alone.taken}, &alone.source);
        if (alone.taken == launch->block_count) {
            remember(&history->doubt, doubt - (doubt > 0));
            return;
        }
        remember(&history->doubt, (int)rh_min(2 * (size_t)doubt + 2, MOST_DOUBT));
    }
    run_on_workers(launch, alone.taken, (uint32_t)(MOST_PIECES - recall(&history->spared_pieces)));
    const uint64_t spent = rh_rough_now() - alone.start;
    remember(&history->brevity, brevity > 0 ? -doubt : brevity + (spent < BRIEF_TIME));
    remember(&history->spared_pieces,
             MOST_PIECES - (int)rh_clamp(spent / PIECE_TIME, FEWEST_PIECES, MOST_PIECES));
}

// Whoever gets true has to run a block.
static bool take_block(const rh_launch *launch) {
    rh_grid_barrier *barrier = launch->barrier;
    pthread_mutex_lock(&barrier->lock);
    const bool is_left = barrier->taken < launch->block_count;
    barrier->taken += is_left;
    pthread_mutex_unlock(&barrier->lock);
    return is_left;
}

static void *run_resident(void *context) {
    rh_launch *launch = context;
    const uint64_t block = launch->barrier->next_block++;
    run_range(launch, block, block + 1);
    rh_launch_depart(launch);
    return NULL;
}

static void run_while_blocks_last(void *context, uint32_t piece) {
    (void)piece;
    while (take_block(context))
        run_resident(context);
}

// Gives a thread to each block that has none. Without one, only a cooperative launch is sure to
// fail.
static void start_other_blocks(rh_launch *launch) {
    rh_grid_barrier *barrier = launch->barrier;
    if (atomic_exchange(&barrier->has_stalled, true))
        return;
    while (take_block(launch)) {
        const rh_status status = rh_thread_start("rh-block", run_resident, launch);
        if (status == RH_OK)
            continue;
        if (launch->block.cooperative)
            rh_launch_fail(launch, status);
        pthread_mutex_lock(&barrier->lock);
        barrier->taken--;
        pthread_mutex_unlock(&barrier->lock);
        return;
    }
}

// Cooperative blocks may wait for each other in any way, so each has a thread. Others get one only
// once a block seems to wait.
static void run_all_at_once(rh_launch *launch) {
    rh_grid_barrier barrier = {.on_stall = start_other_blocks,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .opened = PTHREAD_COND_INITIALIZER,
                               .left = PTHREAD_COND_INITIALIZER};
    launch->barrier = &barrier;
    if (launch->block.cooperative) {
        start_other_blocks(launch);
    } else {
        const uint32_t workers = (uint32_t)rh_min(rh_workers_width(), launch->block_count);
        rh_job job = rh_job_start(run_while_blocks_last, launch, workers, RH_JOB_LONG);
        rh_job_finish(&job);
    }
    rh_launch_await_departures(launch, barrier.taken);
    launch->barrier = NULL;
}

// A program may count on a GPU to hold such a grid whole, and build a barrier of its own for it.
static bool would_fit_gpu(const rh_launch *launch) {
    const uint64_t units = rh_max(rh_workers_width(), FEWEST_GPU_UNITS);
    return launch->block_count <= units * RH_CPU_BLOCKS_PER_UNIT &&
           launch->block_count * rh_volume(launch->block.block_size) <=
               units * RH_CPU_THREADS_PER_UNIT;
}

void rh_grid_share_out(rh_launch *launch, rh_history *history) {
    if (launch->block.cooperative || (launch->vector == NULL && would_fit_gpu(launch)))
        run_all_at_once(launch);
    else if (launch->vector != NULL)
        run_as_history_suggests(launch, history);
    else
        run_on_workers(launch, 0, MOST_PIECES);
}
