// CPU queues. One that has work borrows a thread, which runs its commands in order.
#include "backend/cpu/cpu.h"

#include "base/bulk.h"
#include "base/clock.h"
#include "base/tasks.h"
#include "kernel/fault.h"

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

// It holds the largest entry, or some fifty usual ones.
#define PAGE_BYTES (8 * RH_KIB)
// A thread that keeps up with a series of launches would fetch each one, and the lock, from the
// submitter's cache, which costs the submitter more than the launch. So it lets a few gather.
#define SERIES_LAUNCHES 4
#define GATHER_TIME RH_MICROSECOND
#define GATHERED_ENOUGH 16
// A program that has waited for a stream often feeds it again at once. Its thread stays this long,
// which saves the handing over of a new one.
#define LISTEN_TIME (5 * RH_MICROSECOND)
// How far ahead the submitter asks for the lines that the thread has read before.
#define WRITE_AHEAD_BYTES 512

typedef struct {
    size_t bytes; // Up to the next entry.
    rh_cpu_point *point;
    rh_command command;
    alignas(max_align_t) char params[];
} entry;

typedef struct page {
    struct page *next;
    size_t used;
    alignas(max_align_t) char entries[PAGE_BYTES];
} page;

struct rh_queue {
    rh_task task;
    bool has_launched;    // Since the last record. The submitter's alone.
    pthread_mutex_t lock; // Guards the rest.
    page *first, *last;   // Not yet taken by the thread.
    page *spare;
    size_t length;
    bool running;    // It has work that is not done.
    bool has_thread; // That is so while it runs, and a little longer.
    bool abandoned;  // Destroyed while its thread was on the way out, which then frees it.
    pthread_cond_t has_room;
    char apart[RH_CACHE_LINE];
    // The thread's, while the queue is running. A leak check cannot see that thread's stack while a
    // kernel is on another.
    page *current;
    size_t series;         // Launches since anything else.
    atomic_bool is_called; // The submitter sets it, to end the thread's listening.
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
    leaving_threads = 0;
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

static void free_queue(rh_queue *queue) {
    free(queue->spare);
    free(queue);
}

// Takes all that is queued, and gives back a page that is done with, or NULL. With nothing queued,
// a thread that does not stay lets go of the queue for good.
static page *take_all(rh_queue *queue, page *done, bool stays) {
    pthread_mutex_lock(&queue->lock);
    page *first = queue->first;
    queue->first = queue->last = NULL;
    if (queue->spare == NULL) {
        queue->spare = done;
        done = NULL;
    }
    if (queue->length == MOST_QUEUED)
        pthread_cond_signal(&queue->has_room);
    queue->length = 0;
    queue->running = first != NULL;
    const bool lets_go = first == NULL && !stays;
    queue->has_thread = !lets_go;
    const bool done_with = lets_go && queue->abandoned;
    atomic_store_explicit(&queue->is_called, false, memory_order_relaxed);
    pthread_mutex_unlock(&queue->lock);
    free(done);
    if (lets_go)
        running_queues--;
    if (done_with)
        free_queue(queue);
    return first;
}

static void pause_for(const rh_queue *queue, uint64_t nanoseconds) {
    rh_spin spin = {.nanoseconds = nanoseconds};
    while (!atomic_load_explicit(&queue->is_called, memory_order_relaxed) && rh_spin_again(&spin)) {
    }
}

static page *take_more(rh_queue *queue, page *done, size_t done_count) {
    if (queue->series >= SERIES_LAUNCHES && done_count < GATHERED_ENOUGH)
        pause_for(queue, GATHER_TIME);
    page *more = take_all(queue, done, true);
    if (more != NULL)
        return more;
    pause_for(queue, LISTEN_TIME);
    return take_all(queue, NULL, false);
}

static void finish(const rh_command *command, rh_cpu_point *point) {
    if (command->type == RH_COMMAND_RECORD)
        rh_cpu_point_reach(point);
    rh_cpu_point_release(point);
}

// Returns how many entries it had. After the very last, the thread counts as leaving.
static size_t run_page(rh_queue *queue, const page *taken) {
    size_t count = 0;
    for (size_t offset = 0; offset < taken->used; count++) {
        const entry *work = (const void *)(taken->entries + offset);
        offset += work->bytes;
        execute(&work->command, work->point, work->params);
        queue->series = work->command.type == RH_COMMAND_LAUNCH ? queue->series + 1 : 0;
        if (offset == taken->used && taken->next == NULL)
            leaving_threads++;
        finish(&work->command, work->point);
    }
    return count;
}

static void drain(rh_task *task) {
    rh_queue *queue = RH_CONTAINER(task, rh_queue, task);
    size_t count = 0;
    for (page *taken = take_all(queue, NULL, false); taken != NULL;) {
        queue->current = taken;
        count += run_page(queue, taken);
        if (taken->next != NULL) {
            taken = taken->next;
            free(queue->current);
            continue;
        }
        taken = take_more(queue, taken, count);
        count = 0;
        leaving_threads--;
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
    queue->abandoned = queue->has_thread;
    const bool unused = !queue->has_thread;
    pthread_mutex_unlock(&queue->lock);
    if (unused)
        free_queue(queue);
}

// Whether the submitter does better to run it, when nothing is ahead of it.
static bool is_brief(const rh_command *command, const rh_cpu_point *followed) {
    switch (command->type) {
    case RH_COMMAND_COPY:
    case RH_COMMAND_FILL:
        return rh_box_bytes(&command->box) <= INLINE_BYTES;
    case RH_COMMAND_FOLLOW:
        return followed == NULL || rh_latch_open(&followed->reached);
    case RH_COMMAND_RECORD:
    case RH_COMMAND_WRITE_WORD:
        return true;
    default:
        return false;
    }
}

static rh_status run_at_once(const rh_command *command, rh_cpu_point *point) {
    if (command->type == RH_COMMAND_RECORD)
        RH_TRY(rh_cpu_marker_renew(command->marker, &point));
    execute(command, point, NULL);
    finish(command, point);
    return RH_OK;
}

static void add_page_locked(rh_queue *queue) {
    page *added = queue->spare;
    queue->spare = NULL;
    added->next = NULL;
    added->used = 0;
    *(queue->last != NULL ? &queue->last->next : &queue->first) = added;
    queue->last = added;
}

__attribute__((target("prfchw"))) static void write_ahead(const page *last, size_t bytes) {
    const size_t end = rh_min(last->used + WRITE_AHEAD_BYTES + bytes, PAGE_BYTES);
    for (size_t offset = last->used + WRITE_AHEAD_BYTES; offset < end; offset += RH_CACHE_LINE)
        __builtin_prefetch(last->entries + offset, 1);
}

static rh_status append_locked(rh_queue *queue, const rh_command *command, rh_cpu_point *point) {
    const rh_launch *kernel = &command->launch;
    const rh_kernel_info *info =
        command->type == RH_COMMAND_LAUNCH ? &kernel->code->image->kernels[kernel->kernel] : NULL;
    const size_t bytes =
        sizeof(entry) + rh_round_up(info != NULL ? info->param_bytes : 0, alignof(entry));
    const bool needs_page = queue->last == NULL || queue->last->used + bytes > PAGE_BYTES;
    if (needs_page && queue->spare == NULL && (queue->spare = malloc(sizeof(page))) == NULL)
        return rh_out_of_records();
    if (command->type == RH_COMMAND_RECORD)
        RH_TRY(rh_cpu_marker_renew(command->marker, &point));
    if (needs_page)
        add_page_locked(queue);
    write_ahead(queue->last, bytes);
    entry *work = (void *)(queue->last->entries + queue->last->used);
    *work = (entry){bytes, point, *command};
    for (uint32_t i = 0; info != NULL && i < info->param_count; i++)
        memcpy(work->params + info->params[i].offset, kernel->arguments[i], info->params[i].size);
    queue->last->used += bytes;
    queue->length++;
    queue->running = queue->has_thread = true;
    return RH_OK;
}

// Outside the lock, which the thread wants at once. If there is no thread, the one entry goes.
static rh_status start_thread(rh_queue *queue) {
    running_queues++;
    const rh_status status = rh_task_post(&queue->task);
    if (status == RH_OK)
        return RH_OK;
    running_queues--;
    pthread_mutex_lock(&queue->lock);
    free(queue->first);
    queue->first = queue->last = NULL;
    queue->length = 0;
    queue->running = queue->has_thread = false;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

rh_status rh_cpu_submit(rh_queue *queue, const rh_command *command) {
    if (command->type == RH_COMMAND_LAUNCH && !queue->has_launched)
        rh_fault_take_first();
    if (command->type == RH_COMMAND_LAUNCH || command->type == RH_COMMAND_RECORD)
        queue->has_launched = command->type == RH_COMMAND_LAUNCH;
    rh_cpu_point *followed =
        command->type == RH_COMMAND_FOLLOW ? rh_cpu_marker_point(command->marker) : NULL;
    pthread_mutex_lock(&queue->lock);
    while (queue->length == MOST_QUEUED) // First, since the thread may leave meanwhile.
        pthread_cond_wait(&queue->has_room, &queue->lock);
    const bool is_idle = !queue->running;
    const bool has_thread = queue->has_thread;
    if (is_idle && is_brief(command, followed)) {
        queue->series = 0;
        pthread_mutex_unlock(&queue->lock);
        return run_at_once(command, followed);
    }
    rh_status status = append_locked(queue, command, followed);
    pthread_mutex_unlock(&queue->lock);
    if (status == RH_OK && !has_thread)
        status = start_thread(queue);
    else if (is_idle)
        atomic_store_explicit(&queue->is_called, true, memory_order_relaxed);
    if (status != RH_OK)
        rh_cpu_point_release(followed);
    return status;
}
