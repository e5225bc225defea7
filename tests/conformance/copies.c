// Linear copies and fills write their own range, and nothing else, on every route.
#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define GUARD_BYTES 256

typedef struct {
    size_t size;
    size_t source_offset;
    size_t target_offset;
} copy_case;

static const copy_case small_cases[] = {
    {1, 0, 0},       {1, 3, 5},     {7, 1, 0},        {15, 0, 1},     {16, 16, 32},
    {255, 9, 2},     {4096, 0, 0},  {4097, 1, 1},     {8191, 4, 8},   {8192, 0, 0},
    {8193, 15, 17},  {65535, 0, 1}, {64 * KIB, 0, 0}, {65537, 63, 0}, {256 * KIB - 1, 2, 3},
    {MIB - 1, 0, 0}, {MIB, 0, 0},   {MIB + 1, 1, 0},
};

static const copy_case large_cases[] = {
    {2 * MIB + 13, 0, 1}, {4 * MIB - 1, 5, 0},     {4 * MIB, 0, 0},
    {4 * MIB + 1, 0, 0},  {9 * MIB + 4099, 77, 3},
};

// The guards on both sides of the target must keep the pattern that the whole buffer had.
static void check_copy(test_buffer target, test_buffer source, copy_case row, hipStream_t stream) {
    const size_t start = GUARD_BYTES + row.target_offset, span = start + row.size + GUARD_BYTES;
    uint8_t *wanted = test_buffer_create(TEST_PAGEABLE, span).bytes;
    test_pattern_write(wanted, span, ~row.size);
    test_write(target.bytes, wanted, span);
    test_pattern_write(wanted + start, row.size, row.size);
    test_write(source.bytes + row.source_offset, wanted + start, row.size);

    const hipMemcpyKind kind = test_direction(source.kind, target.kind);
    const uint8_t *from = source.bytes + row.source_offset;
    if (stream == NULL) {
        HIP_OK(hipMemcpy(target.bytes + start, from, row.size, kind));
    } else {
        HIP_OK(hipMemcpyAsync(target.bytes + start, from, row.size, kind, stream));
        HIP_OK(hipStreamSynchronize(stream));
    }
    EXPECT_BYTES(target.bytes, wanted, span);
    free(wanted);
}

static void check_every_route(const copy_case *rows, size_t count, hipStream_t stream) {
    const size_t room = rows[count - 1].size + 4 * GUARD_BYTES;
    for (test_kind from = 0; from < TEST_KIND_COUNT; from++) {
        const test_buffer source = test_buffer_create(from, room);
        for (test_kind to = 0; to < TEST_KIND_COUNT; to++) {
            const test_buffer target = test_buffer_create(to, room);
            for (size_t i = 0; i < count; i++) {
                test_context("%zu bytes, %s to %s", rows[i].size, test_kind_names[from],
                             test_kind_names[to]);
                check_copy(target, source, rows[i], stream);
            }
            test_buffer_destroy(target);
        }
        test_buffer_destroy(source);
    }
}

RH_TEST(plain_copies_write_their_range_and_nothing_else) {
    check_every_route(small_cases, RH_COUNT(small_cases), NULL);
}

RH_TEST(async_copies_write_their_range_and_nothing_else) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    check_every_route(small_cases, RH_COUNT(small_cases), stream);
    check_every_route(large_cases, RH_COUNT(large_cases), stream);
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST(device_copies_work_at_every_alignment) {
    const size_t size = 300 * KIB + 5;
    const test_buffer source = test_buffer_create(TEST_DEVICE, MIB);
    const test_buffer target = test_buffer_create(TEST_DEVICE, MIB);
    for (size_t shift = 0; shift < 33; shift++) {
        test_context("shifted by %zu", shift);
        check_copy(target, source, (copy_case){size + shift, shift, shift * 7 % 5}, NULL);
    }
    test_buffer_destroy(target);
    test_buffer_destroy(source);
}

// More than all the staging memory, so that every slot is used again.
RH_TEST_HEAVY(a_copy_larger_than_the_staging_memory_reaches_untouched_pages) {
    const size_t size = 161 * MIB + 12345;
    const test_buffer device = test_buffer_create(TEST_DEVICE, size);
    uint8_t *untouched = test_map(size + 1);
    test_write_pattern(device.bytes, size, 5);
    HIP_OK(hipMemcpy(untouched + 1, device.bytes, size, hipMemcpyDeviceToHost));
    RH_EXPECT(untouched[0] == 0, "the byte before the target changed");
    EXPECT_PATTERN(untouched + 1, size, 5);
    munmap(untouched, size + 1);
    test_buffer_destroy(device);
}

RH_TEST(a_pageable_source_may_change_as_soon_as_the_call_returns) {
    static const size_t sizes[] = {8, 4 * KIB, 64 * KIB + 1, MIB, 5 * MIB + 3};
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    const test_buffer source = test_buffer_create(TEST_PAGEABLE, 6 * MIB);
    for (test_kind to = 0; to < TEST_KIND_COUNT; to++) {
        const test_buffer target = test_buffer_create(to, source.size);
        for (size_t i = 0; i < RH_COUNT(sizes); i++) {
            test_context("%zu bytes to %s", sizes[i], test_kind_names[to]);
            test_pattern_write(source.bytes, sizes[i], i);
            test_stall_briefly(stream);
            HIP_OK(hipMemcpyAsync(target.bytes, source.bytes, sizes[i], hipMemcpyDefault, stream));
            memset(source.bytes, 0, sizes[i]);
            HIP_OK(hipStreamSynchronize(stream));
            EXPECT_PATTERN(target.bytes, sizes[i], i);
        }
        test_buffer_destroy(target);
    }
    test_buffer_destroy(source);
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST(copies_stay_inside_a_source_that_ends_at_a_page_without_access) {
    static const size_t sizes[] = {1, 13, 4099, 70001, 2 * MIB + 7};
    const size_t room = 3 * MIB;
    uint8_t *pages = test_map(room + TEST_PAGE_BYTES);
    RH_REQUIRE(mprotect(pages + room, TEST_PAGE_BYTES, PROT_NONE) == 0, "mprotect failed");
    for (test_kind to = 0; to < TEST_KIND_COUNT; to++) {
        const test_buffer other = test_buffer_create(to, room);
        for (size_t i = 0; i < RH_COUNT(sizes); i++) {
            uint8_t *last = pages + room - sizes[i];
            test_pattern_write(last, sizes[i], i);
            HIP_OK(hipMemcpy(other.bytes, last, sizes[i], hipMemcpyDefault));
            memset(last, 0, sizes[i]);
            HIP_OK(hipMemcpy(last, other.bytes, sizes[i], hipMemcpyDefault));
            EXPECT_PATTERN(last, sizes[i], i);
        }
        test_buffer_destroy(other);
    }
    munmap(pages, room + TEST_PAGE_BYTES);
}

static void copy_up_and_down(size_t thread) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    const size_t size = 3 * MIB + thread * 4099;
    const test_buffer device = test_buffer_create(TEST_DEVICE, size);
    const test_buffer host = test_buffer_create(TEST_PAGEABLE, size);
    for (uint64_t seed = thread * 4; seed < thread * 4 + 4; seed++) {
        test_pattern_write(host.bytes, size, seed);
        HIP_OK(hipMemcpyAsync(device.bytes, host.bytes, size, hipMemcpyHostToDevice, stream));
        memset(host.bytes, 0, size);
        HIP_OK(hipMemcpyAsync(host.bytes, device.bytes, size, hipMemcpyDeviceToHost, stream));
        EXPECT_PATTERN(host.bytes, size, seed);
    }
    test_buffer_destroy(host);
    test_buffer_destroy(device);
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST(eight_threads_share_the_staging_memory) {
    test_run_threads(copy_up_and_down, 8);
}

RH_TEST(copies_cross_between_devices) {
    test_need_two_devices();
    const test_buffer near = test_buffer_create(TEST_DEVICE, 10 * MIB);
    HIP_OK(hipSetDevice(1));
    const test_buffer far = test_buffer_create(TEST_DEVICE, near.size);
    for (int device = 1; device >= 0; device--) {
        HIP_OK(hipSetDevice(device));
        hipStream_t stream = test_stream_create(hipStreamDefault);
        for (size_t i = 0; i < RH_COUNT(small_cases); i++) {
            test_context("%zu bytes on device %d", small_cases[i].size, device);
            check_copy(far, near, small_cases[i], stream);
            check_copy(near, far, small_cases[i], stream);
        }
        HIP_OK(hipStreamDestroy(stream));
    }
    test_write_pattern(near.bytes, near.size, 9);
    HIP_OK(hipMemcpyPeer(far.bytes, 1, near.bytes, 0, near.size));
    HIP_OK(hipDeviceSynchronize());
    EXPECT_PATTERN(far.bytes, far.size, 9);
    test_buffer_destroy(far);
    test_buffer_destroy(near);
}

static void check_fill(test_buffer target, size_t offset, size_t count, size_t width) {
    const uint32_t value = 0xA1B2C3D4;
    const size_t span = offset + count * width + GUARD_BYTES;
    uint8_t *wanted = test_buffer_create(TEST_PAGEABLE, span).bytes;
    test_pattern_write(wanted, span, count);
    test_write(target.bytes, wanted, span);
    for (size_t i = 0; i < count; i++)
        memcpy(wanted + offset + i * width, &value, width);
    if (width == 1)
        HIP_OK(hipMemset(target.bytes + offset, (int)value, count));
    else if (width == 2)
        HIP_OK(hipMemsetD16(target.bytes + offset, (unsigned short)value, count));
    else
        HIP_OK(hipMemsetD32(target.bytes + offset, (int)value, count));
    EXPECT_BYTES(target.bytes, wanted, span);
    free(wanted);
}

RH_TEST(fills_write_their_range_and_nothing_else) {
    static const size_t counts[] = {1, 3, 17, 4099, 300001};
    static const test_kind kinds[] = {TEST_DEVICE, TEST_PINNED, TEST_REGISTERED};
    for (size_t k = 0; k < RH_COUNT(kinds); k++) {
        const test_buffer target = test_buffer_create(kinds[k], 2 * MIB);
        for (size_t width = 1; width <= 4; width *= 2) {
            for (size_t i = 0; i < RH_COUNT(counts); i++) {
                test_context("%zu of %zu bytes, %s", counts[i], width, test_kind_names[kinds[k]]);
                check_fill(target, i * width, counts[i], width);
            }
        }
        test_buffer_destroy(target);
    }
}

RH_TEST_HEAVY(every_byte_keeps_its_offset_on_both_sides_of_4_gib) {
    static const size_t sizes[] = {4 * GIB + 8 * KIB, 4 * GIB - 4094, 4 * GIB + 2};
    test_need_host_memory(9 * GIB);
    test_ask_for_memory(5 * GIB);
    if (test_free_memory() < sizes[0])
        test_skip("the device is too small");
    const test_buffer host = test_buffer_create(TEST_PINNED, sizes[0]);
    const test_buffer device = test_buffer_create(TEST_DEVICE, sizes[0]);
    test_pattern_write(host.bytes, host.size, 4);
    HIP_OK(hipMemcpy(device.bytes, host.bytes, host.size, hipMemcpyHostToDevice));
    for (size_t form = 0; form < 2 * RH_COUNT(sizes); form++) {
        const size_t i = form / 2;
        // A mark on every page, and over the ends, shows what the copy has left out.
        for (size_t at = 0; at < host.size; at += TEST_PAGE_BYTES)
            memset(host.bytes + at, 0, 8);
        memset(host.bytes + host.size - 16 * KIB, 0, 16 * KIB);
        if (form % 2 == 1) {
            HIP_OK(hipMemcpyAsync(host.bytes, device.bytes, sizes[i], hipMemcpyDeviceToHost, NULL));
            HIP_OK(hipStreamSynchronize(NULL));
        } else {
            HIP_OK(hipMemcpy(host.bytes, device.bytes, sizes[i], hipMemcpyDeviceToHost));
        }
        const size_t at = test_pattern_mismatch(host.bytes, host.size, 4);
        RH_EXPECT(at == sizes[i], "the bytes of a copy of %zu end at %zu", sizes[i], at);
    }
    test_buffer_destroy(device);
    test_buffer_destroy(host);
}
