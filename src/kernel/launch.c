// How the blocks of a launch wait for each other and learn of a failure.
#include "kernel/launch.h"

#include <stdio.h>

void rh_launch_fail(rh_launch *launch, rh_status status) {
    pthread_mutex_lock(&launch->lock);
    if (launch->status == RH_OK) {
        snprintf(launch->message, sizeof launch->message, "%s", rh_failure_text());
        launch->status = status;
        pthread_cond_broadcast(&launch->opened);
    }
    pthread_mutex_unlock(&launch->lock);
}

static void open_if_complete_locked(rh_launch *launch) {
    if (launch->arrived + launch->departed < launch->block_count)
        return;
    launch->arrived = 0;
    launch->round++;
    pthread_cond_broadcast(&launch->opened);
}

bool rh_launch_meet(rh_launch *launch) {
    pthread_mutex_lock(&launch->lock);
    const uint64_t round = launch->round;
    launch->arrived++;
    open_if_complete_locked(launch);
    while (launch->round == round && launch->status == RH_OK)
        pthread_cond_wait(&launch->opened, &launch->lock);
    pthread_mutex_unlock(&launch->lock);
    return launch->status == RH_OK;
}

void rh_launch_depart(rh_launch *launch) {
    pthread_mutex_lock(&launch->lock);
    launch->departed++;
    pthread_cond_signal(&launch->left);
    open_if_complete_locked(launch);
    pthread_mutex_unlock(&launch->lock);
}

void rh_launch_await_departures(rh_launch *launch, uint64_t count) {
    pthread_mutex_lock(&launch->lock);
    while (launch->departed < count)
        pthread_cond_wait(&launch->left, &launch->lock);
    pthread_mutex_unlock(&launch->lock);
}
