// What the fast paths may cost in memory, threads and idle CPU time, and that nothing leaks.
#include "support/hip_test.h"
#include "support/model.h"

#include <stdlib.h>
#include <string.h>

#define STAGING_LIMIT (128 * MIB)

static void copy_much(size_t thread) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    const test_buffer device = test_buffer_create(TEST_DEVICE, 24 * MIB);
    uint8_t *host = calloc(1, device.size);
    HIP_OK(hipMemcpyAsync(device.bytes, host, device.size, hipMemcpyDefault, stream));
    for (size_t i = 0; i < 64; i++)
        HIP_OK(hipMemcpyAsync(device.bytes, host, MIB / 2 + thread, hipMemcpyDefault, stream));
    HIP_OK(hipMemcpyAsync(host, device.bytes, device.size, hipMemcpyDefault, stream));
    const size_t pinned = fake_cuda_find()->usage().pinned_bytes;
    RH_EXPECT(pinned <= STAGING_LIMIT, "%zu MiB are pinned", pinned / MIB);
    free(host);
    test_buffer_destroy(device);
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST_ALONE(staging_memory_is_bounded_and_taken_on_first_need) {
    const fake_cuda_controls *fake = test_need_fake();
    test_buffer_destroy(test_buffer_create(TEST_DEVICE, MIB));
    RH_EXPECT(fake->usage().pinned_bytes <= 2 * MIB, "memory was pinned before any copy");
    test_run_threads(copy_much, 8);
}

RH_TEST_ALONE(a_few_small_copies_pin_nothing_and_more_have_it_done_in_the_background) {
    const fake_cuda_controls *fake = test_need_fake();
    const test_buffer device = test_buffer_create(TEST_DEVICE, MIB);
    const size_t before = fake->usage().pinned_bytes;
    for (size_t size = 1; size <= MIB; size *= 32) {
        RH_EXPECT(fake->usage().pinned_bytes == before, "pinned before a copy of %zu", size);
        const test_buffer host = test_buffer_create(TEST_PAGEABLE, 2 * size);
        test_pattern_write(host.bytes, size, 5);
        HIP_OK(hipMemcpyAsync(device.bytes, host.bytes, size, hipMemcpyDefault, NULL));
        memset(host.bytes, 0, size);
        HIP_OK(hipMemcpy(host.bytes + size, device.bytes, size, hipMemcpyDefault));
        RH_EXPECT(test_pattern_mismatch(host.bytes + size, size, 5) == size, "%zu bytes", size);
        test_buffer_destroy(host);
    }
    RH_AWAIT(fake->usage().pinned_bytes > before, "staging memory was never pinned");
    test_buffer_destroy(device);
}

// What this process holds of the memory that others could use.
static size_t memory_held(void) {
    if (test_running_on() != TEST_ON_FAKE_GPU)
        return test_resident_bytes();
    const fake_cuda_usage usage = fake_cuda_find()->usage();
    return usage.device_bytes + usage.pinned_bytes;
}

static double cpu_seconds_while_asleep(void) {
    const double before = test_read_clock(CLOCK_PROCESS_CPUTIME_ID);
    test_sleep_ms(200);
    return test_read_clock(CLOCK_PROCESS_CPUTIME_ID) - before;
}

RH_TEST_HEAVY(an_idle_process_gives_its_caches_back_and_uses_no_cpu) {
    test_round_trip(4 * KIB);
    const size_t before = memory_held();
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        const test_buffer buffer = test_buffer_create(kind, 96 * MIB);
        test_write_pattern(buffer.bytes, buffer.size, 1);
        test_buffer_destroy(buffer);
    }
    RH_AWAIT(memory_held() < before + 24 * MIB, "%zu MiB more are held than at the start",
             (memory_held() - before) / MIB);
    RH_AWAIT(cpu_seconds_while_asleep() < 0.002, "the process never comes to rest");
}

RH_TEST_ALONE(a_warm_allocation_and_free_call_no_driver) {
    const fake_cuda_controls *fake = test_need_fake();
    test_round_trip(MIB);
    size_t calls = 0;
    for (size_t round = 0; round < 1001; round++) {
        calls = round == 1 ? fake->usage().calls : calls;
        test_buffer_destroy(test_buffer_create(TEST_DEVICE, 5 * MIB));
        test_buffer_destroy(test_buffer_create(TEST_PINNED, 100 * KIB));
    }
    calls = fake->usage().calls - calls;
    RH_EXPECT(calls < 100, "%zu calls in 1,000 rounds", calls); // Trimming may make a few.
}

// Gives how many copies and kernels the driver was asked for.
static size_t transfers_for_rows(test_buffer target, test_buffer source, size_t width, size_t pitch,
                                 size_t rows, bool as_3d) {
    const hipMemcpy3DParms copy = {.srcPtr = {source.bytes, pitch, width, rows},
                                   .dstPtr = {target.bytes, pitch, width, rows},
                                   .extent = {width, rows, 1},
                                   .kind = hipMemcpyDefault};
    const fake_cuda_usage before = fake_cuda_find()->usage();
    HIP_OK(as_3d ? hipMemcpy3DAsync(&copy, NULL)
                 : hipMemcpy2DAsync(target.bytes, pitch, source.bytes, pitch, width, rows,
                                    copy.kind, NULL));
    HIP_OK(hipStreamSynchronize(NULL));
    const fake_cuda_usage after = fake_cuda_find()->usage();
    return after.copies - before.copies + after.launches - before.launches;
}

// What made such copies slow elsewhere is a transfer for each row.
RH_TEST_ALONE(thin_rows_and_odd_pitches_do_not_cost_a_transfer_a_row) {
    static const struct {
        size_t width, pitch, rows, most;
    } shapes[] = {
        {1, 3, MIB, 32}, {1024, 1024, 512, 4}, {1042, 1042, 512, 4}, {1530, 1530, 512, 4}};
    test_need_fake();
    const test_buffer device = test_buffer_create(TEST_DEVICE, 3 * MIB);
    for (test_kind kind = TEST_PAGEABLE; kind <= TEST_PINNED; kind++) {
        const test_buffer host = test_buffer_create(kind, device.size);
        for (size_t i = 0; i < 4 * RH_COUNT(shapes); i++) {
            const bool up = i & 1, as_3d = i & 2;
            const size_t width = shapes[i / 4].width;
            const size_t count = transfers_for_rows(up ? device : host, up ? host : device, width,
                                                    shapes[i / 4].pitch, shapes[i / 4].rows, as_3d);
            RH_EXPECT(count >= 1 && count <= shapes[i / 4].most,
                      "%zu for rows of %zu %s bytes, in form %zu", count, width,
                      test_kind_names[kind], i % 4);
        }
        test_buffer_destroy(host);
    }
}

RH_TEST_ALONE(repeated_work_leaks_nothing_of_the_drivers) {
    const fake_cuda_controls *fake = test_need_fake();
    const test_model_plan plan = {test_seed(), 200, 64 * KIB, test_device_count()};
    test_model_run(plan);
    const fake_cuda_usage before = fake->usage();
    const size_t descriptors = test_descriptor_count();
    for (int round = 0; round < 40; round++)
        test_model_run(plan);
    // Each round makes dozens of each, so a leak outgrows what the runtime keeps for reuse.
    const fake_cuda_usage after = fake->usage();
    RH_EXPECT(after.streams < before.streams + 20, "%zu streams", after.streams);
    RH_EXPECT(after.events < before.events + 100, "%zu events", after.events);
    RH_EXPECT(after.device_bytes < before.device_bytes + 16 * MIB, "%zu", after.device_bytes);
    RH_EXPECT(after.modules == before.modules, "%zu modules", after.modules);
    RH_EXPECT(test_descriptor_count() == descriptors, "descriptors leak");
}

RH_TEST_ALONE(threads_start_on_first_need) {
    const size_t before = test_thread_count();
    if (test_running_on() == TEST_ON_REAL_GPU)
        test_skip("the driver has threads of its own");
    test_free_memory();
    RH_EXPECT(test_thread_count() == before, "%zu threads", test_thread_count());
}

RH_TEST_ALONE(a_few_short_copies_call_on_no_other_thread) {
    uint8_t *bytes = test_map(MIB);
    HIP_OK(hipStreamSynchronize(NULL));
    const size_t before = test_thread_count();
    test_pattern_write(bytes, MIB / 2, 1);
    for (size_t at = 0; at < MIB / 2; at += MIB / 8)
        HIP_OK(hipMemcpy(bytes + MIB / 2 + at, bytes + at, MIB / 8, hipMemcpyHostToHost));
    RH_EXPECT(test_thread_count() == before, "%zu threads", test_thread_count());
    EXPECT_PATTERN(bytes + MIB / 2, MIB / 2, 1);
}

RH_TEST_ALONE(registration_pins_at_once_when_svm_is_off) {
    setenv("HSA_USE_SVM", "0", true);
    const fake_cuda_controls *fake = test_need_fake();
    const test_buffer host = test_buffer_create(TEST_REGISTERED, MIB);
    RH_EXPECT(fake->is_pinned(host.bytes), "it was not pinned");
    test_buffer_destroy(host);
}
