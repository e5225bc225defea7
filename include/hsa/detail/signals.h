// Signals: 64-bit atomic values that threads can sleep on.
#pragma once

#include "agents.h"

// An operation has one function for each memory order, such as hsa_signal_add_relaxed. The names
// without "sc" are those of HSA 1.0.
#define RH_HSA_LOAD_ORDERS(X, ...) \
    X(relaxed, __VA_ARGS__) X(scacquire, __VA_ARGS__) X(acquire, __VA_ARGS__)
#define RH_HSA_STORE_ORDERS(X, ...) \
    X(relaxed, __VA_ARGS__) X(screlease, __VA_ARGS__) X(release, __VA_ARGS__)
#define RH_HSA_UPDATE_ORDERS(X, ...)   \
    RH_HSA_LOAD_ORDERS(X, __VA_ARGS__) \
    X(screlease, __VA_ARGS__)          \
    X(release, __VA_ARGS__) X(scacq_screl, __VA_ARGS__) X(acq_rel, __VA_ARGS__)
#define RH_HSA_DECLARE(order, result, name, ...) result name##_##order(__VA_ARGS__);

RH_HSA_BEGIN

RH_HSA_HANDLE(hsa_signal);
RH_HSA_HANDLE(hsa_signal_group);
typedef int64_t hsa_signal_value_t;

typedef enum {
    HSA_SIGNAL_CONDITION_EQ,
    HSA_SIGNAL_CONDITION_NE,
    HSA_SIGNAL_CONDITION_LT,
    HSA_SIGNAL_CONDITION_GTE,
} hsa_signal_condition_t;
typedef enum { HSA_WAIT_STATE_BLOCKED, HSA_WAIT_STATE_ACTIVE } hsa_wait_state_t;

hsa_status_t hsa_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                               const hsa_agent_t *consumers, hsa_signal_t *signal);
hsa_status_t hsa_signal_destroy(hsa_signal_t signal);

RH_HSA_LOAD_ORDERS(RH_HSA_DECLARE, hsa_signal_value_t, hsa_signal_load, hsa_signal_t)
RH_HSA_STORE_ORDERS(RH_HSA_DECLARE, void, hsa_signal_store, hsa_signal_t, hsa_signal_value_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, void, hsa_signal_add, hsa_signal_t, hsa_signal_value_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, void, hsa_signal_subtract, hsa_signal_t, hsa_signal_value_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, void, hsa_signal_and, hsa_signal_t, hsa_signal_value_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, void, hsa_signal_or, hsa_signal_t, hsa_signal_value_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, void, hsa_signal_xor, hsa_signal_t, hsa_signal_value_t)

// These two return the value that they found.
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, hsa_signal_value_t, hsa_signal_exchange, hsa_signal_t,
                     hsa_signal_value_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, hsa_signal_value_t, hsa_signal_cas, hsa_signal_t,
                     hsa_signal_value_t expected, hsa_signal_value_t desired)

// A silent store wakes nobody.
void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_silent_store_screlease(hsa_signal_t signal, hsa_signal_value_t value);

// Returns the last value seen, which meets the condition unless the time ran out.
RH_HSA_LOAD_ORDERS(RH_HSA_DECLARE, hsa_signal_value_t, hsa_signal_wait, hsa_signal_t,
                   hsa_signal_condition_t, hsa_signal_value_t compare, uint64_t timeout_ticks,
                   hsa_wait_state_t)

hsa_status_t hsa_signal_group_create(uint32_t signal_count, const hsa_signal_t *signals,
                                     uint32_t consumer_count, const hsa_agent_t *consumers,
                                     hsa_signal_group_t *group);
hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t group);
hsa_status_t hsa_signal_group_wait_any_scacquire(hsa_signal_group_t group,
                                                 const hsa_signal_condition_t *conditions,
                                                 const hsa_signal_value_t *compares,
                                                 hsa_wait_state_t hint, hsa_signal_t *signal,
                                                 hsa_signal_value_t *value);
hsa_status_t hsa_signal_group_wait_any_relaxed(hsa_signal_group_t group,
                                               const hsa_signal_condition_t *conditions,
                                               const hsa_signal_value_t *compares,
                                               hsa_wait_state_t hint, hsa_signal_t *signal,
                                               hsa_signal_value_t *value);

RH_HSA_END
