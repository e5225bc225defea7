// Allocations are as the program asked for them, whatever slabs and caches lie behind.
#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>

RH_TEST(live_blocks_are_aligned_and_keep_their_own_bytes) {
    test_buffer blocks[96] = {0};
    uint64_t random = test_seed();
    for (size_t step = 0; step < 6 * RH_COUNT(blocks); step++) {
        const size_t i =
            step < RH_COUNT(blocks) ? step : test_random_below(&random, RH_COUNT(blocks));
        if (blocks[i].bytes != NULL) {
            EXPECT_PATTERN(blocks[i].bytes, blocks[i].size, i);
            test_buffer_destroy(blocks[i]);
        }
        blocks[i] = test_buffer_create(i % 2 == 0 ? TEST_DEVICE : TEST_PINNED,
                                       test_random_size(&random, 3 * MIB));
        RH_EXPECT((uintptr_t)blocks[i].bytes % 256 == 0, "at %p", (void *)blocks[i].bytes);
        test_write_pattern(blocks[i].bytes, blocks[i].size, i);
    }
    for (size_t i = 0; i < RH_COUNT(blocks); i++) {
        EXPECT_PATTERN(blocks[i].bytes, blocks[i].size, i);
        test_buffer_destroy(blocks[i]);
    }
}

RH_TEST(queries_describe_the_allocation_and_not_its_slab) {
    static const size_t sizes[] = {1, 1000, 70001, 5 * MIB + 1};
    for (size_t i = 0; i < 2 * RH_COUNT(sizes); i++) {
        const test_buffer block =
            test_buffer_create(i % 2 ? TEST_PINNED : TEST_DEVICE, sizes[i / 2]);
        test_context("%zu bytes of %s memory", block.size, test_kind_names[block.kind]);
        uint8_t *last = block.bytes + block.size - 1;
        hipDeviceptr_t base;
        size_t size;
        hipPointerAttribute_t found;
        HIP_OK(hipMemGetAddressRange(&base, &size, last));
        RH_EXPECT(base == block.bytes && size == block.size, "%zu bytes at %p", size, base);
        HIP_OK(hipPointerGetAttributes(&found, last));
        RH_EXPECT(found.type == (i % 2 ? hipMemoryTypeHost : hipMemoryTypeDevice) &&
                      found.device == 0 && found.devicePointer == last && !found.isManaged,
                  "type %d on device %d", found.type, found.device);
        HIP_EXPECT(hipMemGetAddressRange(&base, &size, last + 1), hipErrorNotFound);
        test_buffer_destroy(block);
        HIP_EXPECT(hipMemGetAddressRange(&base, &size, last), hipErrorNotFound);
    }
}

static void expect_block(void *block, hipMemoryType type, size_t size) {
    hipPointerAttribute_t found;
    size_t has = 0;
    HIP_OK(hipPointerGetAttributes(&found, block));
    HIP_OK(hipMemPtrGetInfo(block, &has));
    RH_EXPECT(found.type == type && has == size, "%zu bytes of type %d", has, found.type);
    test_write_pattern(block, size, size);
    EXPECT_PATTERN(block, size, size);
    HIP_OK(type == hipMemoryTypeHost ? hipFreeHost(block) : hipFree(block));
    HIP_EXPECT(hipMemPtrGetInfo(block, &has), hipErrorInvalidValue);
}

RH_TEST(other_allocators_give_the_kind_size_and_flags_that_were_asked_for) {
    static const unsigned host_flags[] = {0, 0, hipHostAllocPortable | hipHostAllocWriteCombined};
    static const unsigned device_flags[] = {hipDeviceMallocDefault, hipDeviceMallocFinegrained,
                                            hipDeviceMallocUncached};
    void *host[3], *device;
    HIP_OK(hipMallocHost(&host[0], 1000));
    HIP_OK(hipMemAllocHost(&host[1], 1001));
    HIP_OK(hipHostAlloc(&host[2], 1002, host_flags[2]));
    for (size_t i = 0; i < RH_COUNT(host); i++) {
        unsigned flags = ~0U;
        hipPointerAttribute_t found;
        test_context("row %zu", i);
        HIP_OK(hipHostGetFlags(&flags, host[i]));
        HIP_OK(hipExtMallocWithFlags(&device, 2000, device_flags[i]));
        HIP_OK(hipPointerGetAttributes(&found, device));
        RH_EXPECT(flags == host_flags[i] && found.allocationFlags == device_flags[i], "%#x and %#x",
                  flags, found.allocationFlags);
        HIP_EXPECT(hipHostGetFlags(&flags, &flags), hipErrorInvalidValue);
        expect_block(host[i], hipMemoryTypeHost, 1000 + i);
        expect_block(device, hipMemoryTypeDevice, 2000);
    }
    HIP_EXPECT(hipExtMallocWithFlags(&device, 1, 0x100), hipErrorInvalidValue);
}

RH_TEST(a_pitched_allocation_has_room_for_each_aligned_row) {
    enum { WIDTH = 1001, HEIGHT = 7, DEPTH = 3 };
    const size_t alignment = (size_t)test_device_attribute(hipDeviceAttributeTexturePitchAlignment);
    hipPitchedPtr blocks[3];
    HIP_OK(hipMalloc3D(&blocks[0], make_hipExtent(WIDTH, HEIGHT, DEPTH)));
    HIP_OK(hipMallocPitch(&blocks[1].ptr, &blocks[1].pitch, WIDTH, HEIGHT * DEPTH));
    HIP_OK(hipMemAllocPitch(&blocks[2].ptr, &blocks[2].pitch, WIDTH, HEIGHT * DEPTH, 4));
    RH_EXPECT(blocks[0].xsize == WIDTH && blocks[0].ysize == HEIGHT, "the sizes are lost");
    for (size_t i = 0; i < RH_COUNT(blocks); i++) {
        test_context("row %zu, with a pitch of %zu", i, blocks[i].pitch);
        RH_EXPECT(blocks[i].pitch >= WIDTH && blocks[i].pitch % alignment == 0, "a bad pitch");
        expect_block(blocks[i].ptr, hipMemoryTypeDevice, blocks[i].pitch * HEIGHT * DEPTH);
    }
    HIP_EXPECT(hipMalloc3D(blocks, make_hipExtent(1, GIB * 4, GIB * 4)), hipErrorOutOfMemory);
}

RH_TEST(managed_memory_serves_the_host_and_kernels_alike) {
    uint8_t *managed;
    HIP_OK(hipMallocManaged((void **)&managed, MIB, hipMemAttachGlobal));
    memset(managed, 2, MIB);
    HIP_OK(test_launch_mix(managed, managed, MIB, NULL));
    HIP_OK(hipDeviceSynchronize());
    RH_EXPECT(managed[0] == TEST_MIX(2, 2) && managed[MIB - 1] == TEST_MIX(2, 2), "not mixed");
    HIP_OK(hipFree(managed));
}

// The least distance between any two of some blocks of one size is what each of them takes.
static size_t room_taken(size_t size) {
    uint8_t *blocks[8];
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < RH_COUNT(blocks); i++) {
        blocks[i] = test_buffer_create(TEST_DEVICE, size).bytes;
        for (size_t j = 0; j < i; j++) {
            const size_t distance = (size_t)labs(blocks[i] - blocks[j]);
            least = distance < least ? distance : least;
        }
    }
    for (size_t i = 0; i < RH_COUNT(blocks); i++)
        HIP_OK(hipFree(blocks[i]));
    return least;
}

// A GPU's larger blocks lie wherever its driver puts them.
static size_t free_memory_taken(size_t size) {
    const size_t before = test_free_memory();
    void *block;
    HIP_OK(hipMalloc(&block, size));
    const size_t taken = before - test_free_memory();
    HIP_OK(hipFree(block));
    return taken;
}

RH_TEST_ALONE(rounding_wastes_at_most_an_eighth) {
    for (size_t size = 4 * KIB + 1; size < 40 * MIB; size += size / 3) {
        const bool adjacent = size <= MIB || test_running_on() == TEST_ON_CPU;
        const size_t taken = adjacent ? room_taken(size) : free_memory_taken(size);
        RH_EXPECT(taken >= size && taken <= size + size / 8, "%zu bytes take %zu", size, taken);
    }
}

#define DEVICE_BYTES GIB

static size_t allocate_until_full(void **blocks, size_t size) {
    size_t count = 0;
    while (hipMalloc(&blocks[count], size) == hipSuccess)
        count++;
    return count;
}

static void free_blocks(void **blocks, size_t count) {
    while (count > 0)
        HIP_OK(hipFree(blocks[--count]));
}

static void check_capacity(size_t room) {
    static const size_t sizes[] = {2 * MIB, 6 * MIB, 34 * MIB, 200 * MIB};
    static void *blocks[DEVICE_BYTES / MIB];
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        const size_t count = allocate_until_full(blocks, sizes[i]);
        RH_EXPECT(count >= (room - room / 100) / sizes[i] && count <= room / sizes[i] + 8,
                  "%zu blocks of %zu MiB in %zu MiB", count, sizes[i] / MIB, room / MIB);
        free_blocks(blocks, count);
    }
    HIP_OK(hipMalloc(blocks, room - room / 100));
    free_blocks(blocks, 1);
}

static void check_free_memory(size_t wanted) {
    const size_t found = test_free_memory();
    RH_EXPECT(found + 4 * MIB >= wanted && found <= wanted + 4 * MIB, "%zu MiB free and not %zu",
              found / MIB, wanted / MIB);
}

RH_TEST_ALONE(a_device_can_be_filled_whatever_was_freed_before) {
    test_start_with_memory(DEVICE_BYTES);
    const size_t room = test_free_memory();
    check_capacity(room);
    check_free_memory(room);

    test_context("with small blocks left between large ones that were freed");
    void *large[12], *kept[2 * RH_COUNT(large)];
    for (size_t i = 0; i < RH_COUNT(large); i++) {
        HIP_OK(hipMalloc(&large[i], 64 * MIB));
        HIP_OK(hipMalloc(&kept[i], 1000));
    }
    free_blocks(large, RH_COUNT(large));
    for (size_t i = RH_COUNT(large); i < RH_COUNT(kept); i++)
        HIP_OK(hipMalloc(&kept[i], 2 * MIB));
    check_capacity(room - RH_COUNT(large) * 2 * MIB - 2 * MIB);
    free_blocks(kept, RH_COUNT(kept));

    test_context("with a pool that has run out");
    void *refused = NULL;
    HIP_OK(hipMalloc(&large[0], 640 * MIB));
    check_free_memory(room - 640 * MIB);
    HIP_EXPECT(hipMallocAsync(&refused, 512 * MIB, NULL), hipErrorOutOfMemory);
    EXPECT_LOGGED("hipMallocAsync");
    check_free_memory(room - 640 * MIB);
    HIP_OK(hipMalloc(&large[1], 256 * MIB));
}

RH_TEST(pools_and_virtual_memory_count_as_used_and_caches_as_free) {
    hipMemGenericAllocationHandle_t handle;
    void *block;
    HIP_OK(hipDeviceSynchronize());
    const size_t before = test_free_memory();
    HIP_OK(hipMalloc(&block, 128 * MIB));
    check_free_memory(before - 128 * MIB);
    HIP_OK(hipFree(block));
    check_free_memory(before);
    HIP_OK(hipMallocAsync(&block, 128 * MIB, NULL));
    HIP_OK(hipMemCreate(&handle, 64 * MIB, &test_on_device, 0));
    check_free_memory(before - 192 * MIB);
    HIP_OK(hipMemRelease(handle));
    HIP_OK(hipFreeAsync(block, NULL));
    HIP_OK(hipDeviceSynchronize());
    check_free_memory(before);
}

RH_TEST_ALONE(a_reset_ends_what_the_device_had_and_leaves_it_working) {
    const test_buffer pinned = test_buffer_create(TEST_PINNED, MIB);
    test_round_trip(MIB);
    const size_t before = test_free_memory();
    const test_buffer old = test_buffer_create(TEST_DEVICE, 100 * MIB);
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    void *pooled;
    HIP_OK(hipMallocAsync(&pooled, 100 * MIB, stream));
    const test_gate *in_stream = test_stall_briefly(stream), *in_null = test_stall_briefly(NULL);
    HIP_OK(hipDeviceReset());
    RH_EXPECT(test_has_passed(in_stream) && test_has_passed(in_null), "the reset did not wait");
    HIP_EXPECT(hipFree(old.bytes), hipErrorInvalidValue);
    HIP_EXPECT(hipFree(pooled), hipErrorInvalidValue);
    HIP_EXPECT(hipStreamQuery(stream), hipErrorContextIsDestroyed);
    check_free_memory(before);
    test_round_trip(5 * MIB);
    test_buffer_destroy(pinned);
}
