// Memory pools hand blocks out in stream order.
#include "support/hip_test.h"

static uint64_t attribute(hipMemPool_t pool, hipMemPoolAttr which) {
    uint64_t value;
    HIP_OK(hipMemPoolGetAttribute(pool, which, &value));
    return value;
}

RH_TEST(a_block_that_another_stream_frees_keeps_its_bytes_until_then) {
    hipStream_t filler = test_stream_create(hipStreamNonBlocking);
    hipStream_t drainer = test_stream_create(hipStreamNonBlocking);
    const test_buffer sent = test_buffer_create(TEST_PINNED, MIB + 600);
    const test_buffer back = test_buffer_create(TEST_PINNED, MIB);
    test_pattern_write(sent.bytes, sent.size, 1);
    hipEvent_t filled;
    HIP_OK(hipEventCreate(&filled));
    for (size_t round = 0; round < 600; round++) {
        void *block;
        HIP_OK(hipMallocAsync(&block, MIB, filler));
        HIP_OK(hipMemcpyAsync(block, sent.bytes + round, MIB, hipMemcpyHostToDevice, filler));
        HIP_OK(hipEventRecord(filled, filler));
        HIP_OK(hipStreamWaitEvent(drainer, filled, 0));
        HIP_OK(hipMemcpyAsync(back.bytes, block, MIB, hipMemcpyDeviceToHost, drainer));
        HIP_OK(hipFreeAsync(block, drainer));
        HIP_OK(hipStreamSynchronize(drainer));
        RH_EXPECT(test_first_difference(back.bytes, sent.bytes + round, MIB) == MIB, "round %zu",
                  round);
    }
    HIP_OK(hipEventDestroy(filled));
    test_buffer_destroy(back);
    test_buffer_destroy(sent);
    HIP_OK(hipStreamDestroy(drainer));
    HIP_OK(hipStreamDestroy(filler));
}

RH_TEST(a_block_is_not_handed_to_another_stream_before_its_free_has_happened) {
    hipStream_t slow = test_stream_create(hipStreamNonBlocking);
    hipStream_t quick = test_stream_create(hipStreamNonBlocking);
    const test_buffer back = test_buffer_create(TEST_PINNED, MIB);
    void *first, *second;
    HIP_OK(hipMallocAsync(&first, MIB, slow));
    HIP_OK(hipStreamSynchronize(slow));
    test_write_pattern(first, MIB, 1);
    test_stall_briefly(slow);
    HIP_OK(hipMemcpyAsync(back.bytes, first, MIB, hipMemcpyDeviceToHost, slow));
    HIP_OK(hipFreeAsync(first, slow));
    HIP_OK(hipMallocAsync(&second, MIB, quick));
    HIP_OK(hipMemsetAsync(second, 0, MIB, quick));
    HIP_OK(hipFreeAsync(second, quick));
    HIP_OK(hipStreamDestroy(quick));
    HIP_OK(hipStreamDestroy(slow));
    EXPECT_PATTERN(back.bytes, MIB, 1);
    test_buffer_destroy(back);
}

// Alone, since a pool that can borrow a larger idle span has no need to reuse the block.
RH_TEST_ALONE(a_block_passes_to_a_stream_that_follows_its_free) {
    static const struct {
        bool event_after_free, follows_events, passes;
    } rows[] = {{true, true, true}, {false, true, false}, {true, false, false}};
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        hipStream_t first = test_stream_create(hipStreamNonBlocking);
        hipStream_t second = test_stream_create(hipStreamNonBlocking);
        hipMemPool_t pool = test_pool_create(0);
        hipEvent_t event;
        void *freed, *taken;
        HIP_OK(hipMemPoolSetAttribute(pool, hipMemPoolReuseFollowEventDependencies,
                                      &(int){rows[i].follows_events}));
        HIP_OK(hipEventCreate(&event));
        HIP_OK(hipMallocFromPoolAsync(&freed, 32 * MIB, pool, first));
        test_gate *gate = test_stall(first);
        HIP_OK(hipEventRecord(event, first));
        HIP_OK(test_launch_store(freed, 1, first));
        HIP_OK(hipFreeAsync(freed, first));
        if (rows[i].event_after_free)
            HIP_OK(hipEventRecord(event, first));
        HIP_OK(hipStreamWaitEvent(second, event, 0));
        HIP_OK(hipMallocFromPoolAsync(&taken, 32 * MIB, pool, second));
        RH_EXPECT((taken == freed) == rows[i].passes, "row %zu", i);
        test_release(gate);
        HIP_OK(hipFreeAsync(taken, second));
        HIP_OK(hipStreamDestroy(first));
        HIP_OK(hipStreamDestroy(second));
        HIP_OK(hipEventDestroy(event));
        HIP_OK(hipMemPoolDestroy(pool));
    }
}

RH_TEST(a_pool_does_not_grow_past_a_free_that_has_happened_unseen) {
    hipStream_t first = test_stream_create(hipStreamNonBlocking);
    hipStream_t second = test_stream_create(hipStreamNonBlocking);
    hipMemPool_t pool = test_pool_create(0);
    hipEvent_t event;
    void *freed, *taken;
    HIP_OK(hipEventCreate(&event));
    HIP_OK(hipMallocFromPoolAsync(&freed, 32 * MIB, pool, first));
    test_gate *gate = test_stall(first);
    HIP_OK(hipFreeAsync(freed, first));
    HIP_EXPECT(hipStreamQuery(first), hipErrorNotReady);
    HIP_OK(hipEventRecord(event, first));
    test_release(gate);
    while (hipEventQuery(event) == hipErrorNotReady) {
    }
    HIP_OK(hipMallocFromPoolAsync(&taken, 32 * MIB, pool, second));
    RH_EXPECT(taken == freed, "the pool grew");
    HIP_OK(hipFreeAsync(taken, second));
    HIP_OK(hipStreamDestroy(first));
    HIP_OK(hipStreamDestroy(second));
    HIP_OK(hipEventDestroy(event));
    HIP_OK(hipMemPoolDestroy(pool));
}

RH_TEST(a_stalled_stream_reuses_its_own_blocks) {
    hipMemPool_t pool = test_pool_create(0);
    test_gate *gate = test_stall(NULL);
    for (int round = 0; round < 100; round++) {
        void *block;
        HIP_OK(hipMallocFromPoolAsync(&block, 16 * MIB, pool, NULL));
        HIP_OK(hipFreeAsync(block, NULL));
    }
    const uint64_t reserved = attribute(pool, hipMemPoolAttrReservedMemCurrent);
    RH_EXPECT(reserved <= 64 * MIB, "the pool holds %zu MiB", (size_t)reserved / MIB);
    test_release(gate);
    HIP_OK(hipDeviceSynchronize());
    HIP_OK(hipMemPoolDestroy(pool));
}

RH_TEST_ALONE(a_pool_keeps_what_its_release_threshold_says) {
    hipMemPool_t pool;
    uint64_t threshold = UINT64_MAX;
    void *blocks[3];
    HIP_OK(hipDeviceGetDefaultMemPool(&pool, 0));
    HIP_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
    for (size_t i = 0; i < 3; i++)
        HIP_OK(hipMallocAsync(&blocks[i], 64 * MIB, NULL));
    RH_EXPECT(attribute(pool, hipMemPoolAttrUsedMemCurrent) == 192 * MIB, "wrong use");
    for (size_t i = 0; i < 3; i++) {
        HIP_OK(hipFreeAsync(blocks[i], NULL));
        if (i > 0)
            HIP_OK(hipStreamSynchronize(NULL));
    }
    RH_EXPECT(attribute(pool, hipMemPoolAttrReleaseThreshold) == UINT64_MAX, "it changed");
    RH_EXPECT(attribute(pool, hipMemPoolAttrReservedMemCurrent) >= 192 * MIB, "memory went back");
    RH_EXPECT(attribute(pool, hipMemPoolAttrUsedMemCurrent) == 0, "memory is still in use");
    RH_EXPECT(attribute(pool, hipMemPoolAttrUsedMemHigh) == 192 * MIB, "wrong high-water mark");
    HIP_OK(hipMemPoolTrimTo(pool, 0));
    RH_EXPECT(attribute(pool, hipMemPoolAttrReservedMemCurrent) == 0, "trimming kept memory");
}

RH_TEST(a_block_outlives_its_pool) {
    hipMemPool_t pool = test_pool_create(0);
    void *block;
    HIP_OK(hipMallocFromPoolAsync(&block, MIB, pool, NULL));
    HIP_OK(hipMemPoolDestroy(pool));
    test_write_pattern(block, MIB, 1);
    EXPECT_PATTERN(block, MIB, 1);
    HIP_OK(hipFreeAsync(block, NULL));
    HIP_OK(hipStreamSynchronize(NULL));
}

RH_TEST(a_devices_current_pool_serves_it_until_that_is_destroyed) {
    hipMemPool_t pool = test_pool_create(0), standard, current;
    void *block;
    HIP_OK(hipDeviceGetDefaultMemPool(&standard, 0));
    HIP_OK(hipDeviceSetMemPool(0, pool));
    HIP_OK(hipDeviceGetMemPool(&current, 0));
    HIP_OK(hipMallocAsync(&block, MIB, NULL));
    RH_EXPECT(current == pool && attribute(pool, hipMemPoolAttrUsedMemCurrent) == MIB, "not used");
    if (test_device_count() > 1)
        HIP_EXPECT(hipDeviceSetMemPool(1, pool), hipErrorInvalidDevice);
    HIP_OK(hipFreeAsync(block, NULL));
    HIP_OK(hipMemPoolDestroy(pool));
    HIP_OK(hipDeviceGetMemPool(&current, 0));
    RH_EXPECT(current == standard, "the default pool did not return");
    HIP_OK(hipDeviceSynchronize());
}

RH_TEST(an_empty_pool_allocation_is_null_and_can_be_freed) {
    void *block = &block;
    HIP_OK(hipMallocAsync(&block, 0, NULL));
    RH_EXPECT(block == NULL, "got %p", block);
    HIP_OK(hipFreeAsync(block, NULL));
}

RH_TEST(a_list_of_grants_with_a_bad_entry_changes_nothing) {
    test_need_two_devices();
    hipMemPool_t pool = test_pool_create(0);
    hipMemAccessDesc grants[] = {{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite},
                                 {{hipMemLocationTypeDevice, 99}, hipMemAccessFlagsProtReadWrite}};
    hipMemAccessFlags access;
    HIP_EXPECT(hipMemPoolSetAccess(pool, grants, 2), hipErrorInvalidDevice);
    HIP_OK(hipMemPoolGetAccess(&access, pool, &grants[0].location));
    RH_EXPECT(access == hipMemAccessFlagsProtNone, "the first entry took effect");
    HIP_OK(hipMemPoolDestroy(pool));
}

RH_TEST(misuse_of_a_pool_is_refused) {
    hipMemPool_t pool = test_pool_create(32 * MIB), other;
    uint64_t one = 1;
    void *block;
    hipMemPoolProps bad = {.location = {hipMemLocationTypeDevice, 0}};
    HIP_EXPECT(hipMemPoolCreate(&other, &bad), hipErrorInvalidValue);
    bad = (hipMemPoolProps){.allocType = hipMemAllocationTypePinned};
    HIP_EXPECT(hipMemPoolCreate(&other, &bad), hipErrorInvalidValue);
    HIP_EXPECT(hipMemPoolCreate(&other, NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipMemPoolGetAttribute(pool, (hipMemPoolAttr)99, &one), hipErrorInvalidValue);
    HIP_EXPECT(hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemHigh, &one), hipErrorInvalidValue);
    HIP_EXPECT(hipMallocFromPoolAsync(&block, 33 * MIB, pool, NULL), hipErrorOutOfMemory);
    HIP_EXPECT(hipMallocAsync(&block, SIZE_MAX, NULL), hipErrorOutOfMemory);
    HIP_EXPECT(hipMallocAsync(NULL, 1, NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipMallocAsync(&block, 1, (hipStream_t)-1), hipErrorInvalidHandle);

    hipMemAccessDesc access = {{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtNone};
    HIP_EXPECT(hipMemPoolSetAccess(pool, &access, 1), hipErrorInvalidDevice);
    access = (hipMemAccessDesc){{hipMemLocationTypeDevice, 99}, hipMemAccessFlagsProtReadWrite};
    HIP_EXPECT(hipMemPoolSetAccess(pool, &access, 1), hipErrorInvalidDevice);

    HIP_OK(hipMallocFromPoolAsync(&block, 32 * MIB, pool, NULL));
    HIP_OK(hipFreeAsync(block, NULL));
    HIP_EXPECT(hipFreeAsync(block, NULL), hipErrorInvalidValue);
    HIP_OK(hipStreamSynchronize(NULL));
    HIP_OK(hipMemPoolDestroy(pool));
    HIP_EXPECT(hipMemPoolDestroy(pool), hipErrorInvalidValue);
    HIP_OK(hipDeviceGetDefaultMemPool(&other, 0));
    HIP_EXPECT(hipMemPoolDestroy(other), hipErrorInvalidValue);
}
