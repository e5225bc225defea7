// A signal, as the files that change it, wait for it and watch it see it.
#pragma once

#include "alloc/handles.h"
#include "base/bell.h"
#include "base/list.h"
#include "core/ipc_board.h"
#include "hsa/runtime.h"

// The part that processes share.
typedef struct {
    _Atomic hsa_signal_value_t value;
    rh_bell bell;
    atomic_bool exposed; // A program holds the value's address, and rings no bell when it writes.
} rh_signal_cell;

typedef struct {
    rh_signal_cell *cell; // `own`, or the page of `board`. Fixed at creation, as are the next two.
    rh_board board;
    uint64_t attributes;
    rh_signal_cell own;
    atomic_uint references; // Its handle's, and one for each copy, handler or change under way.
    atomic_bool in_groups;  // It has been waited for together with others.
    atomic_bool destroyed;
    atomic_bool watched; // Written under the watches' lock, which guards the next two.
    rh_link watches;
    rh_link polled_link;
    _Atomic uint64_t copy_start, copy_end; // Of the last timed copy that it completed.
} rh_signal;

// NULL unless the handle is a live signal's.
static inline rh_signal *rh_signal_of(hsa_signal_t handle) {
    return rh_handle_find(RH_HANDLE_SIGNAL, (void *)handle.handle);
}

// The same, for a call that can refuse.
hsa_status_t rh_signal_find(const char *call, hsa_signal_t handle, rh_signal **out);

// Takes the board over, even when it fails.
rh_status rh_signal_create_shared(rh_board *board, hsa_signal_t *out);

static inline void rh_signal_retain(rh_signal *signal) {
    atomic_fetch_add_explicit(&signal->references, 1, memory_order_relaxed);
}
void rh_signal_release(rh_signal *signal);

static inline bool rh_signal_is_shared(const rh_signal *signal) {
    return signal->cell != &signal->own;
}

// Whether the value can change without a call in this process.
static inline bool rh_signal_changes_unseen(const rh_signal *signal) {
    return rh_signal_is_shared(signal) || atomic_load(&signal->cell->exposed);
}

// Tells all who wait that the value has changed.
void rh_signal_announce(rh_signal *signal);

static inline bool rh_signal_meets(hsa_signal_value_t value, hsa_signal_condition_t condition,
                                   hsa_signal_value_t compare) {
    switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == compare;
    case HSA_SIGNAL_CONDITION_NE:
        return value != compare;
    case HSA_SIGNAL_CONDITION_LT:
        return value < compare;
    case HSA_SIGNAL_CONDITION_GTE:
        return value >= compare;
    }
    return true; // A wait for an unknown condition ends at once.
}
