// The program's functions that the runtime calls from a thread of its own.
#include "hsa/watches.h"

#include <stdlib.h>

typedef struct {
    rh_watch watch;
    rh_signal *signal; // NULL for a plain function.
    hsa_amd_signal_handler handler;
    void (*function)(void *);
    void *data;
} callback;

static rh_server server;

static void arm(callback *call) {
    call->watch.server = &server;
    call->watch.signals = &call->signal;
    call->watch.count = call->signal != NULL;
    rh_watch_start(&call->watch);
}

static void serve(rh_server *own, rh_link *batch) {
    (void)own;
    RH_LIST_EACH (link, batch) {
        callback *call = RH_CONTAINER(link, callback, watch.link);
        if (call->signal == NULL) {
            call->function(call->data);
        } else if (!call->watch.abandoned && call->handler(call->watch.seen, call->data) &&
                   !atomic_load(&call->signal->destroyed)) {
            arm(call);
            continue;
        } else {
            rh_signal_release(call->signal);
        }
        free(call);
    }
}

static rh_status submit(callback request) {
    RH_TRY(rh_server_open(&server, "rosehip-handler", serve));
    callback *call = malloc(sizeof *call);
    if (call == NULL)
        return rh_out_of_records();
    *call = request;
    if (call->signal != NULL)
        rh_signal_retain(call->signal);
    arm(call);
    return RH_OK;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t compare,
                                          hsa_amd_signal_handler handler, void *data) {
    RH_HSA_ENTER();
    RH_HSA_NEED(handler);
    RH_HSA_CHECK(condition <= HSA_SIGNAL_CONDITION_GTE, INVALID_ARGUMENT,
                 "condition = %u is unknown", condition);
    callback call = {
        .watch = {.condition = condition, .compare = compare}, .handler = handler, .data = data};
    RH_HSA_TRY(rh_signal_find(__func__, signal, &call.signal));
    return rh_hsa_result(__func__, submit(call));
}

hsa_status_t hsa_amd_async_function(void (*function)(void *data), void *data) {
    RH_HSA_ENTER();
    RH_HSA_NEED(function);
    return rh_hsa_result(__func__, submit((callback){.function = function, .data = data}));
}
