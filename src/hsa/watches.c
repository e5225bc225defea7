#include "hsa/watches.h"

#include "base/timer.h"

#include <pthread.h>

static void poll_signals(rh_timer *timer);

static struct {
    pthread_mutex_t lock; // Guards the list, and each signal's watches. Taken before a server's.
    rh_link polled;       // The watched signals that change unseen.
    rh_timer timer;
} watches = {PTHREAD_MUTEX_INITIALIZER,
             RH_LIST_INIT(watches.polled),
             {.run = poll_signals, .delay = RH_SIGNAL_POLL}};

static void lock(void) {
    pthread_mutex_lock(&watches.lock);
}

static void unlock(void) {
    pthread_mutex_unlock(&watches.lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(lock, unlock, unlock);
}

static void settle_locked(rh_signal *signal) {
    const bool watched = !rh_list_empty(&signal->watches);
    atomic_store(&signal->watched, watched);
    if (!watched)
        rh_list_remove(&signal->polled_link);
    else if (rh_signal_changes_unseen(signal) && rh_list_empty(&signal->polled_link))
        rh_list_append(&watches.polled, &signal->polled_link);
}

// The value is read under the lock: one that an announcer brought along might be older than a
// watch, and would release it too early.
static bool is_over(rh_watch *watch) {
    const rh_signal *signal = watch->signals[0];
    const bool destroyed = atomic_load(&signal->destroyed);
    watch->seen = atomic_load(&signal->cell->value);
    const bool met = rh_signal_meets(watch->seen, watch->condition, watch->compare);
    watch->abandoned |= destroyed && !met;
    return met || destroyed;
}

static void advance_locked(rh_watch *watch) {
    for (; watch->count > 0; watch->count--, watch->signals++) {
        rh_signal *signal = watch->signals[0];
        atomic_store(&signal->watched, true); // Before the read, so that no later store is missed.
        const bool over = is_over(watch);
        if (!over)
            rh_list_append(&signal->watches, &watch->link);
        settle_locked(signal);
        if (!over)
            return;
    }
    rh_server_post(watch->server, &watch->link);
}

static void check_locked(rh_signal *signal) {
    // The signal is settled first: once a watch is posted, its server may free the signal.
    rh_link over = RH_LIST_INIT(over);
    RH_LIST_EACH (link, &signal->watches) {
        if (is_over(RH_CONTAINER(link, rh_watch, link))) {
            rh_list_remove(link);
            rh_list_append(&over, link);
        }
    }
    settle_locked(signal);
    RH_LIST_EACH (link, &over) {
        rh_watch *watch = RH_CONTAINER(link, rh_watch, link);
        watch->count--;
        watch->signals++;
        advance_locked(watch);
    }
}

// The timers' lock is taken before ours at fork, so the timer is armed outside.
static void unlock_and_keep_polling(void) {
    const bool any = !rh_list_empty(&watches.polled);
    unlock();
    if (any)
        rh_timer_arm(&watches.timer);
}

static void poll_signals(rh_timer *timer) {
    (void)timer;
    lock();
    rh_link pending;
    rh_list_move(&watches.polled, &pending);
    while (!rh_list_empty(&pending)) {
        rh_link *link = pending.next;
        rh_list_remove(link);
        check_locked(RH_CONTAINER(link, rh_signal, polled_link));
    }
    unlock_and_keep_polling();
}

void rh_watch_start(rh_watch *watch) {
    lock();
    advance_locked(watch);
    unlock_and_keep_polling();
}

void rh_watches_check(rh_signal *signal) {
    lock();
    if (atomic_load(&signal->watched))
        check_locked(signal);
    unlock_and_keep_polling();
}

void rh_watches_abandon(rh_signal *signal) {
    atomic_store(&signal->destroyed, true);
    if (atomic_load(&signal->watched))
        rh_watches_check(signal);
}
