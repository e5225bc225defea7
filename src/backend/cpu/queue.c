// CPU queues. One that has work borrows a thread, which runs its commands in order.
#include "backend/cpu/cpu.h"

#include "base/bulk.h"
#include "base/clock.h"
#include "base/tasks.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

// Handing a copy of this size to a sleeping thread, and waking its waiter, takes as long as making
// it.
#define INLINE_BYTES (4 * RH_MIB)
#define STALL_SPIN (30 * RH_MICROSECOND)
// Some 150 MiB of entries, and far more than a GPU's queue holds. A program that launches in a loop
// and never waits would otherwise fill the machine.
#define MOST_QUEUED ((size_t)1 << 20)

typedef struct entry {
    struct entry *next;
    rh_command command;
    rh_cpu_point *point;
    alignas(max_align_t) char params[];
} entry;

struct rh_queue {
    rh_task task;
    pthread_mutex_t lock; // Guards the rest.
    entry *first, *last;  // Not yet taken by the thread.
    size_t length;
    pthread_cond_t has_room;
    bool running;
    bool abandoned; // Destroyed while its thread was on the way out, which then frees it.
    // The thread's alone. A leak check cannot see that thread's stack while a kernel is on another.
    entry *current;
};

static atomic_uint running_queues;
static atomic_uint leaving_threads; // They have told their waiters, but still hold their queues.

static void let_threads_leave(void) {
    rh_spin spin = {.nanoseconds = STALL_SPIN};
    while (leaving_threads > 0)
        rh_spin_or_nap(&spin);
}

// The child has none of the threads, and a half-run kernel cannot be started again.
static void check_child(void) {
    if (running_queues > 0)
        rh_fault_note(rh_fail(RH_FORKED, "the process was forked while streams had work; "
                                         "synchronise the devices before fork"));
}

static void set_up(void) {
    pthread_atfork(let_threads_leave, NULL, check_child);
}

static void launch(const rh_launch *kernel, const void *params) {
    const rh_status status =
        rh_cpu_kernel_run(kernel->code->module, kernel->kernel, &kernel->shape, params);
    if (status != RH_OK) // The launch has long returned, so even a lack of memory is a fault.
        rh_fault_note(status >= RH_FORKED ? status : RH_DEVICE_FAULT);
}

static void write_word(const rh_word *word) {
    if (word->bytes == sizeof(uint32_t))
        atomic_store((_Atomic uint32_t *)word->address, (uint32_t)word->value);
    else
        atomic_store((_Atomic uint64_t *)word->address, word->value);
}

static void await_word(const rh_word *word) {
    rh_spin spin = {.nanoseconds = STALL_SPIN};
    while (!rh_word_reached(word) && rh_fault() == RH_OK)
        rh_spin_or_nap(&spin);
    atomic_thread_fence(memory_order_acquire);
}

// Everything but a record. After a fault no more work is done, but waits still end.
static void execute(const rh_command *command, rh_cpu_point *point, const void *params) {
    if (rh_fault() != RH_OK)
        return;
    switch (command->type) {
    case RH_COMMAND_COPY:
        rh_bulk_copy(&command->box);
        break;
    case RH_COMMAND_FILL:
        rh_bulk_fill(&command->box, command->pattern);
        break;
    case RH_COMMAND_LAUNCH:
        launch(&command->launch, params);
        break;
    case RH_COMMAND_FOLLOW:
        if (point != NULL)
            rh_latch_wait(&point->reached, STALL_SPIN);
        break;
    case RH_COMMAND_CALL:
        command->call.run(command->call.argument);
        break;
    case RH_COMMAND_WRITE_WORD:
        write_word(&command->word);
        break;
    case RH_COMMAND_AWAIT_WORD:
        await_word(&command->word);
        break;
    default:
        break;
    }
}

static void discard(entry *work) {
    rh_cpu_point_release(work->point);
    free(work);
}

// Takes all that is queued. With nothing queued, the thread lets go of the queue for good.
static entry *take_all(rh_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    entry *first = queue->first;
    queue->first = queue->last = NULL;
    if (queue->length == MOST_QUEUED)
        pthread_cond_signal(&queue->has_room);
    queue->length = 0;
    queue->running = first != NULL;
    const bool done_with = first == NULL && queue->abandoned;
    pthread_mutex_unlock(&queue->lock);
    if (first == NULL)
        running_queues--;
    if (done_with)
        free(queue);
    return first;
}

static entry *finish(rh_queue *queue, entry *work) {
    entry *next = work->next;
    const bool may_leave = next == NULL;
    if (may_leave)
        leaving_threads++;
    if (work->command.type == RH_COMMAND_RECORD)
        rh_cpu_point_reach(work->point);
    discard(work);
    if (may_leave) {
        next = take_all(queue);
        leaving_threads--;
    }
    return next;
}

static void drain(rh_task *task) {
    rh_queue *queue = RH_CONTAINER(task, rh_queue, task);
    for (entry *work = take_all(queue); work != NULL; work = finish(queue, work)) {
        queue->current = work;
        execute(&work->command, work->point, work->params);
    }
}

rh_status rh_cpu_queue_create(int unit, int priority, rh_queue **out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unit, (void)priority;
    pthread_once(&once, set_up);
    if ((*out = malloc(sizeof **out)) == NULL)
        return rh_out_of_records();
    **out = (rh_queue){.task.run = drain,
                       .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                       .has_room = PTHREAD_COND_INITIALIZER};
    return RH_OK;
}

void rh_cpu_queue_destroy(rh_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->abandoned = queue->running;
    const bool unused = !queue->running;
    pthread_mutex_unlock(&queue->lock);
    if (unused)
        free(queue);
}

static rh_status make_entry(const rh_command *command, entry **out) {
    const rh_launch *kernel = &command->launch;
    const rh_kernel_info *info =
        command->type == RH_COMMAND_LAUNCH ? &kernel->code->image->kernels[kernel->kernel] : NULL;
    entry *work = malloc(sizeof *work + (info != NULL ? info->param_bytes : 0));
    if (work == NULL)
        return rh_out_of_records();
    *work = (entry){.command = *command};
    for (uint32_t i = 0; info != NULL && i < info->param_count; i++)
        memcpy(work->params + info->params[i].offset, kernel->arguments[i], info->params[i].size);
    rh_status status = RH_OK;
    if (command->type == RH_COMMAND_FOLLOW)
        work->point = rh_cpu_marker_point(command->marker);
    if (command->type == RH_COMMAND_RECORD)
        status = rh_cpu_marker_renew(command->marker, &work->point);
    if (status == RH_OK)
        *out = work;
    else
        free(work);
    return status;
}

// Whether the submitter does better to run it, when nothing is ahead of it.
static bool is_brief(const entry *work) {
    switch (work->command.type) {
    case RH_COMMAND_COPY:
    case RH_COMMAND_FILL:
        return rh_box_bytes(&work->command.box) <= INLINE_BYTES;
    case RH_COMMAND_FOLLOW:
        return work->point == NULL || rh_latch_open(&work->point->reached);
    case RH_COMMAND_RECORD:
    case RH_COMMAND_WRITE_WORD:
        return true;
    default:
        return false;
    }
}

static rh_status append_locked(rh_queue *queue, entry *work) {
    while (queue->length == MOST_QUEUED)
        pthread_cond_wait(&queue->has_room, &queue->lock);
    if (!queue->running) {
        RH_TRY(rh_task_post(&queue->task));
        running_queues++;
        queue->running = true;
    }
    *(queue->last != NULL ? &queue->last->next : &queue->first) = work;
    queue->last = work;
    queue->length++;
    return RH_OK;
}

rh_status rh_cpu_submit(rh_queue *queue, const rh_command *command) {
    entry *work = NULL;
    RH_TRY(make_entry(command, &work));
    pthread_mutex_lock(&queue->lock);
    const bool at_once = !queue->running && is_brief(work);
    const rh_status status = at_once ? RH_OK : append_locked(queue, work);
    pthread_mutex_unlock(&queue->lock);
    if (at_once && command->type == RH_COMMAND_RECORD)
        rh_cpu_point_reach(work->point);
    else if (at_once)
        execute(command, work->point, NULL);
    if (at_once || status != RH_OK)
        discard(work);
    return status;
}
