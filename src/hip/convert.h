// Turns the arguments that several groups of calls share into the core's terms.
#pragma once

#include "core/transfer.h"
#include "hip/observed.h"
#include "hip/result.h"

// An _spt call's stream.
static inline hipStream_t rh_hip_per_thread(hipStream_t stream) {
    return stream == NULL || stream == hipStreamLegacy ? hipStreamPerThread : stream;
}

// Which stream a copy or fill uses, and whether its call is an Async one.
typedef struct {
    hipStream_t stream;
    rh_call_mode mode;
} rh_hip_order;

#define RH_HIP_PLAIN ((rh_hip_order){NULL, RH_CALL_PLAIN})
#define RH_HIP_PLAIN_SPT ((rh_hip_order){hipStreamPerThread, RH_CALL_PLAIN})
#define RH_HIP_ASYNC(stream) ((rh_hip_order){stream, RH_CALL_ASYNC})

static inline rh_status rh_hip_direction(hipMemcpyKind kind, rh_direction *out) {
    _Static_assert((long)hipMemcpyDefault == RH_DIRECTION_ANY, "the two enums run alike");
    if (kind == hipMemcpyDeviceToDeviceNoCU)
        kind = hipMemcpyDeviceToDevice;
    *out = (rh_direction)kind;
    if (kind <= hipMemcpyDefault)
        return RH_OK;
    return rh_fail(RH_BAD_DIRECTION, "kind = %d is not a kind of copy", (int)kind);
}

static inline rh_status rh_hip_copy_box(const rh_box *box, hipMemcpyKind kind, rh_hip_order order) {
    rh_direction direction;
    rh_stream *stream;
    RH_TRY(rh_hip_direction(kind, &direction));
    RH_TRY(rh_stream_find(order.stream, &stream));
    return rh_observed_copy(stream, box, direction, order.mode);
}

static inline rh_status rh_hip_copy(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                                    rh_hip_order order) {
    const rh_box box = rh_box_linear(dst, src, size);
    return rh_hip_copy_box(&box, kind, order);
}

// For the calls that give `instead` where the core gives `from`.
static inline rh_status rh_hip_recode(rh_status status, rh_status from, rh_status instead) {
    return status == from ? instead : status;
}

// Starts the runtime, for a call that needs nothing else of it.
rh_status rh_hip_start(void);

rh_status rh_hip_set_device_flags(rh_device *device, unsigned flags);

// `location` must name a device. A bad ordinal gives `bad_device`, since calls differ there.
rh_status rh_hip_location_device(const hipMemLocation *location, rh_status bad_device,
                                 rh_device **out);

typedef rh_status rh_hip_grant_fn(void *target, rh_device *device, rh_access access);
// Calls `apply` for each. A bad entry changes nothing, wherever it stands.
rh_status rh_hip_grant_all(const hipMemAccessDesc *grants, size_t count, rh_status bad_device,
                           rh_hip_grant_fn *apply, void *target);
hipMemAccessFlags rh_hip_access_flags(rh_access access);
