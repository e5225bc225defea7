// CPU queues. One that has work borrows a thread, which runs its commands in order.
#include "backend/cpu/cpu.h"

#include "backend/cpu/tape.h"
#include "base/bell.h"
#include "base/bulk.h"
#include "base/clock.h"
#include "base/tasks.h"
#include "kernel/fault.h"
#include "kernel/runner.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Handing a copy of this size to a sleeping thread, and waking its waiter, takes as long as making
// it.
#define INLINE_BYTES (4 * RH_MIB)
#define STALL_SPIN (30 * RH_MICROSECOND)
// Some 100 MiB of entries, and far more than a GPU's queue holds. A program that launches in a loop
// and never waits would otherwise fill the machine.
#define MOST_QUEUED (UINT64_C(1) << 20)

// Each time that the thread looks for work, it takes lines from the submitter's cache, which costs
// the submitter as much as five launches. So from this many commands with no record among them,
#define SERIES_COMMANDS 4
// it looks no more often than this, unless a record comes.
#define GATHER_TIME (5 * RH_MICROSECOND)
// If little gathers, the program may be polling for each result, so this many looks do not wait.
#define HURRIED_LOOKS 32
// A program that has waited for a stream often feeds it again at once. Its thread stays this long,
// which saves the handing over of a new one.
#define LISTEN_TIME (5 * RH_MICROSECOND)

// A queue's state is the count of all its entries so far, above these flags.
enum {
    RUNNING = 1 << 0,    // It has work that is not done.
    HAS_THREAD = 1 << 1, // That is so while it runs, and a little longer.
    IN_SERIES = 1 << 2,
    ABANDONED = 1 << 3, // Destroyed while its thread was on the way out, which then frees it.
    COUNT_SHIFT = 4,
};

#define NO_KERNEL UINT32_MAX

typedef struct {
    rh_record record;
    uint32_t kernel; // Or NO_KERNEL, in a command_entry.
} entry;

typedef struct {
    entry entry;
    rh_cpu_module *module;
    rh_launch_shape shape;
    char params[];
} launch_entry;

_Static_assert(sizeof(launch_entry) + RH_MAX_PARAM_BYTES + sizeof(rh_page_end) <=
                   RH_TAPE_PAGE_BYTES,
               "a page must hold the largest launch");

typedef struct {
    entry entry;
    rh_cpu_point *point;
    rh_command command;
} command_entry;

// The submitter and the thread share no lock. They meet in `state`, and only when they must.
struct rh_queue {
    rh_tape tape;
    // The submitter's.
    alignas(RH_APART) uint64_t count;
    uint64_t most_count; // For as long as the thread takes no more.
    uint64_t series;     // Entries from the last record on.
    bool has_launched;   // Since the last record.
    rh_task task;

    alignas(RH_APART) _Atomic uint64_t state;

    alignas(RH_APART) _Atomic uint64_t taken; // By the thread, which then rings the bell.
    rh_bell has_room;
    _Atomic uint64_t series_end; // The count at the latest record that ended one.
};

static atomic_uint running_queues;
static atomic_uint leaving_threads; // They have told their waiters, but still hold their queues.

// While any queue is at work the child loses its devices anyway, and among many busy queues some
// thread is nearly always leaving. A thread leaves `running_queues` first, so that is read last.
static void let_threads_leave(void) {
    rh_spin spin = {.nanoseconds = STALL_SPIN};
    for (unsigned leaving; (leaving = leaving_threads) > 0 && leaving >= running_queues;)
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

static void launch(rh_runner *runner, const launch_entry *work) {
    if (rh_fault() != RH_OK)
        return;
    const rh_status status =
        rh_runner_run(runner, work->module, work->entry.kernel, &work->shape, work->params);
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

// Everything but a launch or a record. After a fault no more work is done, but waits still end.
static void execute(const rh_command *command, rh_cpu_point *point) {
    if (rh_fault() != RH_OK && !(command->type == RH_COMMAND_CALL && command->call.outlasts_fault))
        return;
    switch (command->type) {
    case RH_COMMAND_COPY:
        rh_bulk_copy(&command->box);
        break;
    case RH_COMMAND_FILL:
        rh_bulk_fill(&command->box, command->pattern);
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

static void finish(const rh_command *command, rh_cpu_point *point) {
    if (command->type == RH_COMMAND_RECORD)
        rh_cpu_point_reach(point);
    rh_cpu_point_release(point);
}

// Before the last entry shows that it is done, the thread counts as leaving.
static void run_entries(rh_queue *queue, rh_runner *runner, uint64_t count) {
    for (; count > 0; count--) {
        const entry *next = (const void *)rh_tape_read(&queue->tape, count);
        const command_entry *work = next->kernel == NO_KERNEL ? (const void *)next : NULL;
        if (work != NULL)
            execute(&work->command, work->point);
        else
            launch(runner, (const void *)next);
        if (count == 1)
            leaving_threads++;
        if (work != NULL)
            finish(&work->command, work->point);
    }
}

// Returns false if the series went on, but too slowly for that to be worth the wait.
static bool gather(const rh_queue *queue, uint64_t done, uint64_t last_look) {
    while (rh_rough_now() - last_look < GATHER_TIME) {
        if (queue->series_end > done)
            return true;
        __builtin_ia32_pause();
    }
    return (queue->state >> COUNT_SHIFT) - done >= SERIES_COMMANDS;
}

// Clears the flag, unless there are more entries than `done`. Returns the state after that.
static uint64_t clear_if_done(rh_queue *queue, uint64_t done, uint64_t flag) {
    uint64_t state = queue->state;
    while (state >> COUNT_SHIFT == done)
        if (atomic_compare_exchange_weak(&queue->state, &state, state & ~flag))
            return state & ~flag;
    return state;
}

// Without HAS_THREAD in the state that this returns, the thread has let go of the queue.
static uint64_t await_more(rh_queue *queue, uint64_t done) {
    const uint64_t state = clear_if_done(queue, done, RUNNING);
    if (state & RUNNING)
        return state;
    for (rh_spin spin = {.nanoseconds = LISTEN_TIME}; rh_spin_again(&spin);)
        if (queue->state != state)
            return clear_if_done(queue, done, HAS_THREAD);
    rh_tape_trim(&queue->tape);
    return clear_if_done(queue, done, HAS_THREAD);
}

static void free_queue(rh_queue *queue) {
    rh_tape_finish(&queue->tape);
    free(queue);
}

static void drain(rh_task *task) {
    rh_queue *queue = RH_CONTAINER(task, rh_queue, task);
    rh_runner runner;
    rh_runner_init(&runner);
    uint64_t state = queue->state;
    unsigned hurry = 0;
    for (uint64_t done = queue->taken; state & HAS_THREAD;) {
        hurry -= hurry > 0;
        const bool gathers = (state & IN_SERIES) && hurry == 0;
        const uint64_t look = gathers ? rh_rough_now() : 0;
        const uint64_t count = state >> COUNT_SHIFT;
        queue->taken = count;
        rh_bell_ring(&queue->has_room);
        run_entries(queue, &runner, count - done);
        done = count;
        if (gathers && !gather(queue, done, look))
            hurry = HURRIED_LOOKS;
        state = await_more(queue, done);
        if (!(state & HAS_THREAD))
            running_queues--;
        leaving_threads--;
    }
    if (state & ABANDONED)
        free_queue(queue);
}

rh_status rh_cpu_queue_create(int unit, int priority, rh_queue **out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unit, (void)priority;
    pthread_once(&once, set_up);
    if ((*out = aligned_alloc(alignof(rh_queue), sizeof **out)) == NULL)
        return rh_out_of_records();
    **out = (rh_queue){.most_count = MOST_QUEUED, .task.run = drain};
    rh_tape_init(&(*out)->tape);
    return RH_OK;
}

void rh_cpu_queue_destroy(rh_queue *queue) {
    if (!(atomic_fetch_or(&queue->state, ABANDONED) & HAS_THREAD))
        free_queue(queue);
}

__attribute__((noinline)) static void await_room(rh_queue *queue) {
    while ((queue->most_count = queue->taken + MOST_QUEUED) == queue->count) {
        const uint32_t ticket = rh_bell_listen(&queue->has_room);
        if (queue->taken + MOST_QUEUED == queue->count)
            rh_bell_sleep(&queue->has_room, ticket, RH_FOREVER);
    }
}

static inline void *reserve(rh_queue *queue, size_t bytes) {
    if (queue->count == queue->most_count)
        await_room(queue);
    return rh_tape_reserve(&queue->tape, bytes);
}

// If there is no thread to be had, the queue's one entry is taken back.
__attribute__((noinline)) static rh_status start_thread(rh_queue *queue, entry *only) {
    running_queues++;
    const rh_status status = rh_task_post(&queue->task);
    if (status != RH_OK) {
        running_queues--;
        rh_tape_retract(&queue->tape, &only->record);
        queue->state = --queue->count << COUNT_SHIFT;
    }
    return status;
}

static inline rh_status publish(rh_queue *queue, entry *added) {
    rh_tape_commit(&queue->tape, &added->record);
    const uint64_t flags =
        RUNNING | HAS_THREAD | (++queue->series >= SERIES_COMMANDS ? IN_SERIES : 0);
    const uint64_t before = atomic_exchange(&queue->state, ++queue->count << COUNT_SHIFT | flags);
    return before & HAS_THREAD ? RH_OK : start_thread(queue, added);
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

static inline void copy_argument(char *to, const void *from, size_t size) {
    if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else
        memcpy(to, from, size);
}

static rh_status submit_launch(rh_queue *queue, const rh_kernel_call *kernel) {
    if (!queue->has_launched) {
        rh_fault_take_first();
        queue->has_launched = true;
    }
    const rh_kernel_info *info = kernel->info;
    const size_t bytes = rh_round_up(sizeof(launch_entry) + info->param_bytes, alignof(void *));
    launch_entry *work = reserve(queue, bytes);
    if (work == NULL)
        return rh_out_of_records();
    work->entry = (entry){{(uint32_t)bytes}, kernel->kernel};
    work->module = kernel->code->module;
    work->shape = *kernel->shape;
    void *const *argument = kernel->arguments;
    const rh_kernel_param *param = info->params;
    for (uint32_t left = info->param_count; left > 0; left--, param++)
        copy_argument(work->params + param->offset, *argument++, param->size);
    return publish(queue, &work->entry);
}

static rh_status run_at_once(rh_queue *queue, const rh_command *command, rh_cpu_point *point) {
    if (command->type == RH_COMMAND_RECORD)
        RH_TRY(rh_cpu_marker_renew(command->marker, &point));
    queue->series = 0;
    execute(command, point);
    finish(command, point);
    return RH_OK;
}

static rh_status append(rh_queue *queue, const rh_command *command, rh_cpu_point *point) {
    command_entry *work = reserve(queue, sizeof *work);
    if (work == NULL)
        return rh_out_of_records();
    if (command->type == RH_COMMAND_RECORD) {
        RH_TRY(rh_cpu_marker_renew(command->marker, &point));
        if (queue->series >= SERIES_COMMANDS)
            atomic_store_explicit(&queue->series_end, queue->count + 1, memory_order_relaxed);
        queue->series = 0;
    }
    *work = (command_entry){{{sizeof *work}, NO_KERNEL}, point, *command};
    const rh_status status = publish(queue, &work->entry);
    if (status == RH_OK || command->type != RH_COMMAND_RECORD)
        return status;
    // It needed a thread, so all before it is done. Others may be waiting for the point already.
    finish(command, point);
    return RH_OK;
}

__attribute__((noinline)) static rh_status submit_other(rh_queue *queue,
                                                        const rh_command *command) {
    queue->has_launched &= command->type != RH_COMMAND_RECORD;
    rh_cpu_point *followed =
        command->type == RH_COMMAND_FOLLOW ? rh_cpu_marker_point(command->marker) : NULL;
    if (!(queue->state & RUNNING) && is_brief(command, followed))
        return run_at_once(queue, command, followed);
    const rh_status status = append(queue, command, followed);
    if (status != RH_OK)
        rh_cpu_point_release(followed);
    return status;
}

rh_status rh_cpu_submit(rh_queue *queue, const rh_command *command) {
    return command->type == RH_COMMAND_LAUNCH ? submit_launch(queue, &command->launch)
                                              : submit_other(queue, command);
}
