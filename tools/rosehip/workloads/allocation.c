// Workloads that allocate and free: each thread replaces random blocks of a small working set.
#include <stdlib.h>

#include "base/util.h"
#include "common/command.h"
#include "common/hsa.h"
#include "workloads/block.h"
#include "workloads/timing.h"

#define LIVE_BLOCKS 16
#define SMALLEST_BLOCK 256
#define ROW_BYTES 1000
// Random choices are drawn beforehand, since drawing one takes about as long as a fast allocation.
#define CHOICES 2048

typedef struct {
    rh_status (*acquire)(void **block, size_t size, hipStream_t stream);
    rh_status (*release)(void *block, hipStream_t stream);
} allocator;

typedef struct {
    size_t slot;
    size_t size;
} choice;

typedef struct {
    const trial *run;
    allocator calls;
    hipStream_t stream;
    void *blocks[LIVE_BLOCKS];
    size_t sizes[LIVE_BLOCKS];
    size_t next;
    size_t timed_count;
    choice choices[CHOICES];
} churn;

static rh_status replace_blocks(void *context, size_t count) {
    churn *self = context;
    for (; count > 0; count--) {
        const choice next = self->choices[self->next++ % CHOICES];
        RH_TRY(self->calls.release(self->blocks[next.slot], self->stream));
        RH_TRY(self->calls.acquire(&self->blocks[next.slot], next.size, self->stream));
        self->sizes[next.slot] = next.size;
    }
    return RH_OK;
}

static rh_status warm_up(void *context, uint32_t thread) {
    churn *self = (churn *)context + thread;
    const size_t largest = self->run->size;
    uint64_t random = self->run->seed + thread;
    for (size_t i = 0; i < CHOICES; i++) {
        self->choices[i].slot = random_next(&random) % LIVE_BLOCKS;
        self->choices[i].size = random_size(&random, rh_min(SMALLEST_BLOCK, largest), largest);
    }
    RH_TRY(timing_stream(self->run, thread, &self->stream));
    for (; self->next < LIVE_BLOCKS; self->next++) {
        self->sizes[self->next] = self->choices[self->next].size;
        RH_TRY(
            self->calls.acquire(&self->blocks[self->next], self->sizes[self->next], self->stream));
    }
    size_t ignored = 0;
    return timing_repeat(self->run, replace_blocks, self, &ignored);
}

static rh_status run_timed(void *context, uint32_t thread) {
    churn *self = (churn *)context + thread;
    return timing_repeat(self->run, replace_blocks, self, &self->timed_count);
}

// The live blocks of all threads must be apart, and hold what is written to them.
static rh_status check_blocks(const churn *all, size_t count) {
    TRY_CALL(DeviceSynchronize, ());
    for (size_t i = 0; i < count; i++) {
        void *block = all[i / LIVE_BLOCKS].blocks[i % LIVE_BLOCKS];
        const size_t size = all[i / LIVE_BLOCKS].sizes[i % LIVE_BLOCKS];
        for (size_t j = 0; j < i; j++)
            if (rh_overlap(block, size, all[j / LIVE_BLOCKS].blocks[j % LIVE_BLOCKS],
                           all[j / LIVE_BLOCKS].sizes[j % LIVE_BLOCKS]))
                return rh_fail(RH_WRONG_BYTES, "the live block at %p overlaps another", block);
        RH_TRY(block_mark(block, size, all->run->seed + i));
    }
    // Only now, so that two blocks over the same memory show.
    for (size_t i = 0; i < count; i++)
        RH_TRY(block_check(all[i / LIVE_BLOCKS].blocks[i % LIVE_BLOCKS],
                           all[i / LIVE_BLOCKS].sizes[i % LIVE_BLOCKS], all->run->seed + i));
    return RH_OK;
}

static rh_status time_threads(churn *all, sample *out) {
    const uint32_t threads = all->run->threads;
    double seconds = 0;
    RH_TRY(team_run(threads, warm_up, run_timed, all, &seconds));
    RH_TRY(check_blocks(all, threads * LIVE_BLOCKS));
    size_t count = 0;
    for (const churn *self = all; self != all + threads; self++) {
        count += self->timed_count;
        for (size_t i = 0; i < LIVE_BLOCKS; i++)
            RH_TRY(self->calls.release(self->blocks[i], self->stream));
    }
    out->seconds = seconds / (double)count;
    return CALL(DeviceSynchronize, ());
}

static rh_status time_churn(const trial *run, allocator calls, sample *out) {
    churn *all = command_allocate(run->threads, sizeof *all);
    for (uint32_t i = 0; i < run->threads; i++) {
        all[i].run = run;
        all[i].calls = calls;
    }
    const rh_status status = time_threads(all, out);
    free(all);
    return status;
}

static rh_status acquire_device(void **block, size_t size, hipStream_t stream) {
    (void)stream;
    return CALL(Malloc, (block, size));
}

// At least `size` bytes, as rows.
static rh_status acquire_pitched(void **block, size_t size, hipStream_t stream) {
    (void)stream;
    size_t pitch = 0;
    return CALL(MallocPitch, (block, &pitch, ROW_BYTES, rh_divide_up(size, ROW_BYTES)));
}

static rh_status acquire_3d(void **block, size_t size, hipStream_t stream) {
    (void)stream;
    hipPitchedPtr box = {0};
    TRY_CALL(Malloc3D, (&box, (hipExtent){ROW_BYTES, rh_divide_up(size, 2 * ROW_BYTES), 2}));
    *block = box.ptr;
    return RH_OK;
}

static rh_status acquire_managed(void **block, size_t size, hipStream_t stream) {
    (void)stream;
    return memory_acquire(KIND_MANAGED, size, block);
}

static rh_status release_device(void *block, hipStream_t stream) {
    (void)stream;
    return CALL(Free, (block));
}

rh_status allocate_device(const trial *run, sample *out) {
    return time_churn(run, (allocator){acquire_device, release_device}, out);
}

rh_status allocate_pitched(const trial *run, sample *out) {
    return time_churn(run, (allocator){acquire_pitched, release_device}, out);
}

rh_status allocate_3d(const trial *run, sample *out) {
    return time_churn(run, (allocator){acquire_3d, release_device}, out);
}

static rh_status replace_array(void *context, size_t count) {
    const hipChannelFormatDesc words = {.x = 32, .f = hipChannelFormatKindUnsigned};
    const size_t rows = rh_divide_up(*(const size_t *)context, ROW_BYTES * sizeof(uint32_t));
    for (; count > 0; count--) {
        hipArray_t array = NULL;
        TRY_CALL(MallocArray, (&array, &words, ROW_BYTES, rows, 0));
        TRY_CALL(FreeArray, (array));
    }
    return RH_OK;
}

// An array has no address to check, so this takes one size, and "array" checks their bytes.
rh_status allocate_array(const trial *run, sample *out) {
    size_t size = run->size;
    return timing_sample(run, replace_array, &size, out);
}

rh_status allocate_managed(const trial *run, sample *out) {
    return time_churn(run, (allocator){acquire_managed, release_device}, out);
}

static rh_status acquire_ordered(void **block, size_t size, hipStream_t stream) {
    return CALL(MallocAsync, (block, size, stream));
}

static rh_status release_ordered(void *block, hipStream_t stream) {
    return CALL(FreeAsync, (block, stream));
}

rh_status allocate_ordered(const trial *run, sample *out) {
    return time_churn(run, (allocator){acquire_ordered, release_ordered}, out);
}

static hipMemPool_t own_pool;

static rh_status acquire_from_pool(void **block, size_t size, hipStream_t stream) {
    return CALL(MallocFromPoolAsync, (block, size, own_pool, stream));
}

rh_status allocate_from_pool(const trial *run, sample *out) {
    const hipMemPoolProps properties = {.allocType = hipMemAllocationTypePinned,
                                        .location = {hipMemLocationTypeDevice, run->device}};
    TRY_CALL(MemPoolCreate, (&own_pool, &properties));
    RH_TRY(time_churn(run, (allocator){acquire_from_pool, release_ordered}, out));
    return CALL(MemPoolDestroy, (own_pool));
}

static rh_status acquire_pinned(void **block, size_t size, hipStream_t stream) {
    (void)stream;
    return CALL(HostMalloc, (block, size, 0));
}

static rh_status release_pinned(void *block, hipStream_t stream) {
    (void)stream;
    return CALL(HostFree, (block));
}

rh_status allocate_pinned(const trial *run, sample *out) {
    return time_churn(run, (allocator){acquire_pinned, release_pinned}, out);
}

static hsa_amd_memory_pool_t host_pool;

static rh_status acquire_hsa(void **block, size_t size, hipStream_t stream) {
    (void)stream;
    return CALL_HSA(amd_memory_pool_allocate, (host_pool, size, 0, block));
}

static rh_status release_hsa(void *block, hipStream_t stream) {
    (void)stream;
    return CALL_HSA(amd_memory_pool_free, (block));
}

rh_status allocate_hsa(const trial *run, sample *out) {
    // These have no HSA, so a program would ask them for pinned memory.
    if (runtime.is_cuda || runtime.is_libc)
        return allocate_pinned(run, out);
    pool_list pools;
    RH_TRY(hsa_list_pools(&pools));
    for (const pool_facts *pool = pools.items; pool != pools.items + pools.count; pool++) {
        if (pool->on_host && pool->open_to_all && !pool->for_kernel_arguments) {
            host_pool = pool->handle;
            return time_churn(run, (allocator){acquire_hsa, release_hsa}, out);
        }
    }
    return rh_fail(RH_NOT_SUPPORTED, "no HSA pool of the host is open to all agents");
}
