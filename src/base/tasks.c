#include "base/tasks.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/wait.h"

#include <errno.h>
#include <pthread.h>

// A stream that has just drained is often fed again within this time.
#define IDLE_SPIN (50 * RH_MICROSECOND)
#define IDLE_LIFETIME (3 * RH_SECOND)

// While tasks wait, one thread is always on its way to them. When it takes one and leaves others,
// it sends the next thread. So a burst of short tasks starts few threads.
static struct {
    pthread_mutex_t lock; // Guards the rest.
    pthread_cond_t wake_up;
    rh_link waiting;
    atomic_bool any_waiting; // Read without the lock by spinning threads.
    unsigned seekers;        // Threads that will look at `waiting` before they sleep.
    unsigned sleepers;
    unsigned wake_ups; // Sleepers that were made seekers, and have not noticed yet.
} tasks;

static void reset(void) {
    tasks = (__typeof__(tasks)){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                                .wake_up = PTHREAD_COND_INITIALIZER,
                                .waiting = RH_LIST_INIT(tasks.waiting)};
}

static void set_up(void) {
    reset();
    pthread_atfork(NULL, NULL, reset);
}

static void *runner_main(void *unused);

static rh_status ensure_seeker_locked(void) {
    if (tasks.seekers > 0)
        return RH_OK;
    if (tasks.sleepers > 0) {
        tasks.sleepers--;
        tasks.wake_ups++;
        pthread_cond_signal(&tasks.wake_up);
    } else {
        RH_TRY(rh_thread_start("rosehip-task", runner_main, NULL));
    }
    tasks.seekers++;
    return RH_OK;
}

// Returns false when the thread has been idle for long enough to end.
static bool sleep_locked(void) {
    tasks.seekers--;
    tasks.sleepers++;
    const struct timespec deadline = rh_timespec(rh_now() + IDLE_LIFETIME);
    int error = 0;
    while (tasks.wake_ups == 0 && error != ETIMEDOUT)
        error = pthread_cond_clockwait(&tasks.wake_up, &tasks.lock, CLOCK_MONOTONIC, &deadline);
    if (tasks.wake_ups == 0) {
        tasks.sleepers--;
        return false;
    }
    tasks.wake_ups--;
    return true;
}

static rh_task *next_task(void) {
    rh_spin spin = {.nanoseconds = IDLE_SPIN};
    while (!atomic_load_explicit(&tasks.any_waiting, memory_order_relaxed) &&
           rh_spin_again(&spin)) {
    }
    rh_task *task = NULL;
    pthread_mutex_lock(&tasks.lock);
    bool alive = true;
    while (alive && rh_list_empty(&tasks.waiting))
        alive = sleep_locked();
    if (alive) {
        task = RH_CONTAINER(rh_list_take_first(&tasks.waiting), rh_task, link);
        tasks.seekers--;
        tasks.any_waiting = !rh_list_empty(&tasks.waiting);
        if (tasks.any_waiting)
            (void)ensure_seeker_locked(); // Without one, the rest run when a thread comes free.
    }
    pthread_mutex_unlock(&tasks.lock);
    return task;
}

static void *runner_main(void *unused) {
    for (rh_task *task; (task = next_task()) != NULL;) {
        task->run(task);
        pthread_mutex_lock(&tasks.lock);
        tasks.seekers++;
        pthread_mutex_unlock(&tasks.lock);
    }
    return unused;
}

rh_status rh_task_post(rh_task *task) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_mutex_lock(&tasks.lock);
    const rh_status status = ensure_seeker_locked();
    if (status == RH_OK) {
        rh_list_append(&tasks.waiting, &task->link);
        tasks.any_waiting = true;
    }
    pthread_mutex_unlock(&tasks.lock);
    return status;
}
