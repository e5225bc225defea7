// The hook through which a tool watches what a program asks of the runtime.
#pragma once

#include "base/trace_log.h"
#include "core/event.h"
#include "core/transfer.h"

// One thing that a call asks for. What does not apply to the act is zero.
typedef struct {
    rh_act act;
    rh_device *device;
    rh_stream *stream;
    rh_event *event;
    const rh_box *box;
    rh_call_mode mode;
    const void *kernel; // Its key.
    void *base;         // What is freed, registered or unregistered.
    void **made;        // Where an allocation leaves its address.
    size_t size;
    rh_mem_kind kind;
} rh_action;

// All three run on the calling thread, with no lock held. A call has any number of actions, one
// after another, and then returns.
typedef struct {
    void (*begin)(const rh_action *action);
    void (*end)(const rh_action *action, rh_status status);
    void (*returned)(const char *call, int error);
} rh_observer;

// NULL unless a tool started this program. It is set while the library loads, and never changes.
extern const rh_observer *rh_observing;

// Returns from the caller with the status of `call`, whose action has the fields that follow.
#define RH_RETURN_OBSERVED(call, ...)                               \
    do {                                                            \
        if (__builtin_expect(rh_observing == NULL, 1))              \
            return call;                                            \
        const rh_action rh_observed_action = {__VA_ARGS__};         \
        rh_observing->begin(&rh_observed_action);                   \
        const rh_status rh_observed_status = call;                  \
        rh_observing->end(&rh_observed_action, rh_observed_status); \
        return rh_observed_status;                                  \
    } while (0)
