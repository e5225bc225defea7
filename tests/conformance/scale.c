// Very many objects and operations cost time and memory in proportion. A cost that grew with the
// square of these counts would take hours, so the runner's timeout is the check on time.
#include "support/hip_test.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

#define MANY 100000
#define MILLION 1000000

static void expect_growth_below(size_t before, size_t count, size_t bytes_each) {
    const size_t now = test_resident_bytes();
    RH_EXPECT(now < before + count * bytes_each, "%zu bytes each", (now - before) / count);
}

static void **start_counting(size_t count, size_t *resident) {
    if (test_running_on() == TEST_ON_REAL_GPU)
        test_skip("it would measure the driver");
    test_round_trip(KIB);
    *resident = test_resident_bytes();
    return calloc(count, sizeof(void *));
}

RH_TEST_HEAVY(a_hundred_thousand_streams_and_events_fit) {
    size_t before;
    void **handles = start_counting(2 * MANY, &before);
    hipStream_t *streams = (hipStream_t *)handles;
    hipEvent_t *events = (hipEvent_t *)handles + MANY;
    const test_buffer words = test_buffer_create(TEST_DEVICE, MANY);
    for (size_t i = 0; i < MANY; i++) {
        streams[i] = test_stream_create(hipStreamDefault);
        HIP_OK(hipEventCreate(&events[i]));
    }
    // Neither the null stream nor a free may look at every stream that exists.
    const size_t step = test_running_on() == TEST_ON_CPU ? 1 : 10; // The fake is slow to hand over.
    for (size_t i = 0; i < MANY; i += step) {
        HIP_OK(hipEventRecord(events[i], streams[i]));
        HIP_OK(hipMemsetAsync(words.bytes + i, 1, 1, NULL));
        if (i % (10 * step) == 0)
            test_buffer_destroy(test_buffer_create(TEST_DEVICE, KIB));
    }
    expect_growth_below(before, MANY, 2 * KIB);
    for (size_t i = 0; i < MANY; i++) {
        HIP_OK(hipEventDestroy(events[i]));
        HIP_OK(hipStreamDestroy(streams[i]));
    }
    free(handles);
    test_buffer_destroy(words);
}

RH_TEST_HEAVY(a_million_allocations_fit_and_can_be_found) {
    size_t before, size;
    void **blocks = start_counting(MILLION, &before), *base;
    for (size_t i = 0; i < MILLION; i++)
        HIP_OK(hipMalloc(&blocks[i], 1 + i % 500));
    expect_growth_below(before, MILLION, KIB);
    // The step shares no factor with the count, so it visits every block, in a scattered order.
    for (size_t n = 0, i = 0; n < MILLION; n++, i = (i + 7919) % MILLION) {
        HIP_OK(hipMemGetAddressRange(&base, &size, (char *)blocks[i] + i % 500));
        RH_REQUIRE(base == blocks[i] && size == 1 + i % 500, "block %zu", i);
        HIP_OK(hipFree(blocks[i]));
    }
    free(blocks);
}

RH_TEST_HEAVY(a_million_operations_queue_behind_a_stalled_stream) {
    size_t before;
    free(start_counting(1, &before));
    const test_buffer source = test_buffer_create(TEST_PINNED, 4 * MILLION);
    const test_buffer target = test_buffer_create(TEST_DEVICE, source.size);
    test_pattern_write(source.bytes, source.size, 1);
    test_gate *gate = test_stall(NULL);
    for (size_t at = 0; at < source.size; at += 4)
        HIP_OK(hipMemcpyAsync(target.bytes + at, source.bytes + at, 4, hipMemcpyDefault, NULL));
    expect_growth_below(before, MILLION, 400);
    test_release(gate);
    EXPECT_PATTERN(target.bytes, target.size, 1);
    test_buffer_destroy(target);
    test_buffer_destroy(source);
}

static test_gate *full_queues_gate;
static atomic_uint fills_queued, *last_fill;

// Keeps a submitter that waits for room away until the stream has done all that it had.
static void drain_meanwhile(int number) {
    static unsigned seen;
    const unsigned before = seen;
    (void)number;
    seen = fills_queued;
    if (seen != before || seen < MILLION || full_queues_gate->open)
        return;
    __atomic_store_n(&full_queues_gate->open, 1, __ATOMIC_RELEASE);
    for (int waited = 0; *last_fill != seen && waited < 5000; waited++)
        test_sleep_ms(1);
    test_sleep_ms(20);
}

RH_TEST_ALONE(a_submitter_may_come_back_to_a_full_queue_that_has_run_dry) {
    if (test_running_on() != TEST_ON_CPU || TEST_SANITIZED)
        test_skip("it fills a CPU device's queue, which takes a sanitizer too long");
    last_fill = (void *)test_buffer_create(TEST_PINNED, sizeof *last_fill).bytes;
    full_queues_gate = test_stall(NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = drain_meanwhile}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 30000}, {0, 30000}}, NULL);
    for (; !full_queues_gate->open; fills_queued++)
        HIP_OK(hipMemsetD32Async(last_fill, (int)fills_queued + 1, 1, NULL));
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    RH_AWAIT(*last_fill == fills_queued, "the last fill never ran");
}
