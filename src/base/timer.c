#include "base/timer.h"

#include "base/clock.h"
#include "base/thread.h"

#include <pthread.h>

static struct {
    pthread_mutex_t lock; // Guards the rest. Never held while a timer runs.
    pthread_cond_t changed;
    pthread_cond_t quiet;
    rh_link armed;
    unsigned running;
    unsigned pauses;
    bool has_thread;
    bool stopped;
} timers = {.lock = PTHREAD_MUTEX_INITIALIZER,
            .changed = PTHREAD_COND_INITIALIZER,
            .quiet = PTHREAD_COND_INITIALIZER,
            .armed = RH_LIST_INIT(timers.armed)};

static void run_locked(rh_timer *timer) {
    atomic_store(&timer->armed, false);
    pthread_mutex_unlock(&timers.lock);
    timer->run(timer);
    pthread_mutex_lock(&timers.lock);
    if (--timers.running == 0)
        pthread_cond_broadcast(&timers.quiet);
}

static void run_as_task(rh_task *task) {
    pthread_mutex_lock(&timers.lock);
    run_locked(RH_CONTAINER(task, rh_timer, task));
    pthread_mutex_unlock(&timers.lock);
}

static void fire_locked(rh_timer *timer) {
    rh_list_remove(&timer->link);
    timers.running++;
    timer->task.run = run_as_task;
    if (!timer->slow || rh_task_post(&timer->task) != RH_OK)
        run_locked(timer);
}

static rh_timer *earliest_locked(void) {
    rh_timer *earliest = NULL;
    RH_LIST_EACH (link, &timers.armed) {
        rh_timer *timer = RH_CONTAINER(link, rh_timer, link);
        if (earliest == NULL || timer->deadline < earliest->deadline)
            earliest = timer;
    }
    return earliest;
}

static void *timer_main(void *unused) {
    pthread_mutex_lock(&timers.lock);
    while (!timers.stopped) {
        rh_timer *timer = timers.pauses > 0 ? NULL : earliest_locked();
        if (timer == NULL) {
            pthread_cond_wait(&timers.changed, &timers.lock);
        } else if (timer->deadline > rh_now()) {
            const struct timespec deadline = rh_timespec(timer->deadline);
            pthread_cond_clockwait(&timers.changed, &timers.lock, CLOCK_MONOTONIC, &deadline);
        } else {
            fire_locked(timer);
        }
    }
    pthread_mutex_unlock(&timers.lock);
    return unused;
}

static void lock_when_quiet(void) {
    pthread_mutex_lock(&timers.lock);
    timers.pauses++;
    while (timers.running > 0)
        pthread_cond_wait(&timers.quiet, &timers.lock);
    timers.pauses--;
}

static void resume(void) {
    pthread_cond_signal(&timers.changed);
    pthread_mutex_unlock(&timers.lock);
}

static void disarm_all_locked(void) {
    RH_LIST_EACH (link, &timers.armed) {
        atomic_store(&RH_CONTAINER(link, rh_timer, link)->armed, false);
        rh_list_remove(link);
    }
}

static void resume_in_child(void) {
    disarm_all_locked();
    timers.has_thread = false;
    timers.pauses = 0;
    pthread_cond_init(&timers.changed, NULL);
    pthread_cond_init(&timers.quiet, NULL);
    pthread_mutex_unlock(&timers.lock);
}

static void set_up(void) {
    pthread_atfork(lock_when_quiet, resume, resume_in_child);
}

bool rh_timer_arm_slowly(rh_timer *timer) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_mutex_lock(&timers.lock);
    if (!timers.has_thread && !timers.stopped)
        timers.has_thread = rh_thread_start("rosehip-timer", timer_main, NULL) == RH_OK;
    const bool can_run = timers.has_thread && !timers.stopped;
    if (can_run && !atomic_exchange(&timer->armed, true)) {
        timer->deadline = rh_now() + timer->delay;
        rh_list_append(&timers.armed, &timer->link);
    }
    resume();
    return can_run;
}

void rh_timers_stop(void) {
    lock_when_quiet();
    timers.stopped = true;
    disarm_all_locked();
    resume();
}
