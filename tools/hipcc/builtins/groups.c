// The CPU route that runs a block as vectors: its loop over the groups of threads.
#include "builtins/groups.h"

// Each round takes every group from one barrier to the next. Once this is inlined, all but the
// first two arguments are constants.
__attribute__((always_inline)) void __rh_run_groups(const rh_block *block, const void *params,
                                                    rh_step_fn *step, uint32_t lanes,
                                                    uint32_t frame_bytes, uint32_t barriers) {
    const uint32_t *size = block->block_size;
    __builtin_assume(size[0] != 0 && size[1] != 0 && size[2] != 0);
    uint32_t states[RH_MAX_BLOCK_THREADS];
    bool started = false;
    for (bool waiting = true; waiting; started = true) {
        waiting = false;
        char *frame = block->frames;
        uint32_t *state = states;
        for (uint32_t x = 0, y = 0, z = 0; z < size[2];) {
            const uint32_t left = size[0] - x;
            const uint64_t mask = left < lanes ? (UINT64_C(1) << left) - 1 : UINT64_MAX;
            const uint32_t next = step(block, params, frame, x, y, z, mask,
                                       barriers != 0 && started ? *state : RH_STEP_START);
            if (barriers != 0) {
                *state++ = next;
                waiting |= next != RH_STEP_DONE;
                frame += frame_bytes;
            }
            if (__builtin_expect(left > lanes, true)) {
                x += lanes;
            } else if (x = 0, ++y == size[1]) {
                y = 0;
                z++;
            }
        }
    }
}
