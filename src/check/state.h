// What all parts of the checker share: the log, one lock, and memory for their records.
#pragma once

#include "base/check_log.h"

#include <stddef.h>

extern rh_check_log *rh_checker_log; // Fixed once loaded.

// It guards all of the checker's state, and callers hold it unless a header says otherwise. It is
// taken after any of the runtime's locks, so the core is never called while it is held.
void rh_check_lock(void);
void rh_check_unlock(void);
bool rh_check_holds_lock(void);

// One step of the checker's hashes.
static inline uint64_t rh_check_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

// With a record missing, later findings would be wrong. So this tells the tool, and exits.
_Noreturn void rh_check_run_out(void);
// Zeroed. Neither of these needs the lock.
void *rh_check_allocate(size_t size) __attribute__((returns_nonnull));
void rh_check_free(void *memory);
