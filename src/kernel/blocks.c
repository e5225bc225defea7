// One worker's share of a launch: its memory, its loop over blocks, and what a kernel asks of it.
#include "kernel/blocks.h"

#include "base/clock.h"
#include "base/poison.h"
#include "base/util.h"
#include "kernel/coroutines.h"
#include "kernel/fault.h"
#include "kernel/print.h"
#include "kernel/sums.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// GPUs forgive a read a little past shared memory, and kernels have come to rely on that.
#define SHARED_SLACK_BYTES (16 * RH_KIB)
// A block that keeps polling for this long may be waiting for another. If not, it is slow enough to
// pay for the threads that are started in vain.
#define STALL_TIME (5 * RH_MILLISECOND)
// The clock costs about as much as a switch of threads.
#define SWITCHES_A_LOOK 256

typedef struct {
    char *bytes;
    size_t size;
} buffer;

typedef struct {
    rh_block blocks[RH_MOST_RESIDENT_BLOCKS];
    rh_block *volatile block; // The one that is running.
    rh_launch *launch;
    uint64_t serial; // Of the launch that all this is prepared for, or 0.
    rh_fault_catcher catcher;
    rh_coroutines *coroutines;
    uint64_t switches;   // At the running block's polls and meetings.
    uint64_t first_look; // When it first looked at the clock.
    buffer shared;
    buffer frames;
    void *signal_stack;
    uint32_t tallies[RH_MOST_RESIDENT_BLOCKS];
    rh_sums sums;
} worker;

enum { FAULTED = 1, STOPPED };

static _Thread_local worker *self __attribute__((tls_model("initial-exec")));
static pthread_key_t owner; // Frees a thread's worker when the thread ends.
static bool owner_exists;

// Leaves the kernel, from any depth.
static _Noreturn void stop(rh_status status) {
    rh_launch_fail(self->launch, status);
    siglongjmp(self->catcher.target, STOPPED);
}

static int print(const char *format, const char *arguments) {
    self->launch->printed = true;
    return rh_kernel_print(format, arguments);
}

static void grid_sync(void) {
    if (!self->block->cooperative)
        stop(rh_fail(RH_DEVICE_FAULT,
                     "%s synchronises its grid, but was not launched with "
                     "hipLaunchCooperativeKernel",
                     self->launch->name));
    if (!rh_launch_meet(self->launch))
        stop(self->launch->status);
}

static void multi_grid_sync(void) {
    if (self->block->multi_grid.grid_count == 0)
        stop(rh_fail(RH_DEVICE_FAULT,
                     "%s synchronises several grids, but was not launched with "
                     "hipLaunchCooperativeKernelMultiDevice",
                     self->launch->name));
    if (!rh_launch_meet_grids(self->launch))
        stop(self->launch->status);
}

static void fail_assertion(const char *text, const char *file, uint32_t line,
                           const char *function) {
    fprintf(stderr, "%s:%u: %s: Device-side assertion `%s' failed.\n", file, line, function, text);
    stop(rh_fail(RH_ASSERT_FAILED, "%s:%u: assertion `%s' failed", file, line, text));
}

static void trap(void) {
    stop(rh_fail(RH_DEVICE_FAULT, "%s trapped", self->launch->name));
}

// A block that waits for one that has failed would wait for ever.
static void stop_if_failed(void) {
    if (self->launch->status != RH_OK)
        stop(self->launch->status);
}

// Now and then, sees to it that the blocks for which this one may be waiting have started. Returns
// true at each such look once they have.
static bool watch_for_stall(void) {
    rh_grid_barrier *all = self->launch->barrier;
    if (++self->switches % SWITCHES_A_LOOK != 0 || all == NULL)
        return false;
    const uint64_t now = rh_rough_now();
    if (self->switches == SWITCHES_A_LOOK)
        self->first_look = now;
    if (now - self->first_look >= STALL_TIME)
        all->on_stall(self->launch);
    return all->has_stalled;
}

// The blocks outnumber the processors after a stall, and one that is not running may hold a lock.
static void note_polls(void) {
    stop_if_failed();
    if (watch_for_stall())
        sched_yield();
}

static void barrier(void) {
    if (self->block->polls != 0)
        note_polls();
    rh_coroutines_barrier(self->coroutines);
}

static const rh_meeting *meet(uint64_t value) {
    stop_if_failed();
    watch_for_stall(); // In a kernel with shared memory, a volatile poll is a meeting.
    return rh_coroutines_meet(self->coroutines, value);
}

static void yield(void) {
    note_polls();
    rh_coroutines_yield(self->coroutines);
}

static void *allocate(uint64_t size) {
    const rh_launch *launch = self->launch;
    void *bytes = launch->heap->allocate(launch->heap, size);
    if (launch->watcher != NULL && bytes != NULL)
        launch->watcher->allocated(bytes, size);
    return bytes;
}

static void release(void *bytes) {
    if (bytes != NULL && !self->launch->heap->release(self->launch->heap, bytes))
        stop(rh_fail(RH_DEVICE_FAULT,
                     "%s frees %p, which was freed already or did not come from malloc on this "
                     "device",
                     self->launch->name, bytes));
}

static const rh_services services = {print, grid_sync, fail_assertion, trap,    barrier,
                                     meet,  yield,     allocate,       release, multi_grid_sync};

static void destroy_worker(void *pointer) {
    worker *ended = pointer;
    rh_fault_stack_release(ended->signal_stack);
    rh_coroutines_destroy(ended->coroutines);
    free(ended->frames.bytes);
    free(ended->shared.bytes);
    free(ended);
    self = NULL;
}

static void create_owner(void) {
    owner_exists = pthread_key_create(&owner, destroy_worker) == 0;
}

static rh_status create_worker(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_owner);
    worker *created = calloc(1, sizeof *created);
    if (created == NULL || !owner_exists || pthread_setspecific(owner, created) != 0) {
        free(created);
        return rh_fail(RH_NO_MEMORY, "no memory to run a kernel on this thread");
    }
    created->signal_stack = rh_fault_stack_acquire();
    rh_sums_init(&created->sums);
    self = created;
    return RH_OK;
}

static rh_status reserve(buffer *memory, size_t size) {
    if (size <= memory->size)
        return RH_OK;
    free(memory->bytes);
    memory->bytes = aligned_alloc(RH_CPU_ALIGNMENT, rh_round_up(size, RH_CPU_ALIGNMENT));
    memory->size = memory->bytes == NULL ? 0 : size;
    if (memory->bytes == NULL)
        return rh_fail(RH_NO_MEMORY, "no %zu bytes for a block", size);
    // A masked access is very slow if even its idle lanes lie in a page that was never touched.
    memset(memory->bytes, 0, size);
    return RH_OK;
}

// Lets AddressSanitizer see the end of each shared variable.
static void mark_shared(const rh_launch *launch) {
    const rh_thread_kernel *kernel = launch->threads;
    rh_poison(self->shared.bytes, self->shared.size);
    for (const rh_block *block = self->blocks; block < self->blocks + launch->resident_count;
         block++) {
        for (size_t i = 0; i < kernel->shared_count; i++)
            rh_unpoison(block->shared + kernel->shared[i].offset, kernel->shared[i].size);
        rh_unpoison(block->dynamic_shared, block->dynamic_shared_bytes);
    }
}

__attribute__((noinline)) static rh_status prepare(rh_launch *launch) {
    if (self == NULL)
        RH_TRY(create_worker());
    const size_t count = launch->resident_count;
    self->serial = 0;
    RH_TRY(reserve(&self->shared,
                   RH_SHARED_MARGIN + count * launch->shared_bytes + SHARED_SLACK_BYTES));
    RH_TRY(reserve(&self->frames, count * launch->frame_bytes));
    self->launch = launch;
    self->block = self->blocks;
    for (size_t i = 0; i < count; i++) {
        rh_block *block = &self->blocks[i];
        *block = launch->block;
        block->shared = self->shared.bytes + RH_SHARED_MARGIN + i * launch->shared_bytes;
        block->dynamic_shared = block->shared + launch->static_shared_bytes;
        block->frames =
            launch->vector != NULL ? self->frames.bytes + i * launch->frame_bytes : NULL;
        block->sums = &self->sums.table;
        block->tally = &self->tallies[i];
        block->services = &services;
    }
    if (rh_poison_works())
        mark_shared(launch);
    if (launch->vector == NULL)
        RH_TRY(rh_coroutines_prepare(&self->coroutines, self->blocks, launch->threads,
                                     launch->params));
    self->serial = launch->serial;
    return RH_OK;
}

static inline void advance(uint32_t *index, const uint32_t *size) {
    if (__builtin_expect(++index[0] < size[0], 1))
        return;
    index[0] = 0;
    if (++index[1] < size[1])
        return;
    index[1] = 0;
    index[2]++;
}

// Neighbouring blocks touch neighbouring memory in each round of a grid-stride loop.
static void run_by_turns(const rh_launch *launch, uint32_t *index, uint32_t count) {
    rh_block *paused[RH_MOST_RESIDENT_BLOCKS];
    for (uint32_t i = 0; i < count; i++) {
        paused[i] = &self->blocks[i];
        memcpy(paused[i]->block_index, index, sizeof paused[i]->block_index);
        advance(index, launch->block.grid_size);
    }
    for (bool resumes = false; count > 0 && launch->status == RH_OK; resumes = true) {
        const uint32_t running = count;
        count = 0;
        for (uint32_t i = 0; i < running; i++) {
            self->block = paused[i];
            if (launch->vector->run(paused[i], launch->params, resumes))
                paused[count++] = paused[i];
        }
    }
}

static inline void locate(uint64_t number, const uint32_t *size, uint32_t *index) {
    index[0] = (uint32_t)number;
    index[1] = index[2] = 0;
    if (number < size[0])
        return;
    index[0] = (uint32_t)(number % size[0]);
    index[1] = (uint32_t)(number / size[0] % size[1]);
    index[2] = (uint32_t)(number / size[0] / size[1]);
}

__attribute__((noinline)) static void run_pausing(const rh_launch *launch, rh_block_range range) {
    uint32_t index[3];
    locate(range.first, launch->block.grid_size, index);
    for (uint64_t i = range.first; i < range.end && launch->status == RH_OK;
         i += launch->resident_count)
        run_by_turns(launch, index, (uint32_t)rh_min(range.end - i, launch->resident_count));
}

static uint32_t run_threads(rh_block *block, const void *params, uint32_t resumes) {
    (void)block, (void)params, (void)resumes;
    self->switches = 0;
    if (!rh_coroutines_run(self->coroutines))
        stop(rh_fail(RH_ILLEGAL_ADDRESS, "%s overran a thread's stack", self->launch->name));
    return 0;
}

static void run_range(const rh_launch *launch, rh_block_range range) {
    if (launch->vector != NULL && launch->vector->pauses) {
        run_pausing(launch, range);
        return;
    }
    rh_vector_fn *run = launch->vector != NULL ? launch->vector->run : run_threads;
    rh_block *block = self->blocks;
    locate(range.first, block->grid_size, block->block_index);
    for (uint64_t left = range.end - range.first; launch->status == RH_OK;) {
        run(block, launch->params, false);
        if (--left == 0)
            break;
        advance(block->block_index, block->grid_size);
    }
}

// Apart from the sigsetjmp, beside which nothing stays in a register.
__attribute__((noinline)) static void run_all(const rh_launch *launch, rh_block_range range,
                                              rh_block_source *more) {
    do
        run_range(launch, range);
    while (more != NULL && launch->status == RH_OK && more->take(more, &range));
    rh_pending_sums *sums = &self->sums.table;
    if (sums->span != 0)
        sums->settle_all(sums); // It may fault, as the kernel would have.
}

__attribute__((cold, noinline)) static void recover(rh_launch *launch, int jump) {
    const uint32_t *index = self->block->block_index;
    if (jump == FAULTED)
        rh_launch_fail(launch,
                       rh_fail(RH_ILLEGAL_ADDRESS,
                               "%s touched the bad address %p in block (%u, %u, %u)", launch->name,
                               self->catcher.address, index[0], index[1], index[2]));
    rh_sums_drop(&self->sums);
    rh_coroutines_abandon(self->coroutines);
}

static void start_watching(const rh_launch *launch) {
    const rh_own_memory own = {{rh_coroutines_stacks(self->coroutines),
                                {self->shared.bytes, self->shared.size},
                                {self, sizeof *self},
                                {launch->params, RH_MAX_PARAM_BYTES},
                                {self->block->variables, launch->variable_bytes}}};
    self->block->watch = launch->watcher->enter(launch->watcher, self->block, &own);
}

void rh_blocks_run(rh_launch *launch, rh_block_range range, rh_block_source *more) {
    const rh_status status =
        self != NULL && self->serial == launch->serial ? RH_OK : prepare(launch);
    if (status != RH_OK) {
        rh_launch_fail(launch, status);
        return;
    }
    if (launch->watcher != NULL)
        start_watching(launch);
    const int jump = sigsetjmp(self->catcher.target, 0);
    if (jump == 0) {
        rh_fault_current = &self->catcher;
        run_all(launch, range, more);
    }
    rh_fault_current = NULL;
    if (jump != 0)
        recover(launch, jump);
    if (launch->watcher != NULL)
        launch->watcher->leave();
}
