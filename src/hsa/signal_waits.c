// Threads that wait for signals.
#include "base/clock.h"
#include "base/wait.h"
#include "hsa/signals.h"
#include "hsa/watches.h"

// Waking a sleeper takes some 20 us. An active waiter spins through a copy of a few MiB, and then
// sleeps too, since on a CPU device it would take a core from the copy that it waits for.
#define BLOCKED_SPIN (20 * RH_MICROSECOND)
#define ACTIVE_SPIN (500 * RH_MICROSECOND)
// A peer can be killed between its store and its ring.
#define SHARED_NAP (100 * RH_MILLISECOND)
#define TIMED_OUT UINT32_MAX

// A thread can sleep on one bell only, so all waits for several signals share this one.
static rh_bell group_bell;

typedef struct {
    uint32_t count;
    const hsa_signal_t *signals;
    const hsa_signal_condition_t *conditions;
    const hsa_signal_value_t *compares;
} choice;

void rh_signal_announce(rh_signal *signal) {
    rh_bell_ring(&signal->cell->bell);
    if (atomic_load(&signal->in_groups))
        rh_bell_ring(&group_bell);
    if (atomic_load(&signal->watched))
        rh_watches_check(signal);
}

static uint32_t first_met(const choice *wait, hsa_signal_value_t *seen) {
    for (uint32_t i = 0; i < wait->count; i++) {
        const rh_signal *signal = rh_signal_of(wait->signals[i]);
        if (signal == NULL)
            continue;
        *seen = atomic_load(&signal->cell->value);
        if (rh_signal_meets(*seen, wait->conditions[i], wait->compares[i]))
            return i;
    }
    return TIMED_OUT;
}

// Makes sure that each signal rings the waiter's bell, or else returns how soon to look again.
// Returns 0 when there is no signal to wait for.
static uint64_t longest_sleep(const choice *wait) {
    uint64_t longest = RH_FOREVER;
    bool any = false;
    for (uint32_t i = 0; i < wait->count; i++) {
        rh_signal *signal = rh_signal_of(wait->signals[i]);
        if (signal == NULL)
            continue;
        any = true;
        if (wait->count > 1)
            atomic_store(&signal->in_groups, true);
        if (!rh_signal_changes_unseen(signal))
            continue;
        const bool rings = wait->count == 1 && !atomic_load(&signal->cell->exposed);
        longest = rh_min(longest, rings ? SHARED_NAP : RH_SIGNAL_POLL);
    }
    return any ? longest : 0;
}

static uint64_t deadline_after(uint64_t ticks) {
    const uint64_t now = rh_now();
    return ticks > RH_FOREVER - now ? RH_FOREVER : now + ticks;
}

static uint32_t wait_for_any(const choice *wait, uint64_t timeout, hsa_wait_state_t hint,
                             hsa_signal_value_t *seen) {
    uint32_t met = first_met(wait, seen);
    if (met != TIMED_OUT || timeout == 0)
        return met;
    const uint64_t deadline = deadline_after(timeout);
    rh_spin spin = {
        .nanoseconds = rh_min(timeout, hint == HSA_WAIT_STATE_ACTIVE ? ACTIVE_SPIN : BLOCKED_SPIN)};
    while (met == TIMED_OUT && rh_spin_again(&spin))
        met = first_met(wait, seen);

    rh_signal *only = wait->count == 1 ? rh_signal_of(wait->signals[0]) : NULL;
    rh_bell *bell = only != NULL ? &only->cell->bell : &group_bell;
    while (met == TIMED_OUT) {
        const uint32_t ticket = rh_bell_listen(bell);
        const uint64_t longest = longest_sleep(wait);
        const uint64_t now = rh_now();
        if ((met = first_met(wait, seen)) != TIMED_OUT || now >= deadline || longest == 0)
            break;
        rh_bell_sleep(bell, ticket, rh_min(longest, deadline - now));
        met = first_met(wait, seen);
    }
    return met;
}

#define WAIT(order, name)                                                                      \
    hsa_signal_value_t name##_##order(hsa_signal_t signal, hsa_signal_condition_t condition,   \
                                      hsa_signal_value_t compare, uint64_t timeout_ticks,      \
                                      hsa_wait_state_t hint) {                                 \
        hsa_signal_value_t seen = 0;                                                           \
        wait_for_any(&(choice){1, &signal, &condition, &compare}, timeout_ticks, hint, &seen); \
        return seen;                                                                           \
    }
RH_HSA_LOAD_ORDERS(WAIT, hsa_signal_wait)

uint32_t hsa_amd_signal_wait_any(uint32_t count, hsa_signal_t *signals,
                                 hsa_signal_condition_t *conditions, hsa_signal_value_t *compares,
                                 uint64_t timeout_ticks, hsa_wait_state_t hint,
                                 hsa_signal_value_t *seen) {
    hsa_signal_value_t value = 0;
    const uint32_t met =
        wait_for_any(&(choice){count, signals, conditions, compares}, timeout_ticks, hint, &value);
    if (met != TIMED_OUT && seen != NULL)
        *seen = value;
    return met;
}

uint32_t hsa_amd_signal_wait_all(uint32_t count, hsa_signal_t *signals,
                                 hsa_signal_condition_t *conditions, hsa_signal_value_t *compares,
                                 uint64_t timeout_ticks, hsa_wait_state_t hint,
                                 hsa_signal_value_t *seen) {
    const uint64_t deadline = deadline_after(timeout_ticks);
    for (uint32_t i = 0; i < count; i++) {
        const choice one = {1, &signals[i], &conditions[i], &compares[i]};
        const uint64_t left = deadline - rh_min(deadline, rh_now());
        hsa_signal_value_t value = 0;
        if (rh_signal_of(signals[i]) != NULL && wait_for_any(&one, left, hint, &value) == TIMED_OUT)
            return TIMED_OUT;
        if (seen != NULL)
            seen[i] = value;
    }
    return 0;
}
