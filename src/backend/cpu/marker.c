// Markers on CPU queues.
#include "backend/cpu/cpu.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>

// Enough for a small kernel to start and end. Past that, the waiter's CPU is better spent on the
// work.
#define WAIT_SPIN (30 * RH_MICROSECOND)

struct rh_marker {
    pthread_mutex_t lock; // Guards `latest`.
    rh_cpu_point *latest;
    uint64_t spin;
};

rh_status rh_cpu_marker_create(int unit, rh_marker_flags flags, rh_marker **out) {
    (void)unit;
    if ((*out = malloc(sizeof **out)) == NULL)
        return rh_out_of_records();
    **out = (rh_marker){PTHREAD_MUTEX_INITIALIZER, NULL, flags & RH_MARKER_SLEEPS ? 0 : WAIT_SPIN};
    return RH_OK;
}

void rh_cpu_marker_destroy(rh_marker *marker) {
    rh_cpu_point_release(marker->latest);
    free(marker);
}

void rh_cpu_point_reach(rh_cpu_point *point) {
    point->time = rh_now();
    rh_latch_count_down(&point->reached, 1);
}

void rh_cpu_point_release(rh_cpu_point *point) {
    if (point != NULL && atomic_fetch_sub(&point->references, 1) == 1)
        free(point);
}

rh_status rh_cpu_marker_renew(rh_marker *marker, rh_cpu_point **out) {
    rh_cpu_point *point = malloc(sizeof *point);
    if (point == NULL)
        return rh_out_of_records();
    atomic_init(&point->references, 2);
    rh_latch_set(&point->reached, 1);
    pthread_mutex_lock(&marker->lock);
    rh_cpu_point *previous = marker->latest;
    marker->latest = point;
    pthread_mutex_unlock(&marker->lock);
    rh_cpu_point_release(previous);
    *out = point;
    return RH_OK;
}

rh_cpu_point *rh_cpu_marker_point(rh_marker *marker) {
    pthread_mutex_lock(&marker->lock);
    rh_cpu_point *point = marker->latest;
    if (point != NULL)
        point->references++;
    pthread_mutex_unlock(&marker->lock);
    return point;
}

static rh_status read_time(rh_marker *marker, uint64_t *time) {
    pthread_mutex_lock(&marker->lock);
    const rh_cpu_point *point = marker->latest;
    const bool reached = point == NULL || rh_latch_open(&point->reached);
    *time = reached && point != NULL ? point->time : 0;
    pthread_mutex_unlock(&marker->lock);
    return reached ? rh_fault() : RH_NOT_READY;
}

rh_status rh_cpu_marker_query(rh_marker *marker) {
    uint64_t time;
    return read_time(marker, &time);
}

rh_status rh_cpu_marker_wait(rh_marker *marker) {
    const uint64_t spin = marker->spin;
    rh_cpu_point *point = rh_cpu_marker_point(marker);
    if (point != NULL)
        rh_latch_wait(&point->reached, spin);
    rh_cpu_point_release(point);
    return rh_fault();
}

rh_status rh_cpu_marker_elapsed(rh_marker *start, rh_marker *end, float *milliseconds) {
    uint64_t from;
    uint64_t to;
    RH_TRY(read_time(start, &from));
    RH_TRY(read_time(end, &to));
    *milliseconds = (float)((double)(int64_t)(to - from) / (double)RH_MILLISECOND);
    return RH_OK;
}
