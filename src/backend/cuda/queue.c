// GPU queues, as the driver's non-blocking streams.
#include "backend/cuda/cuda.h"

#include "base/pages.h"
#include "base/tasks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

// The driver runs all streams' host functions on one thread. So its function only starts a task,
// and the stream then waits at a gate, a word of pinned memory, until that task has ended.
typedef struct rh_cuda_gate {
    _Atomic uint32_t calls_done;
    uint32_t calls_queued;
    struct rh_cuda_gate *next_spare;
} gate;

typedef struct {
    rh_task task;
    rh_call call;
    gate *gate;
} host_call;

// Gates are never unpinned, since that would wait for the whole device.
static pthread_mutex_t spare_gates_lock = PTHREAD_MUTEX_INITIALIZER;
static gate *spare_gates;

static void put_gate(gate *spare) {
    pthread_mutex_lock(&spare_gates_lock);
    spare->next_spare = spare_gates;
    spare_gates = spare;
    pthread_mutex_unlock(&spare_gates_lock);
}

static rh_status take_gate(int unit, gate **out) {
    pthread_mutex_lock(&spare_gates_lock);
    if ((*out = spare_gates) != NULL)
        spare_gates = spare_gates->next_spare;
    pthread_mutex_unlock(&spare_gates_lock);
    if (*out != NULL)
        return RH_OK;
    void *page;
    RH_TRY(rh_pages_map(RH_PAGE_BYTES, &page));
    const rh_status status = rh_cuda_pin(unit, page, RH_PAGE_BYTES, true);
    if (status != RH_OK) {
        rh_pages_unmap(page, RH_PAGE_BYTES);
        return status;
    }
    *out = page;
    for (size_t i = 1; i < RH_PAGE_BYTES / sizeof(gate); i++)
        put_gate(*out + i);
    return RH_OK;
}

static void run_call(rh_task *task) {
    host_call *own = RH_CONTAINER(task, host_call, task);
    gate *own_gate = own->gate;
    own->call.run(own->call.argument);
    free(own);
    own_gate->calls_done++;
}

static void start_call(void *argument) {
    host_call *own = argument;
    if (rh_task_post(&own->task) != RH_OK)
        run_call(&own->task);
}

static rh_status queue_call(rh_queue *queue, rh_call call) {
    if (queue->gate == NULL)
        RH_TRY(take_gate(queue->unit, &queue->gate));
    host_call *own = malloc(sizeof *own);
    if (own == NULL)
        return rh_out_of_records();
    *own = (host_call){.task.run = run_call, .call = call, .gate = queue->gate};
    rh_status status = RH_CUDA(cuLaunchHostFunc, queue->stream, start_call, own);
    if (status != RH_OK) {
        free(own);
        return status;
    }
    status = RH_CUDA(cuStreamWaitValue32_v2, queue->stream, (void *)&queue->gate->calls_done,
                     ++queue->gate->calls_queued, CU_STREAM_WAIT_VALUE_GEQ);
    // The stream would no longer wait for the call. But it will run, and a failure here would make
    // the caller free its argument: so the next call reports the fault.
    if (status != RH_OK)
        (void)rh_fault_note(RH_DEVICE_FAULT);
    return RH_OK;
}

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
        return queue_call(queue, command->call);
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
        put_gate(queue->gate);
    free(queue);
}
