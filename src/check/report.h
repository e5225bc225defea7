// Writes findings to the log, each with the places in the program that explain it.
#pragma once

#include "check/state.h"

// Room for the runtime's own frames, above those that a finding shows.
#define RH_STACK_FRAMES (RH_CHECK_FRAMES + 10)

typedef struct {
    void *frames[RH_STACK_FRAMES];
    int count;
} rh_stack;

// It needs no lock.
void rh_stack_capture(rh_stack *out);

// Has a stack, or else a site. One with neither is left out.
typedef struct {
    const char *role;
    const rh_stack *stack;
    const void *site; // A return address.
    bool here;        // The site is on this thread's stack, so its callers can be shown too.
} rh_place;

typedef struct {
    rh_mistake mistake;
    rh_check_rank rank;
    rh_place places[RH_CHECK_PLACES];
    unsigned extra_keys; // How many places after the first tell one mistake from another.
} rh_finding;

// A repeat is dropped, unless it ranks earlier. The text holds no address, so that every run gives
// the same.
void rh_report(const rh_finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// The plural ending for a count.
static inline const char *rh_plural(size_t count) {
    return count == 1 ? "" : "s";
}
