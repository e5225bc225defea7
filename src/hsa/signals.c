// Creating and destroying signals.
#include "hsa/signals.h"

#include "hsa/agents.h"
#include "hsa/watches.h"

#include <inttypes.h>
#include <stdlib.h>

#define ALL_ATTRIBUTES ((uint64_t)(HSA_AMD_SIGNAL_AMD_GPU_ONLY | HSA_AMD_SIGNAL_IPC))

static hsa_status_t refuse_handle(const char *call, hsa_signal_t handle) {
    return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_SIGNAL, "%#" PRIx64 " is no live signal",
                         handle.handle);
}

hsa_status_t rh_signal_find(const char *call, hsa_signal_t handle, rh_signal **out) {
    *out = rh_signal_of(handle);
    return *out != NULL ? HSA_STATUS_SUCCESS : refuse_handle(call, handle);
}

void rh_signal_release(rh_signal *signal) {
    if (atomic_fetch_sub_explicit(&signal->references, 1, memory_order_acq_rel) != 1)
        return;
    if (rh_signal_is_shared(signal))
        rh_board_close(&signal->board);
    free(signal);
}

static rh_signal *allocate(uint64_t attributes) {
    rh_signal *signal = malloc(sizeof *signal);
    if (signal != NULL)
        *signal = (rh_signal){.cell = &signal->own,
                              .attributes = attributes,
                              .references = 1,
                              .watches = RH_LIST_INIT(signal->watches),
                              .polled_link = RH_LIST_INIT(signal->polled_link)};
    return signal;
}

static rh_status publish(rh_signal *signal, hsa_signal_t *out) {
    rh_handle handle;
    const rh_status status = rh_handle_create(RH_HANDLE_SIGNAL, signal, &handle);
    if (status == RH_OK)
        out->handle = (uintptr_t)handle;
    else
        rh_signal_release(signal);
    return status;
}

rh_status rh_signal_create_shared(rh_board *board, hsa_signal_t *out) {
    rh_signal *signal = allocate(HSA_AMD_SIGNAL_IPC);
    if (signal == NULL) {
        rh_board_close(board);
        return rh_out_of_records();
    }
    signal->board = *board;
    signal->cell = board->page;
    return publish(signal, out);
}

static rh_status create(hsa_signal_value_t initial, uint64_t attributes, hsa_signal_t *out) {
    if (attributes & HSA_AMD_SIGNAL_IPC) {
        rh_board board;
        RH_TRY(rh_board_create(RH_BOARD_SIGNAL, 0, &board));
        atomic_init(&((rh_signal_cell *)board.page)->value, initial);
        return rh_signal_create_shared(&board, out);
    }
    rh_signal *signal = allocate(attributes);
    if (signal == NULL)
        return rh_out_of_records();
    atomic_init(&signal->own.value, initial);
    return publish(signal, out);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                                   const hsa_agent_t *consumers, uint64_t attributes,
                                   hsa_signal_t *signal) {
    RH_HSA_ENTER();
    RH_HSA_NEED(signal);
    RH_HSA_CHECK((attributes & ~ALL_ATTRIBUTES) == 0, INVALID_ARGUMENT,
                 "attributes = %#" PRIx64 " has unknown bits", attributes);
    rh_agent_set set;
    RH_HSA_TRY(rh_agents_find(__func__, consumer_count, consumers, &set));
    RH_HSA_CHECK((uint32_t)(set.host + __builtin_popcountll(set.devices)) == consumer_count,
                 INVALID_ARGUMENT, "consumers names an agent twice");
    return rh_hsa_result(__func__, create(initial, attributes, signal));
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                               const hsa_agent_t *consumers, hsa_signal_t *signal) {
    return hsa_amd_signal_create(initial, consumer_count, consumers, 0, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
    RH_HSA_ENTER();
    RH_HSA_CHECK(signal.handle != 0, INVALID_ARGUMENT, "signal is null");
    rh_signal *found = rh_handle_destroy(RH_HANDLE_SIGNAL, (void *)signal.handle);
    if (found == NULL)
        return refuse_handle(__func__, signal);
    rh_watches_abandon(found);
    rh_signal_release(found);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal,
                                          volatile hsa_signal_value_t **value) {
    RH_HSA_ENTER();
    RH_HSA_NEED(value);
    rh_signal *found;
    RH_HSA_TRY(rh_signal_find(__func__, signal, &found));
    RH_HSA_CHECK(found->attributes != 0, INVALID_ARGUMENT,
                 "the signal was created with neither AMD_GPU_ONLY nor IPC");
    atomic_store(&found->cell->exposed, true);
    rh_signal_announce(found); // Those who wait already must start to poll.
    *value = (volatile hsa_signal_value_t *)&found->cell->value;
    return HSA_STATUS_SUCCESS;
}
