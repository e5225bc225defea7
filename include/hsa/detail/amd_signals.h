// What AMD's extension adds to signals.
#pragma once

#include "signals.h"

RH_HSA_BEGIN

typedef uint32_t hsa_signal_condition32_t;
typedef enum {
    HSA_AMD_SIGNAL_AMD_GPU_ONLY = 1,
    HSA_AMD_SIGNAL_IPC = 2,
} hsa_amd_signal_attribute_t;

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                                   const hsa_agent_t *consumers, uint64_t attributes,
                                   hsa_signal_t *signal);

// For a signal that was created with either attribute. Waiters poll it from then on.
hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t **value);

// Both skip null signals, and return UINT32_MAX when the time runs out. Otherwise the first returns
// the index of a signal that met its condition, and the second 0. `seen` may be null.
uint32_t hsa_amd_signal_wait_any(uint32_t count, hsa_signal_t *signals,
                                 hsa_signal_condition_t *conditions, hsa_signal_value_t *compares,
                                 uint64_t timeout_ticks, hsa_wait_state_t hint,
                                 hsa_signal_value_t *seen);
uint32_t hsa_amd_signal_wait_all(uint32_t count, hsa_signal_t *signals,
                                 hsa_signal_condition_t *conditions, hsa_signal_value_t *compares,
                                 uint64_t timeout_ticks, hsa_wait_state_t hint,
                                 hsa_signal_value_t *seen);

// Handlers and functions run one at a time on a thread of the runtime's. A handler that returns
// true is armed again.
typedef bool (*hsa_amd_signal_handler)(hsa_signal_value_t value, void *data);
hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t compare,
                                          hsa_amd_signal_handler handler, void *data);
hsa_status_t hsa_amd_async_function(void (*function)(void *data), void *data);

RH_HSA_END
