#include "base/probe.h"

#include <stdint.h>
#include <x86intrin.h>

// Some 20 ns: more than a second-level cache takes, and less than a large Xeon's third.
#define NEAR_TICKS 55

static uint64_t ticks(void) {
    _mm_lfence();
    const uint64_t now = __rdtsc();
    _mm_lfence();
    return now;
}

static uint64_t time_access(const char *byte, bool writes) {
    const uint64_t start = ticks();
    if (writes)
        __asm__ volatile("lock orb $0, (%0)" : : "r"(byte) : "cc");
    else
        __asm__ volatile("cmpb $0, (%0)" : : "r"(byte) : "cc");
    return ticks() - start;
}

// The first access only fetches this code. The last finds the line in the first-level cache.
static bool is_near(const char *byte, bool writes) {
    char own = 0;
    (void)time_access(&own, writes);
    const uint64_t first = time_access(byte, writes);
    return first < time_access(byte, writes) + NEAR_TICKS;
}

bool rh_source_is_near(const char *byte) {
    return is_near(byte, false);
}

bool rh_destination_is_near(char *byte) {
    return is_near(byte, true);
}
