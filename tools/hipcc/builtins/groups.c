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
    uint32_t mark;
    uint32_t to_run;
    uint32_t waiting;
};

// What follows the frames.
typedef struct {
    rh_schedule schedule; // This and the next only during a pause.
    uint32_t state;
    uint32_t states[];
} progress;
_Static_assert(sizeof(progress) == RH_PROGRESS_WORDS * sizeof(uint32_t), "the runner makes room");

static inline INLINE progress *progress_of(const rh_block *block, uint32_t frame_bytes) {
    return (progress *)(block->frames + (size_t)block->group_count * frame_bytes);
}

// The remainder changes nothing, but lets LLVM count in 64 bits where the kernel does in 32.
static inline INLINE size_t group_count(const rh_block *block) {
    return block->group_count % (2 * RH_MAX_BLOCK_THREADS);
}

// A block has at least one group, so each loop over them tests at its end.
#define STEP(state, common)                                                                      \
    step(block, params, block->frames + i * frame_bytes, block->groups[i].x, block->groups[i].y, \
         block->groups[i].z, block->groups[i].mask, state, common, (uint32_t)i)

INLINE void __rh_run_straight(const rh_block *block, const void *params, rh_step_fn *step,
                              uint32_t may_skip) {
    const size_t frame_bytes = 0; // They all use the first frame.
    rh_common common;
    size_t i = 0;
    do {
        common.rest_idle = may_skip;
        STEP(RH_STEP_START, &common);
    } while (!common.rest_idle && ++i < group_count(block));
}

INLINE void __rh_run_serially(const rh_block *block, const void *params, rh_flat_fn *flat) {
    for (uint32_t z = 0; z < block->block_size[2]; z++)
        for (uint32_t y = 0; y < block->block_size[1]; y++)
            for (uint32_t x = 0; x < block->block_size[0]; x++)
                flat(block, params, x, y, z, 0);
}

INLINE uint32_t __rh_run_sized_if(rh_block *block, const void *params, uint32_t threads,
                                  rh_test_fn *test, rh_sized_fn *sized, rh_vector_fn *general) {
    if (block->block_size[0] == threads && test(block, params))
        return sized(block, params, block->shared);
    return general(block, params, false);
}

INLINE void __rh_copy_block(rh_block *copy, const rh_block *block, char *shared) {
    *copy = *block;
    copy->shared = shared;
    copy->dynamic_shared = shared + (block->dynamic_shared - block->shared);
}

INLINE uint32_t __rh_sweep_together(const rh_block *block, const void *params, rh_common *kept,
                                    uint32_t state, rh_step_fn *step, uint32_t frame_bytes,
                                    rh_copy_fn *copy, uint32_t may_thin_out, uint32_t may_skip) {
    uint32_t *states = progress_of(block, frame_bytes)->states;
    rh_common before;
    copy(&before, kept);
    uint32_t reached = RH_STEP_DONE;
    size_t i = 0;
    do {
        if (may_thin_out && state != RH_STEP_START && states[i] == RH_STEP_DONE)
            continue;
        rh_common common;
        copy(&common, &before);
        common.rest_idle = may_skip;
        const uint32_t next = STEP(state, &common);
        if (may_thin_out)
            states[i] = next;
        if (!may_thin_out || next != RH_STEP_DONE) {
            reached = next;
            copy(kept, &common);
        }
        if (common.rest_idle)
            break;
    } while (++i < group_count(block));
    return reached;
}

INLINE void __rh_sweep_apart(const rh_block *block, const void *params, rh_schedule *schedule,
                             uint32_t state, rh_step_fn *step, uint32_t frame_bytes) {
    uint32_t *states = progress_of(block, frame_bytes)->states;
    const uint32_t mark = schedule->mark;
    size_t i = 0;
    do {
        if (state != RH_STEP_START &&
            __builtin_expect(states[i] != (state << MARK_BITS | mark), false))
            continue;
        const uint32_t next = STEP(state, NULL);
        const uint32_t at_barrier = next % 2;
        if (state != RH_STEP_START && next == state && !at_barrier)
            continue;
        states[i] =
            next == RH_STEP_DONE ? 0 : next << MARK_BITS | (at_barrier ? mark ^ MARKS : mark);
        schedule->to_run -= at_barrier || next == RH_STEP_DONE;
        schedule->waiting += at_barrier;
    } while (++i < group_count(block));
}

INLINE uint32_t __rh_run_apart(const rh_block *block, const void *params, uint32_t resumes,
                               rh_dispatch_fn *dispatch, uint32_t frame_bytes) {
    progress *kept = progress_of(block, frame_bytes);
    rh_schedule schedule = {.mark = 1, .to_run = block->group_count};
    uint32_t state = RH_STEP_START;
    if (resumes) {
        schedule = kept->schedule;
        state = kept->state;
    }
    do {
        dispatch(block, params, &schedule, state);
        if (schedule.to_run == 0) {
            if (schedule.waiting == 0)
                return false;
            schedule.mark ^= MARKS;
            schedule.to_run = schedule.waiting;
            schedule.waiting = 0;
        }
        const uint32_t *first = kept->states;
        while (__builtin_expect((*first & schedule.mark) == 0, false))
            first++;
        state = *first >> MARK_BITS;
    } while (state % 2 != 0);
    kept->schedule = schedule;
    kept->state = state;
    return true;
}

INLINE uint64_t __rh_sums_low(const rh_block *block) {
    return block->sums->low;
}
INLINE uint64_t __rh_sums_span(const rh_block *block) {
    return block->sums->span;
}
INLINE void __rh_settle_if(const rh_block *block, uint64_t lanes) {
    if (__builtin_expect(lanes != 0, false))
        block->sums->settle_all(block->sums);
}

#define DEFINE_SUM(Type, field, TYPE)                                                      \
    INLINE void __rh_add_later_##field(const rh_block *block, void *address, Type value) { \
        const uint32_t slot = (uintptr_t)address / sizeof(Type) % RH_PENDING_SUMS;         \
        rh_pending_sum *sum = &block->sums->slots[slot];                                   \
        if (__builtin_expect((sum->address == address) & (sum->type == (TYPE)), true)) {   \
            sum->field += value;                                                           \
            return;                                                                        \
        }                                                                                  \
        block->sums->assign(block->sums, sum, address);                                    \
        sum->type = (TYPE);                                                                \
        sum->field = value;                                                                \
    }
DEFINE_SUM(uint32_t, u32, RH_SUM_U32)
DEFINE_SUM(uint64_t, u64, RH_SUM_U64)
DEFINE_SUM(float, f32, RH_SUM_F32)
DEFINE_SUM(double, f64, RH_SUM_F64)
