// Events that processes share.
#include "conformance/peer.h"
#include "support/hip_test.h"

#include <stdatomic.h>

static hipEvent_t create_shared(void) {
    hipEvent_t event;
    HIP_OK(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
    return event;
}

static void send_event(hipEvent_t event) {
    hipIpcEventHandle_t handle;
    HIP_OK(hipIpcGetEventHandle(&handle, event));
    SEND(handle);
}

static hipEvent_t receive_event(void) {
    hipIpcEventHandle_t handle;
    hipEvent_t event;
    RECEIVE(handle);
    HIP_OK(hipIpcOpenEventHandle(&event, handle));
    return event;
}

static void wait_for_flag(void *flag) {
    while (!atomic_load((atomic_bool *)flag))
        test_sleep_ms(1);
}

// A host call holds the stream, since processes take turns on a GPU and a kernel would use them up.
static hipStream_t record_behind(hipEvent_t event, atomic_bool *go) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    HIP_OK(hipLaunchHostFunc(stream, wait_for_flag, go));
    HIP_OK(hipEventRecord(event, stream));
    return stream;
}

static hipStream_t follower_of(hipEvent_t event) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    HIP_OK(hipStreamWaitEvent(stream, event, 0));
    return stream;
}

static void record_when_told(void) {
    static atomic_bool go;
    hipEvent_t event = receive_event();
    hipStream_t stream = record_behind(event, &go);
    HIP_OK(hipEventDestroy(event));
    test_meet();
    test_meet();
    go = true;
    HIP_OK(hipStreamSynchronize(stream));
}

RH_TEST_ALONE(the_host_and_streams_wait_for_the_record_of_another_process) {
    test_peer_start(record_when_told);
    hipEvent_t event = create_shared();
    HIP_OK(hipEventQuery(event));
    send_event(event);
    test_meet();
    hipStream_t stream = follower_of(event);
    test_sleep_ms(120); // Past two checks on the recorder's life.
    HIP_EXPECT(hipEventQuery(event), hipErrorNotReady);
    HIP_EXPECT(hipStreamQuery(stream), hipErrorNotReady);
    test_meet();
    HIP_OK(hipEventSynchronize(event));
    HIP_OK(hipStreamSynchronize(stream));
    test_peer_finish();
    HIP_OK(hipEventQuery(event));
}

RH_TEST_ALONE(a_killed_recorder_hangs_nobody) {
    test_peer_start(record_when_told);
    hipEvent_t event = create_shared();
    send_event(event);
    test_meet();
    hipStream_t stream = follower_of(event);
    test_peer_kill();
    HIP_EXPECT(hipEventSynchronize(event), hipErrorOperatingSystem);
    RH_EXPECT(test_printed("ended before it reached the event"), "the log does not say why");
    HIP_OK(hipStreamSynchronize(stream));
    for (int i = 0; i < 600; i++) // Round all the slots, the dead one's among them.
        HIP_OK(hipEventRecord(event, stream));
    HIP_OK(hipEventSynchronize(event));
}

RH_TEST(a_later_record_of_a_shared_event_does_not_release_those_who_wait_for_an_earlier_one) {
    atomic_bool go = false;
    hipEvent_t event = create_shared();
    hipStream_t slow = record_behind(event, &go);
    hipStream_t follower = follower_of(event);
    HIP_OK(hipEventRecord(event, NULL));
    HIP_OK(hipEventSynchronize(event));
    test_sleep_ms(10);
    HIP_EXPECT(hipStreamQuery(follower), hipErrorNotReady);
    go = true;
    HIP_OK(hipStreamDestroy(follower));
    HIP_OK(hipStreamDestroy(slow));
    HIP_OK(hipEventDestroy(event));
    (void)hipGetLastError();
}

RH_TEST_ALONE(bad_event_handles_are_refused) {
    hipEvent_t plain;
    hipEvent_t opened;
    hipIpcEventHandle_t handle = {0};
    HIP_OK(hipEventCreateWithFlags(&plain, hipEventDisableTiming));
    const size_t descriptors = test_descriptor_count();
    hipEvent_t shared = create_shared();
    HIP_EXPECT(hipIpcOpenEventHandle(&opened, handle), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcGetEventHandle(&handle, plain), hipErrorInvalidHandle);
    HIP_EXPECT(hipIpcGetEventHandle(&handle, NULL), hipErrorInvalidValue);
    HIP_OK(hipIpcGetEventHandle(&handle, shared));
    HIP_EXPECT(hipIpcOpenEventHandle(&opened, handle), hipErrorInvalidContext);
    HIP_OK(hipEventDestroy(shared));
    HIP_EXPECT(hipIpcOpenEventHandle(&opened, handle), hipErrorInvalidValue);
    RH_EXPECT(test_descriptor_count() == descriptors, "the event left a descriptor behind");
}
