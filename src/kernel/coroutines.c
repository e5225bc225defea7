// The threads of one block as coroutines, and the order in which they run.
#include "kernel/coroutines.h"

#include "base/util.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

// Room for recursion, spilled registers and libc. Pages that are never touched cost nothing.
#define SPARE_STACK_BYTES (256 * RH_KIB)
// An odd number of cache lines between stacks keeps their tops out of each other's cache sets.
#define STACK_SKEW_BYTES (5 * RH_CACHE_LINE)
// A guard page for each stack would use up the process's mappings on a large machine.
#define CANARY UINT64_C(0x9E3779B97F4A7C15)
// Meetings that one warp may hold before the next has a turn, since it may be waiting for that one.
#define MEETINGS_A_TURN 256
// Turns that waiting lanes give to a lane that polls, which may in fact be waiting for them.
#define PATIENCE_TURNS 1024

typedef enum { READY, AT_SITE, AT_BARRIER, DONE } thread_state;

typedef struct {
    void *stack_pointer;
    char *stack; // Its lowest address.
    uint64_t value;
    uint32_t index[3];
    uint32_t lane;
    uint32_t site;
    thread_state state;
} thread;

typedef struct {
    rh_meeting meeting;
    uint32_t turns_waited;
} warp;

struct rh_coroutines {
    rh_block *block;
    rh_entry_fn *entry;
    const void *params;
    uint32_t count;
    uint32_t started;
    uint32_t finished;
    uint32_t at_barrier;
    thread *running; // NULL while the scheduler runs.
    char *next_stack;
    size_t stack_bytes;
    char *mapping;
    size_t mapping_bytes;
    void *scheduler_stack_pointer;
    struct { // What AddressSanitizer has to be told at a switch.
        void *fake_stack;
        const void *scheduler_stack;
        size_t scheduler_stack_bytes;
    } asan;
    uint32_t laid_out[4]; // The block size and warp size that the threads' indices stand for.
    warp warps[RH_MAX_BLOCK_THREADS / 32];
    thread threads[RH_MAX_BLOCK_THREADS];
};

#define SAVED_REGISTERS 6

// Saves this stack in *from, and goes on where `to` left off. A new stack receives `set`.
__attribute__((naked, noinline)) static void switch_stack(rh_coroutines *set, void **from,
                                                          void *to) {
    __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
            "mov %rsp, (%rsi); mov %rdx, %rsp\n"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
            "ret");
}

static void announce_switch(rh_coroutines *set, const void *stack, size_t bytes) {
    if (__sanitizer_start_switch_fiber != NULL)
        __sanitizer_start_switch_fiber(&set->asan.fake_stack, stack, bytes);
}

static void arrive_in_thread(rh_coroutines *set) {
    if (__sanitizer_finish_switch_fiber == NULL)
        return;
    const bool from_scheduler = set->asan.scheduler_stack == NULL;
    __sanitizer_finish_switch_fiber(set->asan.fake_stack,
                                    from_scheduler ? &set->asan.scheduler_stack : NULL,
                                    from_scheduler ? &set->asan.scheduler_stack_bytes : NULL);
}

static void arrive_in_scheduler(rh_coroutines *set) {
    if (__sanitizer_finish_switch_fiber != NULL)
        __sanitizer_finish_switch_fiber(set->asan.fake_stack, NULL, NULL);
    set->running = NULL;
}

static void make_current(rh_coroutines *set, thread *self) {
    set->running = self;
    memcpy(set->block->thread_index, self->index, sizeof self->index);
    set->block->lane = self->lane;
    set->block->polls = 0;
}

static uint64_t *canary_below(char *stack) {
    return (uint64_t *)(void *)stack - 1;
}

static bool stack_is_whole(const thread *self) {
    return *canary_below(self->stack) == CANARY;
}

// The next lane usually stands at this same call, so a switch straight to it predicts well.
static void suspend(rh_coroutines *set, thread_state state) {
    thread *self = set->running;
    thread *next = self + 1;
    self->state = state;
    if (next < set->threads + set->started && next->lane != 0 && next->state == READY &&
        stack_is_whole(self)) {
        make_current(set, next);
        announce_switch(set, next->stack, set->stack_bytes);
        switch_stack(set, &self->stack_pointer, next->stack_pointer);
    } else {
        announce_switch(set, set->asan.scheduler_stack, set->asan.scheduler_stack_bytes);
        switch_stack(set, &self->stack_pointer, set->scheduler_stack_pointer);
    }
    arrive_in_thread(set);
}

// The bottom of every stack. Runs the current thread, and then any that have not started.
static void run_threads(rh_coroutines *set) {
    arrive_in_thread(set);
    char *const stack = set->running->stack;
    for (;;) {
        set->entry(set->block, set->params);
        set->finished++;
        if (set->started == set->count)
            break;
        set->running->state = DONE;
        make_current(set, &set->threads[set->started++]);
        set->running->stack = stack;
    }
    suspend(set, DONE);
}

static void give_stack(rh_coroutines *set, thread *self) {
    void **top = (void **)(void *)(set->next_stack - 2 * sizeof(uint64_t));
    set->next_stack -= set->stack_bytes;
    self->stack = set->next_stack;
    *canary_below(self->stack) = CANARY;
    // As switch_stack leaves a stack, with a null return address to end backtraces.
    void (*const start)(rh_coroutines *) = run_threads;
    memset(top - 2 - SAVED_REGISTERS, 0, (2 + SAVED_REGISTERS) * sizeof *top);
    memcpy(top - 2, (const void *)&start, sizeof start);
    self->stack_pointer = top - 2 - SAVED_REGISTERS;
}

// Returns the last thread that ran, which may be a later one.
static const thread *resume(rh_coroutines *set, thread *self) {
    make_current(set, self);
    announce_switch(set, self->stack, set->stack_bytes);
    switch_stack(set, &set->scheduler_stack_pointer, self->stack_pointer);
    const thread *last = set->running;
    arrive_in_scheduler(set);
    return last;
}

// Runs every lane that can run, until it waits or ends. False when one overran its stack.
static bool run_lanes(rh_coroutines *set, uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; i++) {
        thread *self = &set->threads[i];
        if (i == set->started) {
            set->started++;
            give_stack(set, self);
        } else if (self->state != READY) {
            continue;
        }
        if (!stack_is_whole(resume(set, self)))
            return false;
    }
    return true;
}

// Lets the lanes at the lowest site go on. False when none can yet.
static bool hold_meeting(warp *self, thread *lanes, uint32_t count) {
    uint32_t site = UINT32_MAX;
    bool polling = false;
    for (uint32_t i = 0; i < count; i++) {
        polling |= lanes[i].state == READY;
        if (lanes[i].state == AT_SITE && lanes[i].site < site)
            site = lanes[i].site;
    }
    if (site == UINT32_MAX || (polling && self->turns_waited++ < PATIENCE_TURNS))
        return false;
    self->turns_waited = 0;
    self->meeting.lanes = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (lanes[i].state == AT_SITE && lanes[i].site == site) {
            self->meeting.lanes |= UINT64_C(1) << i;
            self->meeting.values[i] = lanes[i].value;
            lanes[i].state = READY;
        }
    }
    return true;
}

static bool run_warp(rh_coroutines *set, uint32_t first) {
    const uint32_t size = set->block->warp_size;
    const uint32_t count = (uint32_t)rh_min(set->count - first, size);
    for (uint32_t meetings = 0; run_lanes(set, first, count); meetings++) {
        if (meetings == MEETINGS_A_TURN || set->finished + set->at_barrier == set->count ||
            !hold_meeting(&set->warps[first / size], &set->threads[first], count))
            return true;
    }
    return false;
}

static void open_barrier(rh_coroutines *set) {
    for (uint32_t i = 0; i < set->count; i++)
        if (set->threads[i].state == AT_BARRIER)
            set->threads[i].state = READY;
    set->at_barrier = 0;
}

bool rh_coroutines_run(rh_coroutines *set) {
    set->started = set->finished = set->at_barrier = 0;
    set->next_stack = set->mapping + set->mapping_bytes;
    for (;;) {
        for (uint32_t first = 0; first < set->count; first += set->block->warp_size) {
            if (!run_warp(set, first))
                return false;
            if (set->finished == set->count)
                return true;
        }
        if (set->finished + set->at_barrier == set->count)
            open_barrier(set);
    }
}

void rh_coroutines_barrier(rh_coroutines *set) {
    set->at_barrier++;
    suspend(set, AT_BARRIER);
}

const rh_meeting *rh_coroutines_meet(rh_coroutines *set, uint64_t value) {
    thread *self = set->running;
    self->site = set->block->site;
    self->value = value;
    suspend(set, AT_SITE);
    return &set->warps[(uint32_t)(self - set->threads) / set->block->warp_size].meeting;
}

void rh_coroutines_yield(rh_coroutines *set) {
    suspend(set, READY);
}

void rh_coroutines_abandon(rh_coroutines *set) {
    if (set == NULL || set->running == NULL)
        return;
    announce_switch(set, set->asan.scheduler_stack, set->asan.scheduler_stack_bytes);
    arrive_in_scheduler(set);
}

static void lay_out_threads(rh_coroutines *set, const rh_block *block) {
    const uint32_t *size = block->block_size;
    const uint32_t shape[] = {size[0], size[1], size[2], block->warp_size};
    if (memcmp(shape, set->laid_out, sizeof shape) == 0)
        return;
    memcpy(set->laid_out, shape, sizeof shape);
    set->count = size[0] * size[1] * size[2];
    for (uint32_t i = 0; i < set->count; i++)
        set->threads[i] = (thread){
            .index = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]},
            .lane = i % block->warp_size,
        };
}

static void unmap_stacks(rh_coroutines *set) {
    if (set->mapping != NULL)
        munmap(set->mapping, set->mapping_bytes);
    set->mapping = NULL;
    set->mapping_bytes = 0;
}

static rh_status map_stacks(rh_coroutines *set) {
    // Below the stacks lie the last canary's page and a guard page.
    const size_t bytes =
        rh_round_up(set->stack_bytes * set->count, RH_PAGE_BYTES) + 2 * RH_PAGE_BYTES;
    if (bytes <= set->mapping_bytes)
        return RH_OK;
    unmap_stacks(set);
    char *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return rh_fail(RH_NO_MEMORY, "no memory for %u stacks of %zu bytes", set->count,
                       set->stack_bytes);
    (void)madvise(mapping, bytes, MADV_NOHUGEPAGE);
    (void)mprotect(mapping, RH_PAGE_BYTES, PROT_NONE);
    set->mapping = mapping;
    set->mapping_bytes = bytes;
    return RH_OK;
}

rh_status rh_coroutines_prepare(rh_coroutines **set, rh_block *block,
                                const rh_thread_kernel *kernel, const void *params) {
    if (*set == NULL && (*set = calloc(1, sizeof **set)) == NULL)
        return rh_fail(RH_NO_MEMORY, "no memory for a block's threads");
    rh_coroutines *self = *set;
    self->block = block;
    self->entry = kernel->run;
    self->params = params;
    // Twice the variables, since inlining may copy them.
    self->stack_bytes = rh_round_up(2 * (size_t)kernel->private_bytes, RH_PAGE_BYTES) +
                        SPARE_STACK_BYTES + STACK_SKEW_BYTES;
    lay_out_threads(self, block);
    return map_stacks(self);
}

void rh_coroutines_destroy(rh_coroutines *set) {
    if (set != NULL)
        unmap_stacks(set);
    free(set);
}

rh_own_range rh_coroutines_stacks(const rh_coroutines *set) {
    return (rh_own_range){set->mapping, set->mapping_bytes};
}
