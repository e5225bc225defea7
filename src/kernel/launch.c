// How the blocks of a launch wait for each other and learn of a failure.
#include "kernel/launch.h"

#include "base/clock.h"
#include "base/wait.h"

#include <stdio.h>

#define GRIDS_SPIN (30 * RH_MICROSECOND)

void rh_launch_fail(rh_launch *launch, rh_status status) {
    rh_status none = RH_OK;
    if (!atomic_compare_exchange_strong(&launch->status, &none, status))
        return;
    snprintf(launch->message, RH_MESSAGE_BYTES, "%s", rh_failure_text());
    rh_grid_barrier *barrier = launch->barrier;
    if (barrier == NULL)
        return;
    pthread_mutex_lock(&barrier->lock);
    pthread_cond_broadcast(&barrier->opened);
    pthread_mutex_unlock(&barrier->lock);
}

static void open_if_complete_locked(const rh_launch *launch) {
    rh_grid_barrier *barrier = launch->barrier;
    if (barrier->arrived + barrier->departed < launch->block_count)
        return;
    barrier->arrived = 0;
    barrier->round++;
    pthread_cond_broadcast(&barrier->opened);
}

bool rh_launch_meet(rh_launch *launch) {
    rh_grid_barrier *barrier = launch->barrier;
    if (barrier != NULL) {
        pthread_mutex_lock(&barrier->lock);
        const uint64_t round = barrier->round;
        barrier->arrived++;
        open_if_complete_locked(launch);
        while (barrier->round == round && launch->status == RH_OK)
            pthread_cond_wait(&barrier->opened, &barrier->lock);
        pthread_mutex_unlock(&barrier->lock);
    }
    return launch->status == RH_OK;
}

static void await_grids(rh_launch *launch, uint64_t barrier) {
    rh_spin spin = {.nanoseconds = GRIDS_SPIN};
    while (!rh_multi_grid_reached(&launch->block.multi_grid, barrier)) {
        const rh_status fault = rh_fault(); // After one, no stream says that its grid has ended.
        if (fault != RH_OK) {
            rh_launch_fail(launch, fault);
            return;
        }
        rh_spin_or_nap(&spin);
    }
    // ThreadSanitizer would not follow a fence.
    for (uint32_t rank = 0; rank < launch->block.multi_grid.grid_count; rank++)
        (void)__atomic_load_n(&launch->block.multi_grid.barriers[rank], __ATOMIC_ACQUIRE);
}

// Any block may have returned, so the first to leave the grid's own barrier speaks for the grid.
bool rh_launch_meet_grids(rh_launch *launch) {
    uint64_t *own = &launch->block.multi_grid.barriers[launch->block.multi_grid.grid_rank];
    const uint64_t barrier = __atomic_load_n(own, __ATOMIC_RELAXED) + 1;
    if (rh_launch_meet(launch) && __atomic_exchange_n(own, barrier, __ATOMIC_RELEASE) != barrier)
        await_grids(launch, barrier);
    return rh_launch_meet(launch);
}

void rh_launch_depart(rh_launch *launch) {
    rh_grid_barrier *barrier = launch->barrier;
    pthread_mutex_lock(&barrier->lock);
    barrier->departed++;
    pthread_cond_signal(&barrier->left);
    open_if_complete_locked(launch);
    pthread_mutex_unlock(&barrier->lock);
}

void rh_launch_await_departures(rh_launch *launch, uint64_t count) {
    rh_grid_barrier *barrier = launch->barrier;
    pthread_mutex_lock(&barrier->lock);
    while (barrier->departed < count)
        pthread_cond_wait(&barrier->left, &barrier->lock);
    pthread_mutex_unlock(&barrier->lock);
}
