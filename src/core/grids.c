#include "core/grids.h"

#include "copy/staging.h"
#include "core/state.h"

#include <stdlib.h>
#include <string.h>

// One cooperative launch. It lasts until each stream has passed its grid.
typedef struct team {
    atomic_int holders; // Those streams, and the caller.
    uint64_t *barriers;
    struct member {
        rh_deferred passed;
        struct team *team;
        rh_multi_grid place;
    } members[];
} team;

static rh_status check_grids(const rh_grid *grids, int count) {
    for (int i = 0; i < count; i++) {
        rh_device *device = grids[i].stream->device;
        for (int earlier = 0; earlier < i; earlier++)
            if (grids[earlier].stream->device == device)
                return rh_fail(RH_BAD_DEVICE, "launches %d and %d are for one device", earlier, i);
        RH_TRY(rh_kernel_prepare(device, grids[i].key, &grids[i].shape, grids[i].arguments));
    }
    return RH_OK;
}

static rh_status join(const rh_grid *grids, int count) {
    for (int i = 1; i < count; i++)
        RH_TRY(rh_stream_follow(grids[0].stream, grids[i].stream));
    for (int i = 1; i < count; i++)
        RH_TRY(rh_stream_follow(grids[i].stream, grids[0].stream));
    return RH_OK;
}

static void leave(team *left) {
    if (--left->holders > 0)
        return;
    rh_heap_free(left->barriers);
    free(left);
}

static void leave_when_passed(rh_deferred *passed) {
    leave(RH_CONTAINER(passed, struct member, passed)->team);
}

static uint32_t threads_of(const rh_launch_shape *shape) {
    return (uint32_t)(rh_volume(shape->grid) * rh_volume(shape->block));
}

static rh_status create_team(rh_grid *grids, int count, team **out) {
    const size_t bytes = (size_t)count * sizeof(uint64_t);
    char *words = NULL;
    RH_TRY(rh_staging_alloc(rh_device_lanes(grids[0].stream->device), bytes, &words));
    team *made = malloc(sizeof *made + (size_t)count * sizeof made->members[0]);
    if (made == NULL) {
        rh_heap_free(words);
        return rh_out_of_records();
    }
    made->holders = count + 1;
    made->barriers = memset(words, 0, bytes);
    rh_multi_grid place = {.barriers = made->barriers, .grid_count = (uint32_t)count};
    for (int i = 0; i < count; i++)
        place.thread_count += threads_of(&grids[i].shape);
    for (int i = 0; i < count; i++) {
        made->members[i] = (struct member){{.run = leave_when_passed}, made, place};
        grids[i].shape.multi_grid = &made->members[i].place;
        place.grid_rank++;
        place.threads_before += threads_of(&grids[i].shape);
    }
    *out = made;
    return RH_OK;
}

// Those that are running must not wait for a grid that has ended, or that could not start.
static void see_off(team *all, int rank, rh_stream *stream, bool started) {
    uint64_t *word = &all->barriers[rank];
    const rh_command end = {.type = RH_COMMAND_WRITE_WORD,
                            .word = {word, RH_GRID_ENDED, .bytes = sizeof *word}};
    if (started)
        (void)rh_lane_submit(rh_stream_lane(stream), &end); // Only a wrong kernel would miss it.
    else
        __atomic_store_n(word, RH_GRID_ENDED, __ATOMIC_RELEASE);
    rh_lane_defer(rh_stream_lane(stream), &all->members[rank].passed);
}

static rh_status launch_each(rh_grid *grids, int count, rh_launcher *launch, int *started) {
    for (*started = 0; *started < count; ++*started) {
        rh_grid *next = &grids[*started];
        RH_TRY(launch(next->stream, next->key, &next->shape, next->arguments));
    }
    return RH_OK;
}

static rh_status launch_together(rh_grid *grids, int count, rh_launcher *launch) {
    // Two teams that entered their streams in different orders would wait for each other.
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    team *made = NULL;
    int started;
    RH_TRY(create_team(grids, count, &made));
    // A sweep that holds a later device idle could be waiting for an earlier one's grid.
    for (int i = 0; i < count; i++)
        rh_lanes_begin_stall(rh_device_lanes(grids[i].stream->device));
    pthread_mutex_lock(&one_at_a_time);
    const rh_status status = launch_each(grids, count, launch, &started);
    pthread_mutex_unlock(&one_at_a_time);
    for (int i = count - 1; i >= 0; i--) {
        rh_lanes_end_stall(rh_device_lanes(grids[i].stream->device));
        see_off(made, i, grids[i].stream, i < started);
    }
    leave(made);
    return status; // NOLINT(clang-analyzer-unix.Malloc): the streams hold the team.
}

rh_status rh_grids_launch(rh_grid *grids, int count, rh_joins joins, rh_launcher *launch) {
    int started;
    RH_TRY(check_grids(grids, count));
    if (joins & RH_JOIN_BEFORE)
        RH_TRY(join(grids, count));
    RH_TRY(grids[0].shape.cooperative ? launch_together(grids, count, launch)
                                      : launch_each(grids, count, launch, &started));
    return joins & RH_JOIN_AFTER ? join(grids, count) : RH_OK;
}
