// Very many objects and operations cost time and memory in proportion. A cost that grew with the
// square of these counts would take hours, so the runner's timeout is the check on time.
#include "support/hip_test.h"

#include <stdlib.h>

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
