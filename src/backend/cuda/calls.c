// Host functions in GPU queues.
//
// The driver runs all streams' host functions on one thread, so ours run on tasks, while the stream
// waits at a gate: a word of pinned memory. A task learns in one of two ways that its turn has
// come. The driver's own host function starts it, which is slow but needs no thread meanwhile. Or,
// while a stream's calls come soon, the stream writes a word that the task polls.
#include "backend/cuda/cuda.h"

#include "base/clock.h"
#include "base/pages.h"
#include "base/poison.h"
#include "base/tasks.h"
#include "base/wait.h"
#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>

// The driver's way takes 10 to 100 us, the longer the wait has been. Past this, that hardly shows.
#define SOON (4 * RH_MILLISECOND)
// Then it naps, which adds some 40 us,
#define POLL_SPIN (200 * RH_MICROSECOND)
// and ever longer, since a call that was expected soon may take hours.
#define WAIT_PER_NAP 64
#define LONGEST_NAP (10 * RH_MILLISECOND)

typedef struct rh_cuda_gate {
    _Atomic uint32_t arrived, done; // The numbers of calls.
    uint32_t queued;                // The submitter's.
    atomic_bool calls_come_soon;
    _Atomic uint64_t last_end; // Of a call.
    rh_task poller;
    atomic_bool has_poller; // This and the rest change under the lock.
    rh_link polled_calls;
    struct rh_cuda_gate *next_spare;
} gate;

typedef struct {
    rh_task task; // A polled call uses only its link.
    rh_call call;
    gate *gate;
    uint32_t number;
    uint64_t queued_at;
    CUresult stream_result; // For a call that outlasts a fault.
} host_call;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // The next two change under it.
// Gates are never unpinned, since that would wait for the whole device.
static gate *spare_gates;
static atomic_uint pollers;

static void run_call(rh_task *task) {
    const host_call own = *RH_CONTAINER(task, host_call, task);
    free(RH_CONTAINER(task, host_call, task));
    own.gate->calls_come_soon = rh_now() < rh_max(own.queued_at, own.gate->last_end) + SOON;
    (void)rh_cuda_status("stream", own.stream_result); // This notes a fault.
    own.call.run(own.call.argument);
    own.gate->last_end = rh_now();
    own.gate->done = own.number;
}

static void start_call(void *argument) {
    host_call *own = argument;
    if (rh_task_post(&own->task) != RH_OK)
        run_call(&own->task);
}

static void start_whatever_came(CUstream stream, CUresult result, void *argument) {
    (void)stream;
    ((host_call *)argument)->stream_result = result;
    start_call(argument);
}

// NULL ends the poller.
static host_call *take_polled(gate *own) {
    pthread_mutex_lock(&lock);
    own->has_poller = !rh_list_empty(&own->polled_calls);
    if (!own->has_poller)
        pollers--;
    host_call *next =
        own->has_poller ? RH_CONTAINER(rh_list_take_first(&own->polled_calls), host_call, task.link)
                        : NULL;
    pthread_mutex_unlock(&lock);
    return next;
}

// It outlasts a fault, which may be another GPU's: a thread may be waiting for this stream still.
static void await_turn(const host_call *call) {
    const uint64_t start = rh_now();
    for (rh_spin spin = {.nanoseconds = POLL_SPIN}; call->gate->arrived != call->number;)
        if (!rh_spin_again(&spin))
            rh_nap(rh_min((rh_now() - start) / WAIT_PER_NAP, LONGEST_NAP));
}

// It calls no driver, whose locks may be held by a thread that waits for the stream.
static void poll(rh_task *task) {
    gate *own = RH_CONTAINER(task, gate, poller);
    for (host_call *next; (next = take_polled(own)) != NULL;) {
        await_turn(next);
        run_call(&next->task);
    }
}

// Pollers take at most half the CPUs.
static bool may_poll(const gate *own) {
    return own->has_poller || pollers < rh_workers_width() / 2;
}

// False, with nothing kept, if there is no thread for it.
static bool give_to_poller(host_call *call) {
    gate *own = call->gate;
    pthread_mutex_lock(&lock);
    if (!own->has_poller && may_poll(own) && rh_task_post(&own->poller) == RH_OK) {
        own->has_poller = true;
        pollers++;
    }
    const bool given = own->has_poller;
    if (given)
        rh_list_append(&own->polled_calls, &call->task.link);
    pthread_mutex_unlock(&lock);
    return given;
}

static rh_status announce(CUstream stream, host_call *call) {
    gate *own = call->gate;
    if (call->call.outlasts_fault) // A faulted stream writes no word, and runs no host function.
        return RH_CUDA(cuStreamAddCallback, stream, start_whatever_came, call, 0);
    if (own->calls_come_soon && may_poll(own)) {
        RH_TRY(RH_CUDA(cuStreamWriteValue32_v2, stream, (void *)&own->arrived, call->number, 0));
        if (give_to_poller(call))
            return RH_OK;
    }
    return RH_CUDA(cuLaunchHostFunc, stream, start_call, call);
}

void rh_cuda_gate_release(gate *spare) {
    pthread_mutex_lock(&lock);
    spare->next_spare = spare_gates;
    spare_gates = spare;
    pthread_mutex_unlock(&lock);
}

// A new page may lie in a range that the program unmapped while it was pinned. It is then kept
// until another is found, or the kernel would offer it again.
static rh_status map_pinned_page(int unit, void **out) {
    RH_TRY(rh_pages_map(RH_PAGE_BYTES, out));
    void *page = *out;
    rh_status status = rh_cuda_pin(unit, page, RH_PAGE_BYTES, true);
    if (status == RH_OK)
        return RH_OK;
    if (status == RH_ALREADY_REGISTERED)
        status = map_pinned_page(unit, out);
    rh_pages_unmap(page, RH_PAGE_BYTES);
    return status;
}

static rh_status add_gates(int unit) {
    void *page;
    RH_TRY(map_pinned_page(unit, &page));
    rh_show_to_leak_search(page, RH_PAGE_BYTES);
    for (gate *added = page; added < (gate *)page + RH_PAGE_BYTES / sizeof(gate); added++) {
        *added = (gate){.polled_calls = RH_LIST_INIT(added->polled_calls), .poller.run = poll};
        rh_cuda_gate_release(added);
    }
    return RH_OK;
}

static rh_status take_gate(int unit, gate **out) {
    for (;;) {
        pthread_mutex_lock(&lock);
        if ((*out = spare_gates) != NULL)
            spare_gates = spare_gates->next_spare;
        pthread_mutex_unlock(&lock);
        if (*out != NULL)
            return RH_OK;
        RH_TRY(add_gates(unit));
    }
}

rh_status rh_cuda_call(rh_queue *queue, rh_call call) {
    if (queue->gate == NULL)
        RH_TRY(take_gate(queue->unit, &queue->gate));
    gate *own = queue->gate;
    host_call *made = malloc(sizeof *made);
    if (made == NULL)
        return rh_out_of_records();
    // A call that fails uses its number up too, since the stream may yet write that.
    *made = (host_call){{.run = run_call}, call, own, ++own->queued, rh_now(), CUDA_SUCCESS};
    rh_status status = announce(queue->stream, made);
    if (status != RH_OK) {
        free(made);
        return status;
    }
    status = RH_CUDA(cuStreamWaitValue32_v2, queue->stream, (void *)&own->done, own->queued,
                     CU_STREAM_WAIT_VALUE_GEQ);
    // The stream would no longer wait for the call. But it will run, and a failure here would make
    // the caller free its argument: so the next call reports the fault.
    if (status != RH_OK)
        (void)rh_fault_note(RH_DEVICE_FAULT);
    return RH_OK;
}
