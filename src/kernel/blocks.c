// One worker's share of a launch: its memory, its loop over blocks, and what a kernel asks of it.
#include "kernel/blocks.h"

#include "base/poison.h"
#include "base/util.h"
#include "kernel/coroutines.h"
#include "kernel/fault.h"
#include "kernel/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// GPUs forgive a read a little past shared memory, and kernels have come to rely on that.
#define SHARED_SLACK_BYTES (16 * RH_KIB)

typedef struct {
    char *bytes;
    size_t size;
} buffer;

typedef struct {
    rh_block block;
    rh_launch *launch;
    rh_fault_catcher catcher;
    rh_coroutines *coroutines;
    buffer shared;
    buffer frames;
    void *signal_stack;
    rh_pending_sum sums[RH_PENDING_SUMS];
    uint32_t tally;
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
    if (!self->block.cooperative)
        stop(rh_fail(RH_DEVICE_FAULT,
                     "%s synchronises its grid, but was not launched with "
                     "hipLaunchCooperativeKernel",
                     self->launch->name));
    if (!rh_launch_meet(self->launch))
        stop(self->launch->status);
}

static void multi_grid_sync(void) {
    if (self->block.multi_grid.grid_count == 0)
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

static void barrier(void) {
    rh_coroutines_barrier(self->coroutines);
}

static const rh_meeting *meet(uint64_t value) {
    stop_if_failed();
    return rh_coroutines_meet(self->coroutines, value);
}

static void yield(void) {
    stop_if_failed();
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
    self = created;
    return RH_OK;
}

static rh_status reserve(buffer *memory, size_t size) {
    if (size <= memory->size)
        return RH_OK;
    free(memory->bytes);
    memory->bytes = aligned_alloc(RH_CPU_ALIGNMENT, rh_round_up(size, RH_CPU_ALIGNMENT));
    memory->size = memory->bytes == NULL ? 0 : size;
    return memory->size != 0 ? RH_OK : rh_fail(RH_NO_MEMORY, "no %zu bytes for a block", size);
}

// Lets AddressSanitizer see the end of each shared variable.
static void mark_shared(const rh_thread_kernel *kernel) {
    if (!rh_poison_works())
        return;
    rh_poison(self->shared.bytes, self->shared.size);
    for (size_t i = 0; i < kernel->shared_count; i++)
        rh_unpoison(self->block.shared + kernel->shared[i].offset, kernel->shared[i].size);
    rh_unpoison(self->block.dynamic_shared, self->block.dynamic_shared_bytes);
}

static rh_status prepare(rh_launch *launch) {
    if (self == NULL)
        RH_TRY(create_worker());
    const rh_thread_kernel *kernel = launch->threads;
    const rh_extent last =
        kernel->shared_count == 0 ? (rh_extent){0} : kernel->shared[kernel->shared_count - 1];
    const size_t static_bytes = rh_round_up(last.offset + last.size + 1, RH_CPU_ALIGNMENT);
    RH_TRY(reserve(&self->shared, RH_CPU_ALIGNMENT + static_bytes +
                                      launch->block.dynamic_shared_bytes + SHARED_SLACK_BYTES));
    RH_TRY(reserve(&self->frames, launch->frame_bytes));
    self->launch = launch;
    self->block = launch->block;
    self->block.shared = self->shared.bytes + RH_CPU_ALIGNMENT;
    self->block.dynamic_shared = self->block.shared + static_bytes;
    self->block.frames = self->frames.bytes;
    self->block.sums = memset(self->sums, 0, sizeof self->sums);
    self->block.tally = &self->tally;
    self->block.services = &services;
    mark_shared(kernel);
    if (launch->vector != NULL)
        return RH_OK;
    return rh_coroutines_prepare(&self->coroutines, &self->block, kernel, launch->params);
}

static void run_range(rh_launch *launch, uint64_t first, uint64_t end) {
    rh_block *block = &self->block;
    uint32_t *index = block->block_index;
    const uint32_t *size = block->grid_size;
    index[0] = (uint32_t)(first % size[0]);
    index[1] = (uint32_t)(first / size[0] % size[1]);
    index[2] = (uint32_t)(first / size[0] / size[1]);
    for (uint64_t i = first; i < end && launch->status == RH_OK; i++) {
        if (launch->vector != NULL)
            launch->vector->run(block, launch->params);
        else if (!rh_coroutines_run(self->coroutines))
            stop(rh_fail(RH_ILLEGAL_ADDRESS, "%s overran a thread's stack", launch->name));
        for (unsigned axis = 0; axis < 3 && ++index[axis] == size[axis]; axis++)
            index[axis] = 0;
    }
    for (const rh_pending_sum *sum = self->sums; sum < self->sums + RH_PENDING_SUMS; sum++)
        if (sum->settle != NULL)
            sum->settle(sum);
}

static void report_fault(rh_launch *launch) {
    const uint32_t *index = self->block.block_index;
    rh_launch_fail(
        launch, rh_fail(RH_ILLEGAL_ADDRESS, "%s touched the bad address %p in block (%u, %u, %u)",
                        launch->name, self->catcher.address, index[0], index[1], index[2]));
}

static void start_watching(const rh_launch *launch) {
    const rh_own_memory own = {{rh_coroutines_stacks(self->coroutines),
                                {self->shared.bytes, self->shared.size},
                                {self, sizeof *self},
                                {launch->params, RH_MAX_PARAM_BYTES},
                                {self->block.variables, launch->variable_bytes}}};
    self->block.watch = launch->watcher->enter(launch->watcher, &self->block, &own);
}

void rh_blocks_run(rh_launch *launch, uint64_t first, uint64_t end) {
    const rh_status status = prepare(launch);
    if (status != RH_OK) {
        rh_launch_fail(launch, status);
        return;
    }
    if (launch->watcher != NULL)
        start_watching(launch);
    switch (sigsetjmp(self->catcher.target, 0)) {
    case 0:
        rh_fault_catch(&self->catcher);
        run_range(launch, first, end);
        break;
    case FAULTED:
        report_fault(launch);
        break;
    }
    rh_fault_catch(NULL);
    rh_coroutines_abandon(self->coroutines);
    if (launch->watcher != NULL)
        launch->watcher->leave();
}
