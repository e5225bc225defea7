// The monotonic clock, in nanoseconds.
#pragma once

#include <stdint.h>
#include <time.h>

#define RH_MICROSECOND UINT64_C(1000)
#define RH_MILLISECOND (1000 * RH_MICROSECOND)
#define RH_SECOND (1000 * RH_MILLISECOND)

static inline uint64_t rh_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * RH_SECOND + (uint64_t)now.tv_nsec;
}

// A third of the cost, and good only for differences, which may be off by half either way: it takes
// the processor's counter to run at 2.7 GHz.
static inline uint64_t rh_rough_now(void) {
    return __builtin_ia32_rdtsc() / 8 * 3;
}

static inline struct timespec rh_timespec(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / RH_SECOND), (long)(nanoseconds % RH_SECOND)};
}
