// The order of work within streams and between them, and the events that show it.
#include "support/hip_test.h"

#include <stdatomic.h>

typedef enum { NULL_STREAM, LEGACY, PER_THREAD, BLOCKING, NON_BLOCKING } stream_kind;

static hipStream_t open_stream(stream_kind kind) {
    if (kind >= BLOCKING)
        return test_stream_create(kind == BLOCKING ? hipStreamDefault : hipStreamNonBlocking);
    return kind == NULL_STREAM ? NULL : kind == LEGACY ? hipStreamLegacy : hipStreamPerThread;
}

static void close_stream(stream_kind kind, hipStream_t stream) {
    HIP_OK(kind >= BLOCKING ? hipStreamDestroy(stream) : hipStreamSynchronize(stream));
}

RH_TEST(the_null_stream_and_blocking_streams_wait_for_each_other) {
    static const struct {
        stream_kind first, second;
        bool waits;
    } rows[] = {
        {NULL_STREAM, BLOCKING, true},      {BLOCKING, NULL_STREAM, true},
        {LEGACY, NULL_STREAM, true},        {BLOCKING, LEGACY, true},
        {PER_THREAD, NULL_STREAM, true},    {NULL_STREAM, PER_THREAD, true},
        {BLOCKING, BLOCKING, false},        {PER_THREAD, BLOCKING, false},
        {NON_BLOCKING, NULL_STREAM, false}, {NULL_STREAM, NON_BLOCKING, false},
    };
    const test_buffer device = test_buffer_create(TEST_DEVICE, 4);
    const test_buffer host = test_buffer_create(TEST_PINNED, 4);
    for (size_t i = 0; i < 2 * RH_COUNT(rows); i++) {
        const size_t r = i / 2;
        test_context("row %zu, with a %s", r, i % 2 == 0 ? "kernel" : "copy");
        hipStream_t first = open_stream(rows[r].first), second = open_stream(rows[r].second);
        test_gate *gate = rows[r].waits ? test_stall_briefly(first) : test_stall(first);
        if (i % 2 == 0)
            HIP_OK(test_launch_store((uint32_t *)device.bytes, 1, second));
        else
            HIP_OK(hipMemcpyAsync(host.bytes, device.bytes, 4, hipMemcpyDeviceToHost, second));
        HIP_OK(hipStreamSynchronize(second));
        if (rows[r].waits)
            RH_EXPECT(test_has_passed(gate), "the second stream did not wait");
        else
            test_release(gate);
        close_stream(rows[r].first, first);
        close_stream(rows[r].second, second);
    }
    test_buffer_destroy(host);
    test_buffer_destroy(device);
}

RH_TEST(querying_and_synchronising_the_null_stream_cover_blocking_streams) {
    hipStream_t stream = test_stream_create(hipStreamDefault);
    test_gate *gate = test_stall(stream);
    HIP_EXPECT(hipStreamQuery(stream), hipErrorNotReady);
    HIP_EXPECT(hipStreamQuery(NULL), hipErrorNotReady);
    test_release(gate);
    gate = test_stall_briefly(stream);
    HIP_OK(hipStreamSynchronize(NULL));
    RH_EXPECT(test_has_passed(gate), "the null stream did not wait");
    HIP_EXPECT(hipStreamQuery(stream), hipSuccess);
    HIP_OK(hipStreamDestroy(stream));
}

static void query_from_another_thread(size_t thread) {
    (void)thread;
    HIP_EXPECT(hipStreamQuery(NULL), hipErrorNotReady);
}

RH_TEST(threads_share_one_null_stream) {
    test_gate *gate = test_stall(NULL);
    test_run_threads(query_from_another_thread, 1);
    test_release(gate);
    HIP_OK(hipDeviceSynchronize());
}

RH_TEST(each_device_has_a_null_stream_of_its_own) {
    test_need_two_devices();
    test_gate *gate = test_stall(NULL);
    HIP_OK(hipSetDevice(1));
    test_round_trip(MIB);
    HIP_OK(hipDeviceSynchronize());
    HIP_OK(hipSetDevice(0));
    test_release(gate);
    HIP_OK(hipDeviceSynchronize());
}

RH_TEST(polling_a_stream_sees_its_work_end) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    const test_gate *gate = test_stall_briefly(stream);
    RH_AWAIT(hipStreamQuery(stream) == hipSuccess, "the stream stayed busy");
    RH_EXPECT(test_has_passed(gate), "the stream was idle too soon");
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST(events_time_the_work_between_them) {
    hipEvent_t start, stop;
    float ms = -1;
    HIP_OK(hipEventCreate(&start));
    HIP_OK(hipEventCreate(&stop));
    HIP_EXPECT(hipEventQuery(stop), hipSuccess);
    const double before = test_seconds();
    HIP_OK(hipEventRecord(start, NULL));
    test_gate *gate = test_fill_device(NULL);
    HIP_OK(hipEventRecord(stop, NULL));
    HIP_EXPECT(hipEventQuery(stop), hipErrorNotReady);
    HIP_EXPECT(hipEventElapsedTime(&ms, start, stop), hipErrorNotReady);
    test_sleep_ms(20);
    test_release(gate);
    HIP_OK(hipEventSynchronize(stop));
    const double most_ms = (test_seconds() - before) * 1000;
    HIP_OK(hipEventElapsedTime(&ms, start, stop));
    RH_EXPECT(ms >= 19 && ms <= most_ms + 1, "%g ms, of at most %g", ms, most_ms);
    HIP_OK(hipEventDestroy(stop));
    HIP_OK(hipEventDestroy(start));
}

RH_TEST(a_wait_is_for_the_record_that_came_before_it) {
    hipStream_t first = test_stream_create(hipStreamNonBlocking);
    HIP_OK(hipSetDevice(test_device_count() - 1));
    hipStream_t second = test_stream_create(hipStreamNonBlocking);
    HIP_OK(hipSetDevice(0));
    hipEvent_t event;
    HIP_OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    const test_gate *earlier = test_stall_briefly(first);
    HIP_OK(hipEventRecord(event, first));
    HIP_OK(hipStreamWaitEvent(second, event, 0));
    test_gate *later = test_stall(first);
    HIP_OK(hipEventRecord(event, first));
    HIP_OK(hipEventDestroy(event));
    HIP_OK(hipStreamSynchronize(second));
    RH_EXPECT(test_has_passed(earlier), "the stream did not wait");
    test_release(later);
    HIP_OK(hipStreamDestroy(second));
    HIP_OK(hipStreamDestroy(first));
}

RH_TEST(per_thread_twins_record_query_and_wait_in_the_threads_own_stream) {
    hipStream_t blocking = test_stream_create(hipStreamDefault);
    hipEvent_t own, foreign;
    HIP_OK(hipEventCreate(&own));
    HIP_OK(hipEventCreate(&foreign));
    test_gate *bystander = test_stall(blocking), *gate = test_stall(hipStreamPerThread);
    HIP_OK(hipEventRecord_spt(foreign, blocking));
    HIP_OK(hipEventRecord_spt(own, NULL));
    HIP_EXPECT(hipEventQuery(own), hipErrorNotReady);
    HIP_EXPECT(hipStreamQuery_spt(NULL), hipErrorNotReady);
    test_release(gate);
    gate = test_stall_briefly(hipStreamPerThread);
    HIP_OK(hipStreamSynchronize_spt(NULL));
    RH_EXPECT(test_has_passed(gate), "the wait ended early");
    HIP_EXPECT(hipEventQuery(own), hipSuccess);
    HIP_EXPECT(hipStreamQuery_spt(NULL), hipSuccess);
    HIP_EXPECT(hipStreamQuery_spt(blocking), hipErrorNotReady);

    HIP_OK(hipStreamWaitEvent_spt(NULL, foreign, 0));
    HIP_OK(hipEventRecordWithFlags(own, hipStreamPerThread, hipEventRecordDefault));
    hipStream_t unrelated = test_stream_create(hipStreamDefault);
    test_stall_briefly(unrelated); // A wait in the null stream would hold this up.
    HIP_OK(hipStreamSynchronize_spt(unrelated));
    HIP_OK(hipStreamWaitEvent_spt(unrelated, foreign, 0));
    HIP_EXPECT(hipStreamQuery(unrelated), hipErrorNotReady);
    HIP_EXPECT(hipEventQuery(own), hipErrorNotReady);
    test_release(bystander);
    HIP_OK(hipStreamDestroy(unrelated));
    HIP_OK(hipEventSynchronize(own));
    HIP_EXPECT(hipEventRecordWithFlags(own, NULL, 0xF0), hipErrorInvalidValue);
    HIP_OK(hipEventDestroy(foreign));
    HIP_OK(hipEventDestroy(own));
    HIP_OK(hipStreamDestroy(blocking));
}

static void double_word(void *word) {
    *(uint32_t *)word *= 2;
}

RH_TEST(a_host_function_runs_in_its_place_in_the_stream) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    uint32_t *host = (void *)test_buffer_create(TEST_PINNED, 4).bytes, result = 0;
    uint32_t *device = (void *)test_buffer_create(TEST_DEVICE, 4).bytes;
    HIP_OK(test_launch_store(device, 1, stream));
    for (int i = 0; i < 20; i++) {
        HIP_OK(hipMemcpyAsync(host, device, 4, hipMemcpyDeviceToHost, stream));
        HIP_OK(hipLaunchHostFunc(stream, double_word, host));
        HIP_OK(hipMemcpyAsync(device, host, 4, hipMemcpyHostToDevice, stream));
    }
    HIP_OK(hipMemcpyAsync(&result, device, 4, hipMemcpyDeviceToHost, stream));
    RH_EXPECT(result == 1 << 20, "got %u", result);
    HIP_OK(hipFree(device));
    HIP_OK(hipHostFree(host));
    HIP_OK(hipStreamDestroy(stream));
}

static void await_flag(void *flag) {
    RH_AWAIT(atomic_load((atomic_bool *)flag), "another stream's host function never ran");
}

static void raise_flag(void *flag) {
    atomic_store((atomic_bool *)flag, true);
}

RH_TEST(a_stalled_host_function_stalls_no_other_stream) {
    hipStream_t stalled = test_stream_create(hipStreamNonBlocking);
    hipStream_t other = test_stream_create(hipStreamNonBlocking);
    const test_buffer device = test_buffer_create(TEST_DEVICE, 3 * MIB);
    atomic_bool flag = false;
    HIP_OK(hipLaunchHostFunc(stalled, await_flag, &flag));
    test_write_pattern(device.bytes, device.size, 2);
    EXPECT_PATTERN(device.bytes, device.size, 2);
    HIP_EXPECT(hipStreamQuery(stalled), hipErrorNotReady);
    HIP_OK(hipLaunchHostFunc(other, raise_flag, &flag));
    HIP_OK(hipStreamDestroy(other));
    HIP_OK(hipStreamDestroy(stalled));
    test_buffer_destroy(device);
}

RH_TEST(a_bad_stream_or_event_is_refused) {
    hipStream_t gone = test_stream_create(hipStreamDefault), stream;
    hipEvent_t event;
    uint64_t made_up[16] = {0};
    HIP_OK(hipStreamDestroy(gone));
    HIP_EXPECT(hipStreamDestroy(gone), hipErrorContextIsDestroyed);
    HIP_EXPECT(hipStreamSynchronize(gone), hipErrorContextIsDestroyed);
    HIP_EXPECT(hipStreamQuery((hipStream_t)made_up), hipErrorContextIsDestroyed);
    HIP_EXPECT(hipStreamQuery((hipStream_t)-1), hipErrorContextIsDestroyed);
    HIP_EXPECT(hipMemcpyAsync(made_up, made_up + 1, 8, hipMemcpyDefault, gone),
               hipErrorContextIsDestroyed);
    HIP_EXPECT(hipStreamDestroy(NULL), hipErrorInvalidHandle);
    HIP_EXPECT(hipStreamCreate(NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipStreamCreateWithFlags(&stream, 0xFF), hipErrorInvalidValue);

    HIP_EXPECT(hipEventCreate(NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipEventCreateWithFlags(&event, 0xFFFF), hipErrorInvalidValue);
    HIP_OK(hipEventCreate(&event));
    HIP_OK(hipEventDestroy(event));
    HIP_EXPECT(hipEventRecord(event, NULL), hipErrorInvalidHandle);
    HIP_EXPECT(hipEventDestroy(event), hipErrorContextIsDestroyed);
    HIP_EXPECT(hipEventSynchronize((hipEvent_t)made_up), hipErrorInvalidHandle);
    HIP_EXPECT(hipEventQuery(NULL), hipErrorInvalidHandle);
}

static struct {
    hipStream_t stream;
    hipEvent_t event;
    test_gate *gate;
    atomic_int destroyed;
} doomed;

// A thread that comes late finds the handle stale.
static void wait_or_destroy(size_t thread) {
    hipError_t status = hipSuccess;
    if (thread == 0) {
        test_sleep_ms(50);
        HIP_OK(hipEventDestroy(doomed.event));
        test_release(doomed.gate);
    } else if (thread % 3 == 0) {
        status = hipStreamDestroy(doomed.stream);
        doomed.destroyed += status == hipSuccess;
    } else {
        status = thread % 3 == 1 ? hipStreamSynchronize(doomed.stream)
                                 : hipEventSynchronize(doomed.event);
    }
    RH_EXPECT(status == hipSuccess ||
                  status == (thread % 3 == 2 ? hipErrorInvalidHandle : hipErrorContextIsDestroyed),
              "thread %zu got %s", thread, hipGetErrorName(status));
}

RH_TEST(a_stream_or_event_may_be_destroyed_while_other_threads_wait_for_it) {
    static const unsigned flags[] = {hipEventDefault, hipEventInterprocess | hipEventDisableTiming};
    for (size_t i = 0; i < RH_COUNT(flags); i++) {
        doomed.stream = test_stream_create(hipStreamNonBlocking);
        doomed.gate = test_stall(doomed.stream);
        doomed.destroyed = 0;
        HIP_OK(hipEventCreateWithFlags(&doomed.event, flags[i]));
        HIP_OK(hipEventRecord(doomed.event, doomed.stream));
        test_run_threads(wait_or_destroy, 7);
        RH_EXPECT(doomed.destroyed == 1, "%d threads destroyed the stream", doomed.destroyed);
    }
}

// Loading a kernel's code may wait for all the device's work.
RH_TEST_ALONE(the_first_launch_does_not_wait_for_a_stalled_stream) {
    hipStream_t stalled = test_stream_create(hipStreamNonBlocking);
    uint32_t *word = (void *)test_buffer_create(TEST_DEVICE, 4).bytes;
    atomic_bool flag = false;
    HIP_OK(hipLaunchHostFunc(stalled, await_flag, &flag));
    HIP_OK(test_launch_store(word, 42, NULL));
    EXPECT_BYTES(word, &(uint32_t){42}, 4);
    raise_flag(&flag);
    HIP_OK(hipStreamDestroy(stalled));
}

RH_TEST_ALONE(the_first_launch_does_not_wait_for_a_stream_that_follows_another_device) {
    test_need_two_devices();
    hipStream_t stalled = test_stream_create(hipStreamNonBlocking);
    hipEvent_t event;
    atomic_bool flag = false;
    HIP_OK(hipEventCreate(&event));
    HIP_OK(hipLaunchHostFunc(stalled, await_flag, &flag));
    HIP_OK(hipEventRecord(event, stalled));
    HIP_OK(hipSetDevice(1));
    uint32_t *word = (void *)test_buffer_create(TEST_DEVICE, 4).bytes;
    HIP_OK(hipStreamWaitEvent(test_stream_create(hipStreamNonBlocking), event, 0));
    HIP_OK(test_launch_store(word, 42, NULL));
    EXPECT_BYTES(word, &(uint32_t){42}, 4);
    raise_flag(&flag);
    HIP_OK(hipStreamDestroy(stalled));
}
