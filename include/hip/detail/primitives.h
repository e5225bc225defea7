// The operations that hipcc lowers for each target. The kernel language is built on these alone.
#pragma once

#pragma clang attribute push(__attribute__((device)), apply_to = function)
extern "C" {

unsigned __rh_lane();
unsigned __rh_multiprocessor();
unsigned __rh_dynamic_shared_bytes();
int __rh_is_shared(const void *pointer);
int __rh_is_cooperative();
unsigned __rh_multi_grid_count();
unsigned __rh_multi_grid_rank();
unsigned __rh_multi_grid_threads();
unsigned __rh_multi_grid_threads_before();

void __rh_barrier();
unsigned __rh_barrier_count(int predicate);
void __rh_grid_sync();
void __rh_multi_grid_sync();
void __rh_fence_block();
void __rh_fence_device();
void __rh_fence_system();

// A mask of 0 stands for the lanes that are active at the call.
unsigned __rh_shuffle(unsigned long long mask, unsigned value, unsigned lane, unsigned width);
unsigned __rh_shuffle_up(unsigned long long mask, unsigned value, unsigned delta, unsigned width);
unsigned __rh_shuffle_down(unsigned long long mask, unsigned value, unsigned delta, unsigned width);
unsigned __rh_shuffle_xor(unsigned long long mask, unsigned value, unsigned bits, unsigned width);
unsigned long long __rh_ballot(unsigned long long mask, int predicate);
unsigned long long __rh_match(unsigned long long mask, unsigned long long value);
void __rh_warp_sync(unsigned long long mask);

unsigned __rh_atomic_inc(unsigned *address, unsigned limit);
unsigned __rh_atomic_dec(unsigned *address, unsigned limit);

unsigned long long __rh_clock();      // Cycles.
unsigned long long __rh_wall_clock(); // Nanoseconds.
void __rh_sleep(unsigned nanoseconds);

void *__rh_malloc(__SIZE_TYPE__ size);
void __rh_free(void *pointer);
[[noreturn]] void __rh_assert_fail(const char *text, const char *file, unsigned line,
                                   const char *function);
}
#pragma clang attribute pop
