// Serves `malloc` in a CPU device's kernels from the host's heap, counted against the device.
#include "backend/cpu/cpu.h"

#include "base/list.h"
#include "base/poison.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    rh_kernel_heap calls; // First, so that the calls can find the rest.
    rh_budget *budget;    // Fixed at the start.
    pthread_mutex_t lock; // Guards those below.
    rh_link blocks;
    size_t used;  // As the kernels asked, without the headers.
    size_t bound; // 0 while only the device's size bounds it.
} device_heap;

typedef struct {
    rh_link link;
    size_t size;
    _Atomic(device_heap *) heap; // NULL once it is freed.
    char moat[16]; // Poisoned, so that a sanitizer sees an access just before the block.
} header;
_Static_assert(sizeof(header) % _Alignof(max_align_t) == 0, "blocks keep malloc's alignment");

static device_heap heaps[RH_MAX_DEVICES];

static bool admit(device_heap *heap, header *block) {
    pthread_mutex_lock(&heap->lock);
    const bool fits = heap->bound == 0 || heap->used + block->size <= heap->bound;
    if (fits) {
        heap->used += block->size;
        rh_list_append(&heap->blocks, &block->link);
    }
    pthread_mutex_unlock(&heap->lock);
    return fits;
}

static void *allocate(rh_kernel_heap *calls, size_t size) {
    device_heap *heap = (device_heap *)calls;
    if (size > RH_MAX_BYTES || rh_budget_take(heap->budget, sizeof(header) + size) != RH_OK)
        return NULL;
    header *block = malloc(sizeof(header) + size);
    if (block != NULL) {
        *block = (header){.size = size, .heap = heap};
        rh_poison(block->moat, sizeof block->moat);
        if (admit(heap, block))
            return block + 1;
    }
    free(block);
    rh_budget_give(heap->budget, sizeof(header) + size);
    return NULL;
}

static void discard_locked(device_heap *heap, header *block) {
    block->heap = NULL;
    rh_list_remove(&block->link);
    heap->used -= block->size;
    rh_budget_give(heap->budget, sizeof(header) + block->size);
    free(block);
}

static bool release(rh_kernel_heap *calls, void *bytes) {
    device_heap *heap = (device_heap *)calls;
    header *block = (header *)bytes - 1;
    // Outside the lock, since a wild pointer faults here and the kernel is then abandoned.
    if (block->heap != heap)
        return false;
    pthread_mutex_lock(&heap->lock);
    const bool live = block->heap == heap; // Two threads may free one block at once.
    if (live)
        discard_locked(heap, block);
    pthread_mutex_unlock(&heap->lock);
    return live;
}

void rh_cpu_heap_init(int unit) {
    heaps[unit] = (device_heap){.calls = {allocate, release},
                                .budget = rh_cpu_budget(unit),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .blocks = RH_LIST_INIT(heaps[unit].blocks)};
}

rh_kernel_heap *rh_cpu_heap(int unit) {
    return &heaps[unit].calls;
}

void rh_cpu_heap_bound(int unit, size_t bytes) {
    pthread_mutex_lock(&heaps[unit].lock);
    heaps[unit].bound = bytes;
    pthread_mutex_unlock(&heaps[unit].lock);
}

void rh_cpu_heap_empty(int unit) {
    device_heap *heap = &heaps[unit];
    pthread_mutex_lock(&heap->lock);
    RH_LIST_EACH (link, &heap->blocks)
        discard_locked(heap, (header *)link);
    pthread_mutex_unlock(&heap->lock);
}
