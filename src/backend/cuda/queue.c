// GPU queues, as the driver's non-blocking streams.
#include "backend/cuda/cuda.h"

#include <stdlib.h>

static rh_status write_word(CUstream stream, const rh_word *word) {
    if (word->bytes == sizeof(uint32_t))
        return RH_CUDA(cuStreamWriteValue32_v2, stream, word->address, (uint32_t)word->value, 0);
    return RH_CUDA(cuStreamWriteValue64_v2, stream, word->address, word->value, 0);
}

static rh_status await_in_hardware(CUstream stream, const rh_word *word, uint64_t value,
                                   unsigned how) {
    if (word->bytes == sizeof(uint32_t))
        return RH_CUDA(cuStreamWaitValue32_v2, stream, word->address, (uint32_t)value, how);
    return RH_CUDA(cuStreamWaitValue64_v2, stream, word->address, value, how);
}

// The hardware has no masks, and its "at least" wraps around. A polling kernel does those.
static rh_status await_word(const rh_queue *queue, const rh_word *word) {
    const uint64_t all = word->bytes == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    CUstream stream = queue->stream;
    if (word->until == RH_UNTIL_ANY_SET)
        return await_in_hardware(stream, word, word->value & word->mask, CU_STREAM_WAIT_VALUE_AND);
    if (word->until == RH_UNTIL_ANY_CLEAR)
        return await_in_hardware(stream, word, word->value | ~word->mask, CU_STREAM_WAIT_VALUE_NOR);
    if (word->until == RH_UNTIL_EQUAL && word->mask == all)
        return await_in_hardware(stream, word, word->value, CU_STREAM_WAIT_VALUE_EQ);
    return RH_CUDA(cuLaunchKernel, rh_gpus[queue->unit].await_word, 1, 1, 1, 1, 1, 1, 0, stream,
                   (void *[]){(void *)word}, NULL);
}

rh_status rh_cuda_submit(rh_queue *queue, const rh_command *command) {
    RH_TRY(rh_cuda_enter(queue->unit));
    switch (command->type) {
    case RH_COMMAND_COPY:
        return rh_cuda_copy(queue, &command->box);
    case RH_COMMAND_KERNEL_COPY:
        return rh_cuda_kernel_copy(queue, &command->box);
    case RH_COMMAND_KERNEL_CHAINS:
        return rh_cuda_kernel_chains(queue, command->chains);
    case RH_COMMAND_FILL:
        return rh_cuda_fill(queue, &command->box, command->pattern);
    case RH_COMMAND_LAUNCH:
        return rh_cuda_launch(queue, &command->launch);
    case RH_COMMAND_RECORD:
        return RH_CUDA(cuEventRecord, command->marker->event, queue->stream);
    case RH_COMMAND_FOLLOW:
        return RH_CUDA(cuStreamWaitEvent, queue->stream, command->marker->event, 0);
    case RH_COMMAND_CALL:
        return rh_cuda_call(queue, command->call);
    case RH_COMMAND_PREFETCH:
        return rh_cuda_prefetch(queue, &command->pages);
    case RH_COMMAND_WRITE_WORD:
        return write_word(queue->stream, &command->word);
    case RH_COMMAND_AWAIT_WORD:
        break;
    }
    return await_word(queue, &command->word);
}

// The driver's priorities start at 0, its default, and only go down; it clamps the rest.
rh_status rh_cuda_queue_create(int unit, int priority, rh_queue **out) {
    rh_queue *queue = malloc(sizeof *queue);
    if (queue == NULL)
        return rh_out_of_records();
    *queue = (rh_queue){.unit = unit};
    const rh_status status = RH_CUDA_ON(unit, cuStreamCreateWithPriority, &queue->stream,
                                        CU_STREAM_NON_BLOCKING, priority);
    if (status == RH_OK)
        *out = queue;
    else
        free(queue);
    return status;
}

void rh_cuda_queue_destroy(rh_queue *queue) {
    (void)RH_CUDA_ON(queue->unit, cuStreamDestroy_v2, queue->stream);
    if (queue->gate != NULL)
        rh_cuda_gate_release(queue->gate);
    free(queue);
}
