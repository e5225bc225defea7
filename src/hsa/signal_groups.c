// Signal groups: a list of signals, kept for waiting on any of them.
#include "hsa/agents.h"
#include "hsa/signals.h"

#include <stdlib.h>

typedef struct {
    uint32_t count;
    hsa_signal_t signals[];
} signal_group;

hsa_status_t hsa_signal_group_create(uint32_t signal_count, const hsa_signal_t *signals,
                                     uint32_t consumer_count, const hsa_agent_t *consumers,
                                     hsa_signal_group_t *group) {
    RH_HSA_ENTER();
    RH_HSA_NEED(signals);
    RH_HSA_NEED(group);
    RH_HSA_CHECK(signal_count > 0, INVALID_ARGUMENT, "signal_count is 0");
    RH_HSA_TRY(rh_agents_find(__func__, consumer_count, consumers, &(rh_agent_set){0}));
    for (uint32_t i = 0; i < signal_count; i++)
        RH_HSA_TRY(rh_signal_find(__func__, signals[i], &(rh_signal *){NULL}));

    signal_group *made = malloc(sizeof *made + signal_count * sizeof *signals);
    if (made == NULL)
        return rh_hsa_failure(__func__, rh_out_of_records());
    made->count = signal_count;
    memcpy(made->signals, signals, signal_count * sizeof *signals);
    rh_handle handle;
    const rh_status status = rh_handle_create(RH_HANDLE_SIGNAL_GROUP, made, &handle);
    if (status == RH_OK)
        group->handle = (uintptr_t)handle;
    else
        free(made);
    return rh_hsa_result(__func__, status);
}

hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t group) {
    RH_HSA_ENTER();
    signal_group *found = rh_handle_destroy(RH_HANDLE_SIGNAL_GROUP, (void *)group.handle);
    RH_HSA_CHECK(found != NULL, INVALID_SIGNAL_GROUP, "the handle is no live group's");
    free(found);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_group_wait_any_scacquire(hsa_signal_group_t group,
                                                 const hsa_signal_condition_t *conditions,
                                                 const hsa_signal_value_t *compares,
                                                 hsa_wait_state_t hint, hsa_signal_t *signal,
                                                 hsa_signal_value_t *value) {
    RH_HSA_ENTER();
    RH_HSA_NEED(conditions);
    RH_HSA_NEED(compares);
    RH_HSA_NEED(signal);
    RH_HSA_NEED(value);
    signal_group *found = rh_handle_find(RH_HANDLE_SIGNAL_GROUP, (void *)group.handle);
    RH_HSA_CHECK(found != NULL, INVALID_SIGNAL_GROUP, "the handle is no live group's");
    const uint32_t met =
        hsa_amd_signal_wait_any(found->count, found->signals, (hsa_signal_condition_t *)conditions,
                                (hsa_signal_value_t *)compares, RH_FOREVER, hint, value);
    RH_HSA_CHECK(met < found->count, INVALID_SIGNAL, "all the group's signals were destroyed");
    *signal = found->signals[met];
    return HSA_STATUS_SUCCESS;
}

extern __typeof__(hsa_signal_group_wait_any_scacquire) hsa_signal_group_wait_any_relaxed
    __attribute__((alias("hsa_signal_group_wait_any_scacquire")));
