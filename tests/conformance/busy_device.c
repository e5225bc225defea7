// No route waits for a kernel that fills the device, since that kernel may be polling for it.
#include "support/hip_test.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    size_t width, height; // Rows lie 3 bytes apart, and copies follow each other.
    size_t count;
} workload;

static void queue_copies(const workload *work, test_buffer target, test_buffer source,
                         hipStream_t stream) {
    const size_t pitch = work->width + 3;
    for (size_t i = 0; i < work->count; i++) {
        uint8_t *to = target.bytes + i * work->width + 1;
        const uint8_t *from = source.bytes + i * work->width;
        if (work->height == 1)
            HIP_OK(hipMemcpyAsync(to, from, work->width, hipMemcpyDefault, stream));
        else
            HIP_OK(hipMemcpy2DAsync(to, work->width, from, pitch, work->width, work->height,
                                    hipMemcpyDefault, stream));
    }
}

static void check_route(const workload *work, test_kind from, test_kind to) {
    test_context("%zu of %zu x %zu, %s to %s", work->count, work->width, work->height,
                 test_kind_names[from], test_kind_names[to]);
    const size_t room = (work->width + 3) * work->height * work->count + 1;
    const test_buffer source = test_buffer_create(from, room),
                      target = test_buffer_create(to, room);
    hipStream_t busy = test_stream_create(hipStreamNonBlocking);
    hipStream_t copying = test_stream_create(hipStreamNonBlocking);
    test_write_pattern(source.bytes, room, work->width);

    test_gate *gate = test_fill_device(busy);
    queue_copies(work, target, source, copying);
    HIP_OK(hipStreamSynchronize(copying));
    test_release(gate);

    HIP_OK(hipStreamDestroy(copying));
    HIP_OK(hipStreamDestroy(busy));
    EXPECT_PATTERN(target.bytes + 1, work->width * work->count, work->width);
    test_buffer_destroy(target);
    test_buffer_destroy(source);
}

static void check_every_route(workload work) {
    for (test_kind host = TEST_PAGEABLE; host < TEST_KIND_COUNT; host++) {
        check_route(&work, host, TEST_DEVICE);
        check_route(&work, TEST_DEVICE, host);
        check_route(&work, host, TEST_PINNED);
    }
    if (test_running_on() != TEST_ON_REAL_GPU) // NVIDIA's driver may itself use a kernel for this.
        check_route(&work, TEST_DEVICE, TEST_DEVICE);
}

RH_TEST(a_lone_copy_runs_beside_a_kernel_that_fills_the_device) {
    check_every_route((workload){4, 1, 1});
}

RH_TEST(queued_small_copies_run_beside_a_kernel_that_fills_the_device) {
    check_every_route((workload){1000, 1, 300});
}

RH_TEST(large_copies_run_beside_a_kernel_that_fills_the_device) {
    check_every_route((workload){9 * MIB + 5, 1, 1});
}

RH_TEST(shaped_copies_run_beside_a_kernel_that_fills_the_device) {
    check_every_route((workload){3, 2000, 1});
    check_every_route((workload){1021, 2000, 1});
}

RH_TEST_ALONE(the_first_copies_of_a_process_run_beside_a_kernel_that_fills_the_device) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 9 * MIB);
    const test_buffer host = test_buffer_create(TEST_PAGEABLE, device.size);
    test_gate *gate = test_fill_device(test_stream_create(hipStreamNonBlocking));
    test_write_pattern(device.bytes, device.size, 8);
    queue_copies(&(workload){100, 1, 300}, host, device, NULL);
    EXPECT_PATTERN(device.bytes, device.size, 8);
    test_release(gate);
    test_buffer_destroy(host);
    test_buffer_destroy(device);
}

// The copies may be held back for a batch when the kernel comes, and it may be polling for them.
RH_TEST(copies_queued_before_a_kernel_that_fills_the_device_still_finish) {
    const workload work = {1000, 1, 300};
    const test_buffer source = test_buffer_create(TEST_DEVICE, MIB);
    const test_buffer target = test_buffer_create(TEST_PINNED, MIB);
    hipStream_t busy = test_stream_create(hipStreamNonBlocking);
    hipStream_t copying = test_stream_create(hipStreamNonBlocking);
    test_write_pattern(source.bytes, MIB, 6);
    queue_copies(&work, target, source, copying);
    test_gate *gate = test_fill_device(busy);
    HIP_OK(hipStreamSynchronize(copying));
    test_release(gate);
    EXPECT_PATTERN(target.bytes + 1, work.width * work.count, 6);
    HIP_OK(hipStreamDestroy(copying));
    HIP_OK(hipStreamDestroy(busy));
    test_buffer_destroy(target);
    test_buffer_destroy(source);
}

// Streams share the hardware's queues, so a copy could end up behind another stream's kernel.
RH_TEST(a_stalled_stream_holds_up_none_of_sixteen_others) {
    hipStream_t streams[17];
    for (size_t i = 0; i < RH_COUNT(streams); i++)
        streams[i] = test_stream_create(hipStreamNonBlocking);
    const test_buffer device = test_buffer_create(TEST_DEVICE, 4 * MIB);
    const test_buffer host = test_buffer_create(TEST_PAGEABLE, device.size);
    test_gate *gate = test_stall(streams[0]);
    HIP_OK(hipMemsetAsync(device.bytes, 0, 1, streams[0]));
    for (size_t i = 1; i < RH_COUNT(streams); i++) {
        const size_t size = i % 2 == 0 ? 100 : 3 * MIB;
        HIP_OK(hipMemcpyAsync(device.bytes + MIB, host.bytes, size, hipMemcpyDefault, streams[i]));
        HIP_OK(hipStreamSynchronize(streams[i]));
    }
    test_release(gate);
    for (size_t i = 0; i < RH_COUNT(streams); i++)
        HIP_OK(hipStreamDestroy(streams[i]));
    test_buffer_destroy(host);
    test_buffer_destroy(device);
}

static void *destroy_buffer(void *buffer) {
    test_buffer_destroy(*(test_buffer *)buffer);
    return NULL;
}

RH_TEST(a_thread_that_waits_in_a_free_holds_up_no_other) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    for (test_kind freed = 0; freed < TEST_KIND_COUNT; freed++) {
        test_context("freeing %s memory", test_kind_names[freed]);
        test_buffer buffer = test_buffer_create(freed, 40 * MIB), made[TEST_KIND_COUNT];
        test_gate *gate = test_stall(stream);
        pthread_t thread;
        RH_REQUIRE(pthread_create(&thread, NULL, destroy_buffer, &buffer) == 0, "no thread");
        test_sleep_ms(10);
        for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
            made[kind] = test_buffer_create(kind, 3 * MIB);
            HIP_OK(hipMemcpy(made[kind].bytes, made[0].bytes + MIB, kind * KIB, hipMemcpyDefault));
        }
        test_release(gate);
        pthread_join(thread, NULL);
        for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++)
            test_buffer_destroy(made[kind]);
    }
    HIP_OK(hipStreamDestroy(stream));
}

// More than any stream holds.
#define FLOOD_COMMANDS 1100000

typedef struct {
    hipStream_t stream;
    void *word;
    atomic_size_t queued;
    atomic_bool stopping;
} flood;

static void *fill_stream(void *argument) {
    flood *own = argument;
    for (; !own->stopping && own->queued < FLOOD_COMMANDS; own->queued++)
        HIP_OK(hipMemsetAsync(own->word, 0, 4, own->stream));
    return NULL;
}

RH_TEST_HEAVY(a_full_stream_holds_up_its_own_thread_and_no_other) {
    setenv("FAKE_CUDA_QUEUE_DEPTH", "1024", true);
    if (test_running_on() == TEST_ON_REAL_GPU)
        test_skip("NVIDIA's driver does not say whom a full stream holds up");
    const test_buffer device = test_buffer_create(TEST_DEVICE, MIB);
    const test_buffer pinned = test_buffer_create(TEST_PINNED, MIB);
    hipStream_t other = test_stream_create(hipStreamNonBlocking);
    flood own = {.stream = test_stream_create(hipStreamNonBlocking), .word = device.bytes};
    test_gate *gate = test_stall(own.stream);
    RH_AWAIT(__atomic_load_n(&gate->reached, __ATOMIC_ACQUIRE), "the kernel never started");
    HIP_OK(hipFreeAsync(test_buffer_create(TEST_DEVICE, KIB).bytes, own.stream));
    pthread_t thread;
    RH_REQUIRE(pthread_create(&thread, NULL, fill_stream, &own) == 0, "no thread");
    for (size_t seen = 0; seen == 0 || seen != own.queued; test_sleep_ms(100))
        seen = own.queued;
    RH_EXPECT(own.queued < FLOOD_COMMANDS, "the stream takes work without end");

    void *block;
    HIP_OK(hipMallocAsync(&block, MIB, other));
    (void)test_buffer_create(TEST_REGISTERED, MIB);
    queue_copies(&(workload){64, 1, 300}, pinned, device, other);
    queue_copies(&(workload){3, 2000, 1}, pinned, device, other);
    HIP_OK(test_launch_store(block, 1, other));
    HIP_OK(hipStreamSynchronize(other));
    own.stopping = true;
    test_release(gate);
    pthread_join(thread, NULL);
    HIP_OK(hipDeviceSynchronize());
}

// The driver's frees wait for every kernel, and this one would be waiting for the calls after them.
RH_TEST_HEAVY(caches_are_not_trimmed_while_a_kernel_runs) {
    const fake_cuda_controls *fake = test_need_fake();
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    const test_buffer word = test_buffer_create(TEST_DEVICE, 4);
    test_buffer_destroy(test_buffer_create(TEST_DEVICE, 64 * MIB));
    test_buffer_destroy(test_buffer_create(TEST_PINNED, 64 * MIB));
    test_gate *gate = test_stall(stream);
    for (uint32_t round = 0; round < 40; round++) { // For longer than idle memory is kept.
        HIP_OK(test_launch_store((uint32_t *)word.bytes, round, NULL));
        EXPECT_BYTES(word.bytes, &round, 4);
        test_sleep_ms(100);
    }
    test_release(gate);
    RH_AWAIT(fake->usage().device_bytes + fake->usage().pinned_bytes < 64 * MIB,
             "the caches stayed after the kernel had ended");
}
