// Time, for tests that wait. No test asserts that something was quick.
#pragma once

#include <time.h>

// How long a test waits for what must come: long enough for a badly loaded machine.
#define TEST_PATIENCE_SECONDS 20

static inline double test_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double test_seconds(void) {
    return test_read_clock(CLOCK_MONOTONIC);
}

static inline void test_sleep_ms(long ms) {
    const struct timespec pause = {ms / 1000, ms % 1000 * 1000000};
    nanosleep(&pause, NULL);
}

// Polls until the condition holds, and fails the test if it never does.
#define RH_AWAIT(condition, ...)                                                       \
    for (const double deadline = test_seconds() + TEST_PATIENCE_SECONDS; !(condition); \
         test_sleep_ms(1))                                                             \
    RH_REQUIRE(test_seconds() < deadline, __VA_ARGS__)
