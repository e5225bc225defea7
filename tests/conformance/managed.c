// Managed memory, and the advice that programs give about it.
#include "support/hip_test.h"

#define PAGE (4 * KIB)

static uint8_t *create(size_t pages) {
    void *bytes;
    HIP_OK(hipMallocManaged(&bytes, pages * PAGE, hipMemAttachGlobal));
    return bytes;
}

static int ask(hipMemRangeAttribute attribute, const void *base, size_t size) {
    int value;
    HIP_OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, base, size));
    return value;
}

RH_TEST(advice_and_prefetches_leave_the_bytes_alone) {
    uint8_t *bytes = create(3);
    test_pattern_write(bytes, 3 * PAGE, 1);
    HIP_OK(hipMemAdvise(bytes, 3 * PAGE, hipMemAdviseSetReadMostly, 0));
    HIP_OK(hipMemPrefetchAsync(bytes, 3 * PAGE, 0, NULL));
    HIP_OK(test_launch_store((uint32_t *)(bytes + 2 * PAGE), 42, NULL));
    HIP_OK(hipMemPrefetchAsync(bytes, 3 * PAGE, hipCpuDeviceId, NULL));
    HIP_OK(hipDeviceSynchronize());
    EXPECT_PATTERN(bytes, 2 * PAGE, 1);
    RH_EXPECT(*(uint32_t *)(bytes + 2 * PAGE) == 42, "the kernel's store is lost");
    HIP_OK(hipFree(bytes));
}

RH_TEST(an_attribute_holds_only_where_every_page_has_it) {
    static const struct {
        hipMemoryAdvise advice;
        int device;
        hipMemRangeAttribute attribute;
        int set, mixed, unset;
    } rows[] = {
        {hipMemAdviseSetReadMostly, hipInvalidDeviceId, hipMemRangeAttributeReadMostly, 1, 0, 0},
        {hipMemAdviseSetPreferredLocation, 0, hipMemRangeAttributePreferredLocation, 0, -2, -2},
        {hipMemAdviseSetPreferredLocation, -1, hipMemRangeAttributePreferredLocation, -1, -2, -2},
        {hipMemAdviseSetAccessedBy, 0, hipMemRangeAttributeAccessedBy, 0, -2, -2},
        {hipMemAdviseSetAccessedBy, -1, hipMemRangeAttributeAccessedBy, -1, -2, -2},
        {hipMemAdviseSetCoarseGrain, 0, hipMemRangeAttributeCoherencyMode, 1, 2, 0},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        test_context("row %zu", i);
        uint8_t *bytes = create(4);
        HIP_OK(hipMemAdvise(bytes + 2 * PAGE - 1, 2, rows[i].advice, rows[i].device));
        RH_EXPECT(ask(rows[i].attribute, bytes + PAGE, 2 * PAGE) == rows[i].set, "its two pages");
        RH_EXPECT(ask(rows[i].attribute, bytes + PAGE, 2 * PAGE + 1) == rows[i].mixed, "three");
        RH_EXPECT(ask(rows[i].attribute, bytes, PAGE) == rows[i].unset, "the page before");
        HIP_OK(hipMemAdvise(bytes, 4 * PAGE, rows[i].advice + 1, rows[i].device));
        RH_EXPECT(ask(rows[i].attribute, bytes + PAGE, PAGE) == rows[i].unset, "once unset");
        HIP_OK(hipFree(bytes));
    }
}

RH_TEST(random_prefetches_read_back_as_a_plain_table_of_pages_says) {
    enum { PAGES = 24 };
    int places[PAGES];
    uint64_t state = test_seed();
    uint8_t *bytes = create(PAGES);
    for (size_t page = 0; page < PAGES; page++)
        places[page] = hipInvalidDeviceId;
    for (int round = 0; round < 600; round++) {
        const size_t first = test_random_below(&state, PAGES);
        const size_t count = test_random_size(&state, PAGES - first);
        int place = places[first];
        if (round % 3 == 0) {
            place = (int)test_random_below(&state, 2) - 1;
            HIP_OK(hipMemPrefetchAsync(bytes + first * PAGE, count * PAGE, place, NULL));
        }
        for (size_t page = first; page < first + count; page++) {
            if (round % 3 == 0)
                places[page] = place;
            else if (places[page] != place)
                place = hipInvalidDeviceId;
        }
        const int got =
            ask(hipMemRangeAttributeLastPrefetchLocation, bytes + first * PAGE, count * PAGE);
        RH_REQUIRE(got == place, "round %d: %d, not %d", round, got, place);
    }
    HIP_OK(hipFree(bytes));
}

RH_TEST(advice_and_prefetches_take_a_location_and_read_back_together) {
    const int last = test_device_count() - 1;
    const hipMemLocation places[] = {{hipMemLocationTypeDevice, last}, {hipMemLocationTypeHost, 7}};
    const int ids[] = {last, hipCpuDeviceId};
    hipMemRangeAttribute wanted[] = {hipMemRangeAttributePreferredLocation,
                                     hipMemRangeAttributeLastPrefetchLocation};
    uint8_t *bytes = create(1);
    for (size_t i = 0; i < 2; i++) {
        int got[] = {99, 99};
        HIP_OK(hipMemAdvise_v2(bytes, PAGE, hipMemAdviseSetPreferredLocation, places[i]));
        HIP_OK(hipMemPrefetchAsync_v2(bytes, PAGE, places[1 - i], 0, NULL));
        HIP_OK(hipMemRangeGetAttributes((void *[]){&got[0], &got[1]}, (size_t[]){4, 4}, wanted, 2,
                                        bytes, PAGE));
        RH_EXPECT(got[0] == ids[i] && got[1] == ids[1 - i], "%d and %d", got[0], got[1]);
    }
    HIP_EXPECT(hipMemPrefetchAsync_v2(bytes, PAGE, places[0], 0, (hipStream_t)bytes),
               hipErrorContextIsDestroyed);
    HIP_OK(hipFree(bytes));
}

RH_TEST(advice_ends_with_its_allocation) {
    for (int round = 0; round < 3; round++) {
        uint8_t *bytes = create(2);
        RH_EXPECT(ask(hipMemRangeAttributeReadMostly, bytes, PAGE) == 0, "round %d", round);
        HIP_OK(hipMemAdvise(bytes, 2 * PAGE, hipMemAdviseSetReadMostly, 0));
        HIP_OK(hipFree(bytes));
    }
}

RH_TEST(other_memory_only_tells_its_coherency) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, PAGE);
    const test_buffer pinned = test_buffer_create(TEST_PINNED, PAGE);
    int value;
    RH_EXPECT(ask(hipMemRangeAttributeCoherencyMode, device.bytes, PAGE) ==
                  hipMemRangeCoherencyModeCoarseGrain,
              "device memory");
    RH_EXPECT(ask(hipMemRangeAttributeCoherencyMode, pinned.bytes, PAGE) ==
                  hipMemRangeCoherencyModeFineGrain,
              "pinned memory");
    HIP_EXPECT(hipMemRangeGetAttribute(&value, sizeof value, hipMemRangeAttributeReadMostly,
                                       pinned.bytes, PAGE),
               hipErrorInvalidValue);
    HIP_EXPECT(hipMemAdvise(&value, 1, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
    test_buffer_destroy(pinned);
    test_buffer_destroy(device);
}

RH_TEST_ALONE(with_xnack_a_cpu_device_takes_advice_on_pageable_memory) {
    static _Alignas(PAGE) uint8_t bytes[2 * PAGE];
    setenv("HSA_XNACK", "1", 1);
    const bool on_cpu = test_running_on() == TEST_ON_CPU;
    RH_EXPECT(test_device_attribute(hipDeviceAttributePageableMemoryAccess) == on_cpu, "access");
    HIP_EXPECT(hipMemAdvise(bytes, 1, hipMemAdviseSetReadMostly, 0),
               on_cpu ? hipSuccess : hipErrorInvalidValue);
    HIP_EXPECT(hipMemAdvise(NULL, 1, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
    if (on_cpu)
        RH_EXPECT(ask(hipMemRangeAttributeReadMostly, bytes, PAGE) == 1 &&
                      ask(hipMemRangeAttributeReadMostly, bytes + PAGE, PAGE) == 0,
                  "the advice");
}

RH_TEST(bad_advice_is_refused) {
    uint8_t *bytes = create(1);
    const test_buffer device = test_buffer_create(TEST_DEVICE, PAGE);
    int value;
    HIP_EXPECT(hipMemAdvise(bytes, 0, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAdvise(bytes, PAGE + 1, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAdvise(bytes, PAGE, 7, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAdvise(device.bytes, 1, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAdvise(bytes, 1, hipMemAdviseSetAccessedBy, 99), hipErrorInvalidDevice);
    HIP_EXPECT(hipMemPrefetchAsync(bytes, 1, hipInvalidDeviceId, NULL), hipErrorInvalidDevice);
    HIP_EXPECT(hipMemRangeGetAttribute(&value, 2, hipMemRangeAttributeReadMostly, bytes, 1),
               hipErrorInvalidValue);
    HIP_EXPECT(hipStreamAttachMemAsync(NULL, bytes, 0, hipMemAttachSingle), hipErrorInvalidValue);
    HIP_EXPECT(hipStreamAttachMemAsync(NULL, bytes, 0, hipMemAttachGlobal), hipSuccess);
    test_buffer_destroy(device);
    HIP_OK(hipFree(bytes));
}
