// The CPU route that runs a block as vectors: its loops over the groups of threads. Once they are
// inlined, the functions that they are given are constants, and are inlined in turn.
#include "builtins/groups.h"

#include <stddef.h>

#define INLINE __attribute__((always_inline))

// A round takes every group to its next barrier. Where groups may part, a state is kept with one of
// two marks in its low bits: that of the groups still to run in this round, or the other.
#define MARK_BITS 2
#define MARKS 3U

struct rh_schedule {
    // For groups that stay together.
    uint32_t state;
    rh_common common;
    // For the others.
    uint32_t mark;
    uint32_t to_run;
    uint32_t waiting;
};

#define EACH_GROUP(block)                                                              \
    __builtin_assume((block)->group_count != 0);                                       \
    for (const rh_group *group = (block)->groups, *end = group + (block)->group_count; \
         group != end; group++)
#define STEP(frame, state, common) \
    step(block, params, frame, group->x, group->y, group->z, group->mask, state, common)

INLINE void __rh_run_straight(const rh_block *block, const void *params, rh_step_fn *step) {
    EACH_GROUP (block)
        STEP(block->frames, RH_STEP_START, NULL);
}

INLINE void __rh_sweep_together(const rh_block *block, const void *params, rh_schedule *schedule,
                                uint32_t *states, uint32_t state, rh_step_fn *step,
                                uint32_t frame_bytes, rh_copy_fn *copy, uint32_t may_thin_out) {
    rh_common before;
    copy(&before, &schedule->common);
    char *frame = block->frames;
    schedule->state = RH_STEP_DONE;
    EACH_GROUP (block) {
        if (!may_thin_out || state == RH_STEP_START || *states != RH_STEP_DONE) {
            rh_common common;
            copy(&common, &before);
            const uint32_t next = STEP(frame, state, &common);
            if (may_thin_out)
                *states = next;
            if (!may_thin_out || next != RH_STEP_DONE) {
                schedule->state = next;
                copy(&schedule->common, &common);
            }
        }
        states++;
        frame += frame_bytes;
    }
}

INLINE void __rh_run_together(const rh_block *block, const void *params, rh_dispatch_fn *dispatch) {
    uint32_t states[RH_MAX_BLOCK_THREADS];
    rh_schedule schedule;
    for (schedule.state = RH_STEP_START; schedule.state != RH_STEP_DONE;)
        dispatch(block, params, &schedule, states, schedule.state);
}

INLINE void __rh_sweep_apart(const rh_block *block, const void *params, rh_schedule *schedule,
                             uint32_t *states, uint32_t state, rh_step_fn *step,
                             uint32_t frame_bytes) {
    const uint32_t mark = schedule->mark;
    char *frame = block->frames;
    EACH_GROUP (block) {
        if (state == RH_STEP_START ||
            __builtin_expect(*states == (state << MARK_BITS | mark), true)) {
            const uint32_t next = STEP(frame, state, NULL);
            const uint32_t at_barrier = next % 2;
            *states =
                next == RH_STEP_DONE ? 0 : next << MARK_BITS | (at_barrier ? mark ^ MARKS : mark);
            schedule->to_run -= at_barrier || next == RH_STEP_DONE;
            schedule->waiting += at_barrier;
        }
        states++;
        frame += frame_bytes;
    }
}

INLINE void __rh_run_apart(const rh_block *block, const void *params, rh_dispatch_fn *dispatch) {
    uint32_t states[RH_MAX_BLOCK_THREADS];
    rh_schedule schedule;
    schedule.mark = 1;
    schedule.to_run = block->group_count;
    schedule.waiting = 0;
    for (uint32_t state = RH_STEP_START;;) {
        dispatch(block, params, &schedule, states, state);
        if (schedule.to_run == 0) {
            if (schedule.waiting == 0)
                return;
            schedule.mark ^= MARKS;
            schedule.to_run = schedule.waiting;
            schedule.waiting = 0;
        }
        const uint32_t *first = states;
        while (__builtin_expect((*first & schedule.mark) == 0, false))
            first++;
        state = *first >> MARK_BITS;
    }
}

// A slot is free while it has no function, so that even a null address gets its fault.
#define DEFINE_SUM(Type, field)                                                                \
    static void settle_##field(const rh_pending_sum *sum) {                                    \
        __atomic_fetch_add((Type *)sum->address, sum->field, __ATOMIC_RELAXED);                \
    }                                                                                          \
    INLINE void __rh_add_later_##field(const rh_block *block, uint32_t slot, void *address,    \
                                       Type value) {                                           \
        rh_pending_sum *sum = &block->sums[slot];                                              \
        if (sum->settle != NULL && sum->address == address) {                                  \
            sum->field += value;                                                               \
            return;                                                                            \
        }                                                                                      \
        if (sum->settle != NULL)                                                               \
            sum->settle(sum);                                                                  \
        *sum = (rh_pending_sum){.address = address, .settle = settle_##field, .field = value}; \
    }
DEFINE_SUM(uint32_t, u32)
DEFINE_SUM(uint64_t, u64)
DEFINE_SUM(float, f32)
DEFINE_SUM(double, f64)
