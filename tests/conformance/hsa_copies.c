// HSA's copies and fills.
#include "conformance/hsa_test.h"

#include <string.h>

static hsa_agent_t agent_of(const void *address) {
    const hsa_agent_t owner = test_hsa_describe(address).agentOwner;
    return owner.handle != 0 ? owner : test_hsa()->cpu;
}

static hsa_status_t copy_after(void *dst, const void *src, size_t size, uint32_t count,
                               const hsa_signal_t *dependencies, hsa_signal_t done) {
    return hsa_amd_memory_async_copy(dst, agent_of(dst), src, agent_of(src), size, count,
                                     dependencies, done);
}

RH_TEST(hsa_copies_between_every_two_kinds_of_memory) {
    const hsa_signal_t done = test_signal(0);
    const size_t size = MIB + 5;
    for (size_t pair = 0; pair < TEST_KIND_COUNT * TEST_KIND_COUNT; pair++) {
        const test_buffer src = test_buffer_create((test_kind)(pair / TEST_KIND_COUNT), size);
        const test_buffer dst = test_buffer_create(pair % TEST_KIND_COUNT, size);
        test_context("%s to %s", test_kind_names[src.kind], test_kind_names[dst.kind]);
        test_write_pattern(src.bytes, size, pair);
        HSA_OK(hsa_memory_copy(dst.bytes, src.bytes, size));
        EXPECT_PATTERN(dst.bytes, size, pair);
        test_write_pattern(src.bytes, size, 100 + pair);
        hsa_signal_store_relaxed(done, 1);
        HSA_OK(copy_after(dst.bytes, src.bytes, size, 0, NULL, done));
        RH_EXPECT(test_signal_finish(done) == 0, "the copy failed");
        EXPECT_PATTERN(dst.bytes, size, 100 + pair);
        test_buffer_destroy(src);
        test_buffer_destroy(dst);
    }
    HSA_OK(hsa_signal_destroy(done));
}

RH_TEST_ALONE(a_copy_starts_only_when_every_dependency_reads_zero_and_holds_up_no_other) {
    const test_hsa_system *hsa = test_hsa();
    uint8_t *host = test_hsa_allocate(hsa->host, 4096);
    uint8_t *device = test_hsa_allocate(hsa->last_device, 8192);
    const hsa_signal_t gates[] = {test_signal(1), test_signal(2)};
    const hsa_signal_t done = test_signal(1);
    const hsa_signal_t other = test_signal(1);
    HSA_OK(copy_after(device, host, 4096, 2, gates, done));
    hsa_signal_store_relaxed(gates[0], 0);
    hsa_signal_subtract_relaxed(gates[1], 1);
    HSA_OK(copy_after(device + 4096, host, 4096, 0, NULL, other));
    RH_EXPECT(test_signal_finish(other) == 0 && hsa_signal_load_relaxed(done) == 1,
              "the copy did not wait");
    test_pattern_write(host, 4096, 1);
    hsa_signal_subtract_screlease(gates[1], 1);
    RH_EXPECT(test_signal_finish(done) == 0, "the copy failed");
    EXPECT_PATTERN(device, 4096, 1);
}

RH_TEST_ALONE(a_long_chain_of_copies_that_was_submitted_backwards_runs_in_order) {
    enum { LINKS = 1000, BYTES = 256 };
    const test_hsa_system *hsa = test_hsa();
    uint8_t *sides[] = {test_hsa_allocate(hsa->host, (LINKS + 1) * BYTES),
                        test_hsa_allocate(hsa->device, (LINKS + 1) * BYTES)};
    hsa_signal_t signals[LINKS + 1];
    for (size_t i = 0; i <= LINKS; i++)
        signals[i] = test_signal(1);
    for (size_t i = LINKS; i > 0; i--)
        HSA_OK(copy_after(sides[i % 2] + i * BYTES, sides[(i - 1) % 2] + (i - 1) * BYTES, BYTES, 1,
                          &signals[i - 1], signals[i]));
    test_pattern_write(sides[0], BYTES, 1);
    hsa_signal_store_screlease(signals[0], 0);
    RH_EXPECT(test_signal_finish(signals[LINKS]) == 0, "the last copy failed");
    EXPECT_PATTERN(sides[0] + LINKS * BYTES, BYTES, 1);
}

RH_TEST_ALONE(many_copies_count_one_signal_down_on_any_engine) {
    enum { COPIES = 600, BYTES = 1000 };
    const test_hsa_system *hsa = test_hsa();
    uint8_t *host = test_hsa_allocate(hsa->kernarg, COPIES * BYTES);
    uint8_t *device = test_hsa_allocate(hsa->device, COPIES * BYTES);
    const hsa_signal_t done = test_signal(COPIES + 1);
    uint32_t engines;
    HSA_OK(hsa_amd_memory_copy_engine_status(hsa->gpu, hsa->cpu, &engines));
    RH_EXPECT(engines == 7, "the engines are %#x", engines);
    uint32_t up = 0, down = 0;
    HSA_OK(hsa_amd_memory_get_preferred_copy_engine(hsa->gpu, hsa->cpu, &up));
    HSA_OK(hsa_amd_memory_get_preferred_copy_engine(hsa->cpu, hsa->gpu, &down));
    RH_EXPECT((up & engines) && (down & engines) && !(up & down), "%#x up, %#x down", up, down);
    test_pattern_write(host, COPIES * BYTES, 1);
    for (size_t i = 0; i < COPIES; i++)
        HSA_OK(hsa_amd_memory_async_copy_on_engine(device + i * BYTES, hsa->gpu, host + i * BYTES,
                                                   hsa->cpu, BYTES, 0, NULL, done, 1U << i % 3,
                                                   false));
    HSA_OK(copy_after(device, host, 0, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) == 0, "a copy failed");
    EXPECT_PATTERN(device, COPIES * BYTES, 1);
    HSA_EXPECT(hsa_amd_memory_async_copy_on_engine(device, hsa->gpu, host, hsa->cpu, 1, 0, NULL,
                                                   done, 8, false),
               ERROR_INVALID_ARGUMENT);
}

RH_TEST_ALONE(a_bad_copy_is_refused_or_makes_its_signal_negative) {
    uint8_t *device = test_hsa_allocate(test_hsa()->device, 4096);
    const hsa_agent_t gpu = test_hsa()->gpu;
    const hsa_signal_t gate = test_signal(1);
    const hsa_signal_t done = test_signal(1);
    uint8_t host[8192] = {0};
    HSA_EXPECT(hsa_amd_memory_async_copy(NULL, gpu, host, gpu, 1, 0, NULL, done),
               ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_amd_memory_async_copy(device, (hsa_agent_t){1}, host, gpu, 1, 0, NULL, done),
               ERROR_INVALID_AGENT);
    HSA_EXPECT(copy_after(device, host, 1, 1, NULL, done), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(copy_after(device, host, 1, 0, NULL, (hsa_signal_t){0}), ERROR_INVALID_SIGNAL);
    HSA_EXPECT(hsa_memory_copy(device, host, sizeof host), ERROR_INVALID_ARGUMENT);

    HSA_OK(copy_after(device, host, sizeof host, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) < 0, "a copy past the end succeeded");
    hsa_signal_store_relaxed(done, 1);
    HSA_OK(copy_after(device, host, 1, 1, &gate, done));
    HSA_OK(hsa_signal_destroy(gate));
    RH_EXPECT(test_signal_finish(done) < 0, "a copy ran without its dependency");
    RH_EXPECT(test_printed("was destroyed"), "the log does not say why");
}

RH_TEST_ALONE(a_copys_times_lie_between_its_release_and_its_completion) {
    uint8_t *device = test_hsa_allocate(test_hsa()->device, 2 * MIB);
    const hsa_signal_t gate = test_signal(1);
    const hsa_signal_t done = test_signal(1);
    hsa_amd_profiling_async_copy_time_t time;
    uint64_t before;
    uint64_t after;
    HSA_EXPECT(hsa_amd_profiling_get_async_copy_time(done, &time), ERROR);
    HSA_OK(hsa_amd_profiling_async_copy_enable(true));
    HSA_OK(copy_after(device, device + MIB, MIB, 1, &gate, done));
    HSA_OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
    hsa_signal_store_relaxed(gate, 0);
    test_signal_finish(done);
    HSA_OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
    HSA_OK(hsa_amd_profiling_get_async_copy_time(done, &time));
    RH_EXPECT(before <= time.start && time.start < time.end && time.end <= after,
              "%zu to %zu is outside %zu to %zu", time.start, time.end, before, after);
    HSA_OK(hsa_amd_profiling_convert_tick_to_system_domain(test_hsa()->gpu, time.end, &after));
    RH_EXPECT(after == time.end, "the agent has a clock of its own");
}

RH_TEST_ALONE(a_box_is_copied_to_its_place_and_nowhere_else) {
    const test_hsa_system *hsa = test_hsa();
    const hsa_pitched_ptr_t src = {test_hsa_allocate(hsa->host, 4096), 20, 100};
    const hsa_pitched_ptr_t dst = {test_hsa_allocate(hsa->device, 4096), 32, 256};
    const hsa_dim3_t from = {3, 1, 2};
    const hsa_dim3_t to = {5, 2, 1};
    const hsa_signal_t done = test_signal(1);
    uint8_t wanted[4096] = {0};
    test_pattern_write(src.base, 4096, 1);
    test_write(dst.base, wanted, sizeof wanted);
    for (size_t z = 0; z < 3; z++) {
        for (size_t y = 0; y < 4; y++)
            memcpy(wanted + (z + 1) * 256 + (y + 2) * 32 + 5,
                   (char *)src.base + (z + 2) * 100 + (y + 1) * 20 + 3, 11);
    }
    HSA_OK(hsa_amd_memory_async_copy_rect(&dst, &to, &src, &from, &(hsa_dim3_t){11, 4, 3}, hsa->gpu,
                                          hsaHostToDevice, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) == 0, "the copy failed");
    EXPECT_BYTES(dst.base, wanted, sizeof wanted);
    static const hsa_dim3_t too_large[] = {{18, 1, 1}, {1, 5, 1}};
    for (size_t i = 0; i < RH_COUNT(too_large); i++)
        HSA_EXPECT(hsa_amd_memory_async_copy_rect(&dst, &to, &src, &from, &too_large[i], hsa->gpu,
                                                  hsaHostToDevice, 0, NULL, done),
                   ERROR_INVALID_ARGUMENT);
}

RH_TEST_ALONE(a_boxs_offset_never_leads_into_a_neighbouring_block) {
    const test_hsa_system *hsa = test_hsa();
    uint8_t *blocks[] = {test_hsa_allocate(hsa->device, 4096),
                         test_hsa_allocate(hsa->device, 4096)};
    const bool rising = blocks[0] < blocks[1];
    uint8_t *low = blocks[!rising], *high = blocks[rising];
    const hsa_pitched_ptr_t host = {test_hsa_allocate(hsa->host, 4096), 64, 4096};
    const hsa_pitched_ptr_t device = {low, 64, 4096};
    const uint32_t distance = (uint32_t)(high - low);
    const hsa_dim3_t start = {0}, row = {64, 1, 1};
    const hsa_dim3_t beyond[] = {{0, distance / 64, 0}, {0, 0, distance / 4096}};
    const hsa_signal_t done = test_signal(1);
    for (size_t i = 0; i < RH_COUNT(beyond); i++) {
        HSA_EXPECT(hsa_amd_memory_async_copy_rect(&device, &beyond[i], &host, &start, &row,
                                                  hsa->gpu, hsaHostToDevice, 0, NULL, done),
                   ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(hsa_amd_memory_async_copy_rect(&host, &start, &device, &beyond[i], &row,
                                                  hsa->gpu, hsaDeviceToHost, 0, NULL, done),
                   ERROR_INVALID_ARGUMENT);
    }
    HSA_OK(hsa_amd_memory_async_copy_rect(&device, &beyond[0], &host, &start, &start, hsa->gpu,
                                          hsaHostToDevice, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) == 0, "the empty copy failed");
}

RH_TEST_ALONE(a_fill_writes_whole_words_inside_its_block) {
    const hsa_amd_memory_pool_t pools[] = {test_hsa()->host, test_hsa()->device};
    const uint32_t wanted[] = {0, 0x01020304, 0x01020304, 0};
    for (size_t i = 0; i < RH_COUNT(pools); i++) {
        uint8_t *block = test_hsa_allocate(pools[i], 4096);
        HSA_OK(hsa_amd_memory_fill(block, 0, 1024));
        HSA_OK(hsa_amd_memory_fill(block + 4, 0x01020304, 2));
        HSA_EXPECT(hsa_amd_memory_fill(block + 2, 1, 1), ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(hsa_amd_memory_fill(block, 1, 1025), ERROR_INVALID_ALLOCATION);
        HSA_EXPECT(hsa_amd_memory_fill(block, 1, SIZE_MAX / 4 + 2), ERROR_INVALID_ALLOCATION);
        EXPECT_BYTES(block, wanted, sizeof wanted);
    }
}

RH_TEST_ALONE(hsa_waits_for_none_of_hips_work) {
    uint8_t *host = test_hsa_allocate(test_hsa()->host, 4096);
    uint8_t *device = test_hsa_allocate(test_hsa()->device, 4096);
    const hsa_signal_t done = test_signal(1);
    test_gate *gate = test_stall(NULL);
    HSA_OK(hsa_memory_copy(device, host, 4096));
    HSA_OK(copy_after(host, device, 4096, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) == 0, "the copy failed");
    HSA_OK(hsa_amd_memory_pool_free(device));
    test_release(gate);
    HIP_OK(hipDeviceSynchronize());
}

RH_TEST_ALONE(hsa_waits_for_none_of_hips_work_on_another_device_either) {
    test_need_two_devices();
    const test_hsa_system *hsa = test_hsa();
    uint8_t *host = test_hsa_allocate(hsa->host, 8192);
    uint8_t *near = test_hsa_allocate(hsa->device, 8192);
    uint8_t *far = test_hsa_allocate(hsa->last_device, 8192);
    const hsa_signal_t done = test_signal(1);
    test_write_pattern(near, 4096, 1);
    HIP_OK(hipSetDevice(hsa->gpu_count - 1));
    test_gate *gate = test_stall(NULL);
    HIP_OK(hipSetDevice(0));
    HSA_OK(hsa_memory_copy(far, near, 4096));
    HSA_OK(hsa_memory_copy(near + 4096, far, 4096));
    HSA_OK(copy_after(far + 4096, near + 4096, 4096, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) == 0, "the copy between devices failed");
    hsa_signal_store_relaxed(done, 1);
    HSA_OK(hsa_amd_memory_async_copy(host, hsa->cpu, far + 4096, hsa->gpu, 4096, 0, NULL, done));
    RH_EXPECT(test_signal_finish(done) == 0, "the copy by another agent failed");
    test_release(gate);
    EXPECT_PATTERN(host, 4096, 1);
}
