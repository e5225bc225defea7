// Asynchronous copies. Each device has a few engines: threads that feed a stream of their own.
#pragma once

#include "base/box.h"
#include "core/stream.h"
#include "hsa/runtime.h"

// One for each direction, so that an upload and a download overlap.
typedef enum { RH_ENGINE_UP, RH_ENGINE_DOWN, RH_ENGINE_ACROSS, RH_ENGINE_COUNT } rh_engine_id;

typedef struct {
    rh_box box;
    rh_device *device;
    rh_engine_id engine;
    struct {
        uint32_t count;
        const hsa_signal_t *signals;
    } after;
    hsa_signal_t completion;
} rh_copy_request;

// Puts a copy in one of HSA's own streams, where it waits for none of HIP's work. It is `alone` if
// the caller waits for the stream next.
rh_status rh_copies_start(rh_stream *stream, const rh_box *box, bool alone);

// Checks the signals. The memory is checked when the copy starts, since it may be mapped meanwhile.
hsa_status_t rh_copies_submit(const char *call, const rh_copy_request *request);
