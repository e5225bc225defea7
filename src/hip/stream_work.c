// Host functions, and waits and writes on a word of memory, as work in a stream.
#include "hip/convert.h"

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *userData) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(function);
    return RH_HIP(rh_stream_call(found, (rh_call){.run = function, .argument = userData}));
}

typedef struct {
    hipStreamCallback_t function;
    hipStream_t stream;
    void *user_data;
} pending_callback;

static void run_callback(void *argument) {
    const pending_callback pending = *(pending_callback *)argument;
    free(argument);
    pending.function(pending.stream, rh_hip_error_of(rh_fault()), pending.user_data);
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *userData,
                                unsigned flags) {
    rh_stream *found;
    RH_HIP_TRY(rh_stream_find(stream, &found));
    RH_HIP_NEED(callback);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    pending_callback *pending = malloc(sizeof *pending);
    if (pending == NULL)
        return RH_HIP(rh_out_of_records());
    *pending = (pending_callback){callback, stream, userData};
    const rh_status status = rh_stream_call(
        found, (rh_call){.run = run_callback, .argument = pending, .outlasts_fault = true});
    if (status != RH_OK)
        free(pending);
    return RH_HIP(status);
}

static rh_status await_word(hipStream_t stream, rh_word word, unsigned flags) {
    _Static_assert(hipStreamWaitValueNor == RH_UNTIL_ANY_CLEAR, "the conditions run alike");
    rh_stream *found;
    RH_TRY(rh_stream_find(stream, &found));
    RH_TRY(rh_hip_check_choice("flags", flags, hipStreamWaitValueNor));
    word.until = (rh_condition)flags;
    return rh_stream_await_word(found, &word);
}

static rh_status write_word(hipStream_t stream, rh_word word) {
    rh_stream *found;
    RH_TRY(rh_stream_find(stream, &found));
    return rh_stream_write_word(found, &word);
}

static rh_word word32(void *address, uint32_t value, uint32_t mask) {
    return (rh_word){.address = address, .value = value, .mask = mask, .bytes = sizeof value};
}

static rh_word word64(void *address, uint64_t value, uint64_t mask) {
    return (rh_word){.address = address, .value = value, .mask = mask, .bytes = sizeof value};
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned flags,
                                uint32_t mask) {
    return RH_HIP(await_word(stream, word32(ptr, value, mask), flags));
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned flags,
                                uint64_t mask) {
    return RH_HIP(await_word(stream, word64(ptr, value, mask), flags));
}

// HIP ignores the flags of a write.
hipError_t hipStreamWriteValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned flags) {
    (void)flags;
    return RH_HIP(write_word(stream, word32(ptr, value, 0)));
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned flags) {
    (void)flags;
    return RH_HIP(write_word(stream, word64(ptr, value, 0)));
}

static rh_status queue_operation(hipStream_t stream, const hipStreamBatchMemOpParams *operation) {
    const struct hipStreamMemOpValueParams_t *word = &operation->waitValue;
    switch (operation->operation) {
    case hipStreamMemOpWaitValue32:
        return await_word(stream, word32(word->address, word->value, UINT32_MAX), word->flags);
    case hipStreamMemOpWaitValue64:
        return await_word(stream, word64(word->address, word->value64, UINT64_MAX), word->flags);
    case hipStreamMemOpWriteValue32:
        return write_word(stream, word32(word->address, word->value, 0));
    case hipStreamMemOpWriteValue64:
        return write_word(stream, word64(word->address, word->value64, 0));
    default:
        return rh_hip_bad_choice("operation", (int)operation->operation);
    }
}

#define MAX_BATCHED_OPERATIONS 256

hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count,
                               hipStreamBatchMemOpParams *operations, unsigned flags) {
    RH_HIP_NEED(operations);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    if (count == 0 || count > MAX_BATCHED_OPERATIONS)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "count = %u is not from 1 to %d", count,
                              MAX_BATCHED_OPERATIONS));
    for (unsigned i = 0; i < count; i++)
        RH_HIP_TRY(queue_operation(stream, &operations[i]));
    return RH_HIP(RH_OK);
}
