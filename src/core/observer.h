// The hook through which a tool watches what a program asks of the runtime.
#pragma once

#include "alloc/heap.h"
#include "base/trace_log.h"
#include "core/event.h"
#include "core/transfer.h"

// One thing that a call asks for. What does not apply to the act is zero.
typedef struct {
    rh_act act;
    rh_device *device;
    rh_stream *stream;
    const rh_box *box;
    rh_call_mode mode;
    const void *kernel;     // Its key.
    rh_launch_shape *shape; // The observer may give it a watcher.
    void *const *arguments;
    void *base;  // What is freed, registered or unregistered.
    void **made; // Where an allocation leaves its address.
    size_t size;
    rh_mem_kind kind;
} rh_action;

// Each but the first three and the last has just happened.
typedef enum {
    RH_NOTICE_CALL,         // `call` is about to be queued, and the observer may replace it.
    RH_NOTICE_UNSEEN_WRITE, // The allocation at `address` may change with no action that says so.
    RH_NOTICE_UNSEEN_FREE,  // The allocation at `address` is about to end, with no action either.
    RH_NOTICE_STREAM_DONE,  // The host has learnt that the work so far is done.
    RH_NOTICE_DEVICE_DONE,
    RH_NOTICE_EVENT_DONE,
    RH_NOTICE_EVENT_RECORDED,
    RH_NOTICE_EVENT_FOLLOWED,
    RH_NOTICE_STREAM_FOLLOWED, // `stream` waits for `other`.
    RH_NOTICE_WORD_AWAITED,
    RH_NOTICE_DEVICE_RESET,
    RH_NOTICE_EVENT_DESTROYED,
} rh_notice_topic;

// What the core tells of the order that a call promises, whichever API made that call.
typedef struct {
    rh_notice_topic topic;
    const rh_device *device;
    rh_stream *stream, *other;
    rh_event *event;
    rh_call *call;
    const void *address;
} rh_notice;

// All run on the calling thread, and the first three with no lock held. A call has any number of
// actions, one after another, and then returns.
typedef struct {
    void (*begin)(const rh_action *action);
    void (*end)(const rh_action *action, rh_status status);
    void (*returned)(const char *call, int error);
    void (*notice)(const rh_notice *notice); // This and the next may be NULL.
    void (*release)(rh_block *block);        // Stands in for rh_heap_release on a CPU device.
    bool strict;                             // A CPU device claims nothing that a GPU would lack.
} rh_observer;

// NULL unless a tool started this program. It is set while the library loads, and never changes.
extern const rh_observer *rh_observing;

// Maps the file of this size that a tool has named in the variable, or gives NULL.
void *rh_observer_map_log(const char *variable, size_t size);

#define RH_NOTIFY(...)                                                         \
    do {                                                                       \
        if (__builtin_expect(rh_observing != NULL, 0) && rh_observing->notice) \
            rh_observing->notice(&(rh_notice){.topic = __VA_ARGS__});          \
    } while (0)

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
