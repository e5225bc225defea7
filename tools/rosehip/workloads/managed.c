// The workload that moves managed memory to the device and back.
#include "workloads/timing.h"

static rh_status move_to(void *block, size_t size, hipMemLocation place, hipStream_t stream) {
    TRY_CALL(MemPrefetchAsync_v2, (block, size, place, 0, stream));
    return CALL(StreamSynchronize, (stream));
}

// Its rate would mean nothing on a CPU device, where no byte has to move, so it gives a time.
rh_status prefetch_and_back(const trial *run, sample *out) {
    void *block = NULL;
    hipStream_t stream = NULL;
    RH_TRY(timing_stream(run, 0, &stream));
    RH_TRY(memory_check_room(run->size));
    RH_TRY(memory_acquire(KIND_MANAGED, run->size, &block));
    pattern_fill(block, run->size, run->seed >> 1);
    const double start = seconds_now();
    RH_TRY(
        move_to(block, run->size, (hipMemLocation){hipMemLocationTypeDevice, run->device}, stream));
    RH_TRY(move_to(block, run->size, (hipMemLocation){hipMemLocationTypeHost, 0}, stream));
    out->seconds = seconds_now() - start;
    const size_t wrong = pattern_mismatch(block, run->size, run->seed >> 1);
    RH_TRY(memory_release(KIND_MANAGED, block, run->size));
    return wrong == run->size ? RH_OK
                              : rh_fail(RH_WRONG_BYTES, "wrong bytes: byte %zu changed", wrong);
}
