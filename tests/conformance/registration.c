// Registered memory acts as if pinned at once and unpinned at once, whenever it really is.
#include "support/hip_test.h"

#include <stdlib.h>
#include <sys/mman.h>

#define PAGE TEST_PAGE_BYTES

// The device must receive what the host holds now, by a copy and through a kernel alike.
static void check_device_sees(uint8_t *host, size_t size) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, size);
    uint8_t *wanted = test_read(host, size), *device_pointer;
    HIP_OK(hipMemcpyAsync(device.bytes, host, size, hipMemcpyHostToDevice, NULL));
    EXPECT_BYTES(device.bytes, wanted, size);
    HIP_OK(hipHostGetDevicePointer((void **)&device_pointer, host, 0));
    HIP_OK(test_launch_mix(device.bytes, device_pointer, size, NULL));
    for (size_t i = 0; i < size; i++)
        wanted[i] = TEST_MIX(wanted[i], wanted[i]);
    EXPECT_BYTES(device.bytes, wanted, size);
    free(wanted);
    test_buffer_destroy(device);
}

RH_TEST(an_overlapping_registration_is_refused_and_the_first_still_works) {
    uint8_t *pages = test_map(2 * PAGE);
    test_pattern_write(pages, 2 * PAGE, 1);
    HIP_OK(hipHostRegister(pages, 2 * PAGE, 0));
    HIP_EXPECT(hipHostRegister(pages, 2 * PAGE, 0), hipErrorHostMemoryAlreadyRegistered);
    HIP_EXPECT(hipHostRegister(pages + PAGE, PAGE, 0), hipErrorHostMemoryAlreadyRegistered);
    check_device_sees(pages, 2 * PAGE);
    HIP_OK(hipHostUnregister(pages));

    HIP_OK(hipHostRegister(pages + PAGE, PAGE, 0));
    HIP_EXPECT(hipHostRegister(pages, 2 * PAGE, 0), hipErrorHostMemoryAlreadyRegistered);
    HIP_EXPECT(hipHostRegister(pages, PAGE + 1, 0), hipErrorHostMemoryAlreadyRegistered);
    check_device_sees(pages + PAGE, PAGE);
    HIP_OK(hipHostUnregister(pages + PAGE));
    munmap(pages, 2 * PAGE);
}

RH_TEST(ranges_that_share_a_page_are_separate) {
    uint8_t *page = test_map(PAGE);
    test_pattern_write(page, PAGE, 2);
    for (int used_first = 0; used_first < 2; used_first++) {
        HIP_OK(hipHostRegister(page, 80, 0));
        HIP_OK(hipHostRegister(page + 80, 20, 0));
        if (used_first)
            check_device_sees(page, 80);
        HIP_OK(hipHostUnregister(page));
        check_device_sees(page + 80, 20);
        HIP_OK(hipHostUnregister(page + 80));
    }
    munmap(page, PAGE);
}

RH_TEST(a_registration_outlives_its_mapping) {
    uint8_t *file = test_map_file(NULL, 4 * MIB, PROT_READ | PROT_WRITE, 1);
    HIP_OK(hipHostRegister(file, 4 * MIB, 0));
    test_map_file(file, 4 * MIB, PROT_READ | PROT_WRITE, 2);
    HIP_EXPECT(hipHostRegister(file, 4 * MIB, 0), hipErrorHostMemoryAlreadyRegistered);
    HIP_OK(hipHostUnregister(file));
    munmap(file, 4 * MIB);
}

RH_TEST(no_pin_is_kept_after_unregistering) {
    const size_t size = 4 * MIB;
    uint8_t *pages = test_map(size);
    for (uint64_t round = 0; round < 4; round++) {
        test_context("round %d", (int)round);
        if (round < 2) {
            madvise(pages, size, MADV_DONTNEED);
            test_pattern_write(pages, size, round);
        } else {
            test_map_file(pages, size, PROT_READ | PROT_WRITE, round);
        }
        HIP_OK(hipHostRegister(pages, size, 0));
        check_device_sees(pages, size);
        HIP_OK(hipHostUnregister(pages));
        RH_EXPECT(fake_cuda_find() == NULL || !fake_cuda_find()->is_pinned(pages), "still pinned");
    }
    munmap(pages, size);
}

RH_TEST(the_log_names_the_older_range_that_is_in_the_way) {
    uint8_t *heap = test_buffer_create(TEST_PAGEABLE, 32 * KIB).bytes;
    HIP_OK(hipHostRegister(heap, 16 * KIB, 0));
    HIP_EXPECT(hipHostRegister(heap + 9000, 16 * KIB, 0), hipErrorHostMemoryAlreadyRegistered);
    EXPECT_LOGGED("%p", (void *)heap);
    HIP_OK(hipHostUnregister(heap));
    HIP_OK(hipHostRegister(heap + 9000, 16 * KIB, 0));
    HIP_OK(hipHostUnregister(heap + 9000));
    free(heap);
}

RH_TEST(a_read_only_file_can_be_registered_and_uploaded) {
    static const unsigned flags[] = {hipHostRegisterReadOnly, hipHostRegisterDefault};
    for (size_t i = 0; i < RH_COUNT(flags); i++) {
        uint8_t *file = test_map_file(NULL, 4 * MIB, PROT_READ, i);
        HIP_OK(hipHostRegister(file, 4 * MIB, flags[i]));
        check_device_sees(file, 4 * MIB);
        HIP_OK(hipHostUnregister(file));
        munmap(file, 4 * MIB);
    }
}

// On AMD the same bit asks for coarse-grained memory, so programs that write pass it too.
RH_TEST(the_read_only_flag_leaves_writable_pages_writable) {
    uint32_t *words = (void *)test_map(PAGE);
    HIP_OK(hipHostRegister(words, PAGE, hipHostRegisterReadOnly));
    HIP_OK(test_launch_store(words, 7, NULL));
    HIP_OK(hipHostUnregister(words));
    RH_EXPECT(words[0] == 7, "got %u", words[0]);
    munmap(words, PAGE);
}

RH_TEST(device_pointers_keep_their_offsets) {
    for (test_kind kind = TEST_PINNED; kind <= TEST_REGISTERED; kind++) {
        test_context("%s memory", test_kind_names[kind]);
        test_buffer host = {.size = MIB, .kind = kind};
        if (kind == TEST_PINNED)
            HIP_OK(hipHostMalloc((void **)&host.bytes, MIB, hipHostMallocMapped));
        else
            host = test_buffer_create(kind, MIB);
        uint32_t *words = (void *)host.bytes, *inner, *base;
        words[0] = words[1025] = 1;
        HIP_OK(hipHostGetDevicePointer((void **)&inner, host.bytes + 4100, 0));
        HIP_OK(hipHostGetDevicePointer((void **)&base, host.bytes, 0));
        RH_EXPECT(inner == base + 1025, "%p and %p", (void *)inner, (void *)base);
        HIP_OK(test_launch_store(inner, 42, NULL));
        HIP_OK(hipDeviceSynchronize());
        RH_EXPECT(words[1025] == 42 && words[0] == 1, "%u and %u", words[1025], words[0]);
        test_buffer_destroy(host);
    }
}

RH_TEST(a_kernel_reaches_registered_memory_through_the_hosts_pointer) {
    const test_buffer host = test_buffer_create(TEST_REGISTERED, MIB);
    uint32_t *last = (uint32_t *)(host.bytes + MIB) - 1;
    HIP_OK(test_launch_store(last, 42, NULL));
    HIP_OK(hipDeviceSynchronize());
    RH_EXPECT(*last == 42, "got %u", *last);
    RH_EXPECT(fake_cuda_find() == NULL || fake_cuda_find()->is_pinned(last), "it was not pinned");
    test_buffer_destroy(host);
}

RH_TEST(a_running_kernel_reaches_a_range_registered_after_its_launch) {
    test_gate *gate = test_stall(NULL);
    const test_buffer late = test_buffer_create(TEST_REGISTERED, MIB);
    uint32_t *word = (uint32_t *)(late.bytes + MIB / 2);
    *word = 0xC0FFEE;
    RH_EXPECT(fake_cuda_find() == NULL || fake_cuda_find()->is_pinned(word), "it was not pinned");
    gate->address = word;
    test_release(gate);
    HIP_OK(hipDeviceSynchronize());
    RH_EXPECT(gate->value == 0xC0FFEE, "the kernel read %#x", gate->value);
    test_buffer_destroy(late);
}

RH_TEST(an_unmapped_registration_does_not_fail_a_launch) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 4);
    uint8_t *pages = test_map(MIB);
    HIP_OK(hipHostRegister(pages, MIB, 0));
    munmap(pages, MIB);
    HIP_OK(test_launch_store((uint32_t *)device.bytes, 42, NULL));
    HIP_OK(hipHostUnregister(pages));
    EXPECT_BYTES(device.bytes, &(uint32_t){42}, 4);
    test_buffer_destroy(device);
}

// The kernel gives the addresses that were just unmapped to whoever asks next.
RH_TEST_ALONE(new_allocations_work_where_a_registered_range_was_unmapped) {
    test_buffer made[4];
    test_round_trip(KIB);
    for (size_t i = 0; i < RH_COUNT(made); i++) {
        uint8_t *pages = test_map(48 * MIB), *inner = pages + 36 * MIB, *device_pointer;
        HIP_OK(hipHostRegister(inner, 8 * MIB, 0));
        if (i >= 2)
            HIP_OK(hipHostGetDevicePointer((void **)&device_pointer, inner, 0));
        munmap(pages, 48 * MIB);
        made[i] = test_buffer_create(i % 2 == 0 ? TEST_DEVICE : TEST_PINNED, 32 * MIB);
        HIP_OK(test_launch_store((uint32_t *)made[i].bytes, 42, NULL));
        HIP_OK(hipHostUnregister(inner));
        EXPECT_BYTES(made[i].bytes, &(uint32_t){42}, 4);
    }
    for (size_t i = 0; i < RH_COUNT(made); i++)
        test_buffer_destroy(made[i]);
}

static void count_call(void *count) {
    ++*(int *)count;
}

// On a GPU the first one pins a page.
RH_TEST_ALONE(a_host_function_runs_after_a_pinned_range_was_unmapped) {
    int calls = 0;
    void *device_pointer;
    test_round_trip(KIB);
    for (int i = 0; i < 256; i++) // These fill the gaps that the kernel would offer first.
        test_map(2 * MIB);
    uint8_t *pages = test_map(16 * MIB);
    HIP_OK(hipHostRegister(pages, 16 * MIB, 0));
    HIP_OK(hipHostGetDevicePointer(&device_pointer, pages, 0));
    munmap(pages, 16 * MIB);
    HIP_OK(hipLaunchHostFunc(NULL, count_call, &calls));
    HIP_OK(hipHostUnregister(pages));
    RH_EXPECT(calls == 1, "it ran %d times", calls);
}

RH_TEST(a_copy_from_pageable_memory_may_cross_a_registration) {
    static const size_t sizes[] = {3 * PAGE, 6 * MIB};
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        const size_t size = sizes[i];
        uint8_t *pages = test_map(size);
        const test_buffer device = test_buffer_create(TEST_DEVICE, size);
        test_pattern_write(pages, size, 1);
        HIP_OK(hipHostRegister(pages + size / 3, size / 3, 0));
        check_device_sees(pages + size / 3, size / 3);
        HIP_OK(hipMemcpy(device.bytes, pages, size, hipMemcpyHostToDevice));
        EXPECT_PATTERN(device.bytes, size, 1);
        test_write_pattern(device.bytes, size, 2);
        HIP_OK(hipMemcpy(pages, device.bytes, size, hipMemcpyDeviceToHost));
        EXPECT_PATTERN(pages, size, 2);
        HIP_OK(hipHostUnregister(pages + size / 3));
        test_buffer_destroy(device);
        munmap(pages, size);
    }
}

RH_TEST(a_bad_registration_is_refused) {
    uint8_t *pages = test_map(5 * PAGE);
    RH_REQUIRE(munmap(pages + PAGE, PAGE) == 0 && mprotect(pages + 3 * PAGE, PAGE, PROT_NONE) == 0,
               "cannot shape the pages");
    HIP_EXPECT(hipHostRegister(pages, PAGE + 1, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(pages, 3 * PAGE, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(pages + 2 * PAGE, 3 * PAGE, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(pages + 3 * PAGE, 1, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(pages, SIZE_MAX, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(NULL, PAGE, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(pages, 0, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipHostRegister(pages, PAGE, 0x10), hipErrorInvalidValue);

    HIP_OK(hipHostRegister(pages, 100, 0x80000003));
    HIP_EXPECT(hipHostUnregister(NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipHostUnregister(pages + 50), hipErrorHostMemoryNotRegistered);
    HIP_EXPECT(hipHostUnregister(pages + 100), hipErrorHostMemoryNotRegistered);
    HIP_EXPECT(hipHostFree(pages), hipErrorInvalidValue);
    HIP_OK(hipHostUnregister(pages));
    HIP_EXPECT(hipHostUnregister(pages), hipErrorHostMemoryNotRegistered);
    munmap(pages, PAGE);
    munmap(pages + 2 * PAGE, 3 * PAGE);
}
