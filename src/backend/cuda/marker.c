// Markers, as the driver's events.
#include "backend/cuda/cuda.h"

#include <stdlib.h>

rh_status rh_cuda_marker_create(int unit, rh_marker_flags flags, rh_marker **out) {
    rh_marker *marker = malloc(sizeof *marker);
    if (marker == NULL)
        return rh_out_of_records();
    marker->unit = unit;
    const unsigned event_flags = (flags & RH_MARKER_TIMED ? 0U : CU_EVENT_DISABLE_TIMING) |
                                 (flags & RH_MARKER_SLEEPS ? CU_EVENT_BLOCKING_SYNC : 0U);
    const rh_status status = RH_CUDA_ON(unit, cuEventCreate, &marker->event, event_flags);
    if (status == RH_OK)
        *out = marker;
    else
        free(marker);
    return status;
}

void rh_cuda_marker_destroy(rh_marker *marker) {
    (void)RH_CUDA_ON(marker->unit, cuEventDestroy_v2, marker->event);
    free(marker);
}

// Both of these report a fault that the driver does not know: a held copy that it never got.

rh_status rh_cuda_marker_query(rh_marker *marker) {
    RH_TRY(rh_cuda_enter(marker->unit));
    const CUresult result = rh_cuda.cuEventQuery(marker->event);
    if (result == CUDA_ERROR_NOT_READY)
        return RH_NOT_READY;
    RH_TRY(rh_cuda_status("cuEventQuery", result));
    // Only a wait makes the driver write out what kernels printed.
    if (rh_gpus[marker->unit].prints)
        RH_TRY(RH_CUDA(cuEventSynchronize, marker->event));
    return rh_fault();
}

rh_status rh_cuda_marker_wait(rh_marker *marker) {
    RH_TRY(RH_CUDA_ON(marker->unit, cuEventSynchronize, marker->event));
    return rh_fault();
}

rh_status rh_cuda_marker_elapsed(rh_marker *start, rh_marker *end, float *milliseconds) {
    return RH_CUDA_ON(start->unit, cuEventElapsedTime, milliseconds, start->event, end->event);
}
