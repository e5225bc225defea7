// A mutex for the busiest paths: taking it is one locked instruction, and releasing it is none.
// It starts at zero, and may be freed as soon as another thread has taken and released it.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { RH_LOCK_FREE, RH_LOCK_HELD, RH_LOCK_WANTED };

typedef struct {
    _Atomic uint32_t word;
} rh_lock;

void rh_lock_take_slowly(rh_lock *lock);
void rh_lock_wake(rh_lock *lock);

static inline bool rh_lock_try(rh_lock *lock) {
    uint32_t expected = RH_LOCK_FREE;
    return atomic_compare_exchange_strong(&lock->word, &expected, RH_LOCK_HELD);
}

static inline void rh_lock_take(rh_lock *lock) {
    if (__builtin_expect(!rh_lock_try(lock), 0))
        rh_lock_take_slowly(lock);
}

// The store may wipe out a waiter's mark. That waiter then finds the word changed, and stays awake.
static inline void rh_lock_release(rh_lock *lock) {
    const uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
    atomic_store_explicit(&lock->word, RH_LOCK_FREE, memory_order_release);
    if (__builtin_expect(word == RH_LOCK_WANTED, 0))
        rh_lock_wake(lock);
}
