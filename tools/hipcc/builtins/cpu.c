// The primitives on the CPU, for both of its routes.
#include "builtins/route.h"

#include <time.h>

#define NANOSECONDS 1000000000

// Below this a sleep spins, since the system's timers are coarser.
#define SHORTEST_SLEEP_NANOSECONDS 50000

// For the lowering of variables.
char *__rh_variables(void) {
    return __rh_block()->variables;
}
char *__rh_shared(void) {
    return __rh_block()->shared;
}
char *__rh_dynamic_shared(void) {
    return __rh_block()->dynamic_shared;
}
const uint32_t *__rh_block_index(void) {
    return __rh_block()->block_index;
}
const uint32_t *__rh_block_size(void) {
    return __rh_block()->block_size;
}
const uint32_t *__rh_grid_size(void) {
    return __rh_block()->grid_size;
}

static uint32_t permute(uint32_t value, uint32_t lane) {
    return __rh_permute(value, lane & (__rh_warp_size() - 1));
}

// As on AMD, the lanes that take part are those that are active, whatever the mask says.
uint32_t __rh_shuffle(uint64_t mask, uint32_t value, uint32_t lane, uint32_t width) {
    (void)mask;
    return permute(value, (__rh_lane() & ~(width - 1)) | (lane & (width - 1)));
}

uint32_t __rh_shuffle_up(uint64_t mask, uint32_t value, uint32_t delta, uint32_t width) {
    (void)mask;
    const uint32_t self = __rh_lane();
    return permute(value, (self & (width - 1)) >= delta ? self - delta : self);
}

uint32_t __rh_shuffle_down(uint64_t mask, uint32_t value, uint32_t delta, uint32_t width) {
    (void)mask;
    const uint32_t self = __rh_lane();
    return permute(value, delta < width - (self & (width - 1)) ? self + delta : self);
}

uint32_t __rh_shuffle_xor(uint64_t mask, uint32_t value, uint32_t bits, uint32_t width) {
    (void)mask;
    const uint32_t self = __rh_lane();
    return permute(value, (self ^ bits) <= (self | (width - 1)) ? self ^ bits : self);
}

static uint64_t within(uint64_t mask, uint64_t lanes) {
    return mask == 0 ? lanes : lanes & mask;
}

uint64_t __rh_ballot(uint64_t mask, int predicate) {
    return within(mask, __rh_vote(predicate));
}

uint64_t __rh_match(uint64_t mask, uint64_t value) {
    return within(mask, __rh_peers(value));
}

uint32_t __rh_barrier_count(int predicate) {
    uint32_t *tally = __rh_block()->tally;
    __rh_barrier(); // Every thread has read the last count.
    *tally = 0;
    __rh_barrier();
    __atomic_fetch_add(tally, predicate != 0, __ATOMIC_RELAXED);
    __rh_barrier();
    return *tally;
}

// Any thread may have returned, so the first to get here speaks for the block.
static void once_for_block(void (*service)(void)) {
    uint32_t *tally = __rh_block()->tally;
    __rh_barrier();
    *tally = 0;
    __rh_barrier();
    if (__atomic_exchange_n(tally, 1, __ATOMIC_RELAXED) == 0)
        service();
    __rh_barrier();
}

void __rh_grid_sync(void) {
    once_for_block(__rh_block()->services->grid_sync);
}
void __rh_multi_grid_sync(void) {
    once_for_block(__rh_block()->services->multi_grid_sync);
}

int __rh_is_cooperative(void) {
    return __rh_block()->cooperative;
}

DEFINE_MULTI_GRID_QUERIES(__rh_block()->multi_grid)

// A block's threads share one processor.
void __rh_fence_block(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}
void __rh_fence_device(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
void __rh_fence_system(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

uint64_t __rh_clock(void) {
    return __builtin_readcyclecounter();
}

// The vectoriser calls these two once for a whole warp.
__attribute__((noinline)) uint64_t __rh_wall_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

__attribute__((noinline)) void __rh_sleep(uint32_t nanoseconds) {
    const uint64_t end = __rh_wall_clock() + nanoseconds;
    if (nanoseconds >= SHORTEST_SLEEP_NANOSECONDS)
        nanosleep(&(struct timespec){nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS}, NULL);
    while (__rh_wall_clock() < end)
        __builtin_ia32_pause();
}

uint32_t __rh_dynamic_shared_bytes(void) {
    return __rh_block()->dynamic_shared_bytes;
}

int __rh_is_shared(const void *pointer) {
    const rh_block *block = __rh_block();
    return (uintptr_t)pointer >= (uintptr_t)block->shared &&
           (uintptr_t)pointer < (uintptr_t)block->dynamic_shared + block->dynamic_shared_bytes;
}

// Workers have no fixed processor, and any block may be said to run on the first.
uint32_t __rh_multiprocessor(void) {
    return 0;
}

void *__rh_malloc(size_t size) {
    return __rh_block()->services->allocate(size);
}
void __rh_free(void *pointer) {
    __rh_block()->services->release(pointer);
}

int __rh_print(const char *format, const char *arguments) {
    return __rh_block()->services->print(format, arguments);
}

void __rh_assert_fail(const char *text, const char *file, uint32_t line, const char *function) {
    __rh_block()->services->fail_assertion(text, file, line, function);
    __builtin_unreachable();
}

void __rh_trap(void) {
    __rh_block()->services->trap();
    __builtin_unreachable();
}
