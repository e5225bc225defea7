// The CPU route that runs one thread at a time, and asks the runner whenever a thread has to wait.
#include "builtins/route.h"

// Often enough that a spin lock changes hands quickly, and seldom enough that a thread with a few
// atomics never needs a stack of its own.
#define POLLS_A_YIELD 64

_Thread_local rh_block *__rh_current;

void __rh_enter(rh_block *block) {
    __rh_current = block;
}
rh_block *__rh_block(void) {
    return __rh_current;
}
const uint32_t *__rh_thread_index(void) {
    return __rh_current->thread_index;
}
uint32_t __rh_lane(void) {
    return __rh_current->lane;
}

void __rh_set_site(uint32_t site) {
    __rh_current->site = site;
}

void __rh_poll(void) {
    if (++__rh_current->polls >= POLLS_A_YIELD)
        __rh_current->services->yield();
}

void __rh_barrier(void) {
    __rh_current->services->barrier();
}

void __rh_warp_sync(uint64_t mask) {
    __rh_current->services->meet(mask);
}

uint32_t __rh_permute(uint32_t value, uint32_t lane) {
    const rh_meeting *meeting = __rh_current->services->meet(value);
    return meeting->lanes >> lane & 1 ? (uint32_t)meeting->values[lane] : 0;
}

static uint64_t lanes_with(const rh_meeting *meeting, uint64_t value) {
    uint64_t lanes = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    for (uint32_t lane = 0; lane < __rh_warp_size(); lane++)
        lanes |= (uint64_t)(meeting->values[lane] == value) << lane;
    return lanes & meeting->lanes;
}

uint64_t __rh_vote(bool predicate) {
    return lanes_with(__rh_current->services->meet(predicate), true);
}

uint64_t __rh_peers(uint64_t value) {
    return lanes_with(__rh_current->services->meet(value), value);
}
