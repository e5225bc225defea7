// The atomic operations on a signal's value. Every memory order is served by the strongest: on
// x86-64 that costs a load or an update nothing, and a store needs the fence before it rings.
#include "hsa/signals.h"

#define ALIAS(order, name, function) \
    extern __typeof__(function) name##_##order __attribute__((alias(#function)));

typedef hsa_signal_value_t value_t;

// A change may let a waiter destroy the signal before it has been announced, so it holds a
// reference. These calls have no status: one on a stale handle is logged, and reads 0.
static rh_signal *begin_change(hsa_signal_t handle) {
    rh_signal *signal;
    if (rh_signal_find("changing a signal", handle, &signal) != HSA_STATUS_SUCCESS)
        return NULL;
    rh_signal_retain(signal);
    return signal;
}

static void end_change(rh_signal *signal) {
    rh_signal_announce(signal);
    rh_signal_release(signal);
}

static value_t load(hsa_signal_t handle) {
    const rh_signal *signal = rh_signal_of(handle);
    return signal != NULL ? atomic_load(&signal->cell->value) : 0;
}
RH_HSA_LOAD_ORDERS(ALIAS, hsa_signal_load, load)

static void store_silently(hsa_signal_t handle, value_t value) {
    rh_signal *signal = rh_signal_of(handle);
    if (signal != NULL)
        atomic_store_explicit(&signal->cell->value, value, memory_order_release);
}
ALIAS(relaxed, hsa_signal_silent_store, store_silently)
ALIAS(screlease, hsa_signal_silent_store, store_silently)

#define UPDATE(ORDERS, name, operation)                               \
    static void update_##name(hsa_signal_t handle, value_t operand) { \
        rh_signal *signal = begin_change(handle);                     \
        if (signal == NULL)                                           \
            return;                                                   \
        operation(&signal->cell->value, operand);                     \
        end_change(signal);                                           \
    }                                                                 \
    ORDERS(ALIAS, hsa_signal_##name, update_##name)

UPDATE(RH_HSA_STORE_ORDERS, store, atomic_store)
UPDATE(RH_HSA_UPDATE_ORDERS, add, atomic_fetch_add)
UPDATE(RH_HSA_UPDATE_ORDERS, subtract, atomic_fetch_sub)
UPDATE(RH_HSA_UPDATE_ORDERS, and, atomic_fetch_and)
UPDATE(RH_HSA_UPDATE_ORDERS, or, atomic_fetch_or)
UPDATE(RH_HSA_UPDATE_ORDERS, xor, atomic_fetch_xor)

static value_t exchange(hsa_signal_t handle, value_t value) {
    rh_signal *signal = begin_change(handle);
    if (signal == NULL)
        return 0;
    const value_t found = atomic_exchange(&signal->cell->value, value);
    end_change(signal);
    return found;
}
RH_HSA_UPDATE_ORDERS(ALIAS, hsa_signal_exchange, exchange)

static value_t compare_and_swap(hsa_signal_t handle, value_t expected, value_t desired) {
    rh_signal *signal = begin_change(handle);
    if (signal == NULL)
        return 0;
    atomic_compare_exchange_strong(&signal->cell->value, &expected, desired);
    end_change(signal);
    return expected;
}
RH_HSA_UPDATE_ORDERS(ALIAS, hsa_signal_cas, compare_and_swap)
