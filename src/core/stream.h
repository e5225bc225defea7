// Streams, and the rules that order the null stream with the others.
#pragma once

#include "alloc/handles.h"
#include "core/device.h"

#define RH_STREAM_LEGACY ((rh_handle)1)
#define RH_STREAM_PER_THREAD ((rh_handle)2)

#define RH_PRIORITY_HIGHEST (-1)
#define RH_PRIORITY_LOWEST 1

typedef enum {
    RH_STREAM_BLOCKING,    // Ordered with the null stream.
    RH_STREAM_INDEPENDENT, // HIP's non-blocking stream.
    RH_STREAM_INTERNAL,    // Independent too; it has no handle, and outlives a reset.
    RH_STREAM_NULL,
} rh_stream_kind;

// A place in a stream, in one word. 0 is none.
typedef uint64_t rh_stream_point;

// What the program prefers, kept for the API's queries. It starts as all zeros.
typedef struct {
    uint32_t units[8]; // A bit for each compute unit.
    _Atomic uint32_t wait_policy;
} rh_stream_hints;

// All fields but the last two are fixed at creation.
typedef struct rh_stream {
    rh_device *device;
    rh_handle handle; // NULL for the null stream.
    rh_stream_kind kind;
    int priority;
    uint64_t id; // Never used twice.
    rh_stream_hints hints;
    void *observed; // The observer's own.
} rh_stream;

// The priority is clamped.
rh_status rh_stream_create(rh_device *device, rh_stream_kind kind, int priority, rh_stream **out);
// Waits for its work first. Other threads may be waiting for that too. The null and per-thread
// streams are RH_BAD_HANDLE.
rh_status rh_stream_destroy(rh_stream *stream);

// NULL and the two constants above name streams of the current device. A stale or made-up handle
// is RH_STREAM_DESTROYED.
rh_status rh_stream_find(const void *handle, rh_stream **out);
rh_status rh_stream_null(rh_device *device, rh_stream **out);

// For the null stream, both cover the blocking streams too.
rh_status rh_stream_query(rh_stream *stream);
rh_status rh_stream_synchronize(rh_stream *stream);

// Makes `later` wait for the work that is now in `earlier`, which may be another device's.
rh_status rh_stream_follow(rh_stream *later, rh_stream *earlier);

// `call` runs on one of the runtime's threads, and holds up this stream alone.
rh_status rh_stream_call(rh_stream *stream, rh_call call);
