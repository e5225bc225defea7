// The operations that hipcc supplies for each target. The kernel language is built on these alone.
// Their definitions, which are C, read this file too.
#pragma once

#include <stddef.h>
#include <stdint.h>

#if defined(__HIP__)
#pragma clang attribute push(__attribute__((device)), apply_to = function)
extern "C" {
#endif

uint32_t __rh_lane(void);
// A mask of 0 stands for the lanes that are active at the call.
uint32_t __rh_shuffle(uint64_t mask, uint32_t value, uint32_t lane, uint32_t width);
uint32_t __rh_shuffle_up(uint64_t mask, uint32_t value, uint32_t delta, uint32_t width);
uint32_t __rh_shuffle_down(uint64_t mask, uint32_t value, uint32_t delta, uint32_t width);
uint32_t __rh_shuffle_xor(uint64_t mask, uint32_t value, uint32_t bits, uint32_t width);
uint64_t __rh_ballot(uint64_t mask, int predicate);
uint64_t __rh_match(uint64_t mask, uint64_t value);
void __rh_warp_sync(uint64_t mask);

void __rh_barrier(void);
uint32_t __rh_barrier_count(int predicate);
void __rh_grid_sync(void);
int __rh_is_cooperative(void);

// Of a launch on several devices, in which alone the count is above 0.
uint32_t __rh_multi_grid_count(void);
uint32_t __rh_multi_grid_rank(void);
uint32_t __rh_multi_grid_threads(void);
uint32_t __rh_multi_grid_threads_before(void);
void __rh_multi_grid_sync(void);

void __rh_fence_block(void);
void __rh_fence_device(void);
void __rh_fence_system(void);

uint32_t __rh_atomic_inc(uint32_t *address, uint32_t limit);
uint32_t __rh_atomic_dec(uint32_t *address, uint32_t limit);

uint64_t __rh_clock(void);      // Cycles.
uint64_t __rh_wall_clock(void); // Nanoseconds.
void __rh_sleep(uint32_t nanoseconds);

uint32_t __rh_dynamic_shared_bytes(void);
int __rh_is_shared(const void *pointer);
uint32_t __rh_multiprocessor(void);

void *__rh_malloc(size_t size);
void __rh_free(void *pointer);
__attribute__((noreturn)) void __rh_assert_fail(const char *text, const char *file, uint32_t line,
                                                const char *function);

#if defined(__HIP__)
}
#pragma clang attribute pop
#endif
