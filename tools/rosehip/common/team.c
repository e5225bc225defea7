// Starts a team of threads, releases them together and gathers their results.
#include "common/team.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/util.h"
#include "common/command.h"

// Below this, starting a thread takes longer than its share.
#define LEAST_SHARE_BYTES (2 * RH_MIB)

typedef struct {
    member_fn *prepare;
    member_fn *work;
    void *context;
    atomic_uint unprepared;
    atomic_bool abandoned; // A member failed before the start.
} team;

// Written by its own thread, and read after that has been joined.
typedef struct {
    team *team;
    uint32_t index;
    pthread_t thread;
    double start;
    double end;
    rh_status status;
    char failure[RH_MESSAGE_BYTES];
} member;

double seconds_now(void) {
    return (double)rh_now() * 1e-9;
}

uint32_t team_cpu_count(void) {
    return (uint32_t)rh_min(rh_host_cpu_count(), TEAM_CAPACITY);
}

static rh_status prepare_and_wait(member *self) {
    team *all = self->team;
    const rh_status status = all->prepare(all->context, self->index);
    if (status != RH_OK)
        all->abandoned = true;
    all->unprepared--;
    // Threads that slept here would wake tens of microseconds apart.
    while (all->unprepared > 0 && !all->abandoned)
        sched_yield();
    return status;
}

static void *member_main(void *argument) {
    member *self = argument;
    team *all = self->team;
    if (all->prepare != NULL)
        self->status = prepare_and_wait(self);
    if (!all->abandoned) {
        self->start = seconds_now();
        self->status = all->work(all->context, self->index);
        self->end = seconds_now();
    }
    if (self->status != RH_OK)
        snprintf(self->failure, sizeof self->failure, "%s", rh_failure_text());
    return NULL;
}

static rh_status gather(const member *members, uint32_t count, double *seconds) {
    double start = INFINITY;
    double end = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].status != RH_OK)
            return rh_fail(members[i].status, "%s", members[i].failure);
        start = fmin(start, members[i].start);
        end = fmax(end, members[i].end);
    }
    if (seconds != NULL)
        *seconds = end - start;
    return RH_OK;
}

rh_status team_run(uint32_t count, member_fn *prepare, member_fn *work, void *context,
                   double *seconds) {
    team all = {.prepare = prepare, .work = work, .context = context, .unprepared = count};
    member *members = command_allocate(count, sizeof *members);
    int error = 0;
    uint32_t started = 1;
    for (; started < count; started++) {
        member *next = &members[started];
        *next = (member){.team = &all, .index = started};
        if ((error = pthread_create(&next->thread, NULL, member_main, next)) != 0) {
            all.abandoned = true;
            break;
        }
    }
    members[0].team = &all;
    member_main(&members[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    const rh_status status =
        error == 0 ? gather(members, count, seconds)
                   : rh_fail(RH_SYSTEM_ERROR, "cannot start a thread: %s", strerror(error));
    free(members);
    return status;
}

typedef struct {
    share_fn *work;
    void *context;
    size_t size;
    uint32_t count;
} sharing;

static rh_status work_on_share(void *context, uint32_t index) {
    const sharing *job = context;
    return job->work(job->context, job->size * index / job->count,
                     job->size * (index + 1) / job->count);
}

rh_status team_share(size_t size, share_fn *work, void *context) {
    const size_t worthwhile = size / LEAST_SHARE_BYTES + 1;
    sharing job = {work, context, size,
                   worthwhile > 1 ? (uint32_t)rh_min(worthwhile, team_cpu_count()) : 1};
    return team_run(job.count, NULL, work_on_share, &job, NULL);
}
