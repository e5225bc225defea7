// Virtual memory: mappings share their handle's bytes, and access is enforced.
#include "support/hip_test.h"

#include <unistd.h>

static size_t granule(void) {
    size_t size;
    HIP_OK(
        hipMemGetAllocationGranularity(&size, &test_on_device, hipMemAllocationGranularityMinimum));
    return size;
}

RH_TEST(two_mappings_of_one_handle_share_their_bytes) {
    const size_t size = granule();
    uint8_t *base = test_reserve(2 * size);
    hipMemGenericAllocationHandle_t handle;
    HIP_OK(hipMemCreate(&handle, size, &test_on_device, 0));
    HIP_OK(hipMemMap(base, size, 0, handle, 0));
    HIP_OK(hipMemMap(base + size, size, 0, handle, 0));
    HIP_OK(test_set_access(base, 2 * size, hipMemAccessFlagsProtReadWrite));
    test_write_pattern(base, size, 1);
    EXPECT_PATTERN(base + size, size, 1);
    HIP_OK(test_launch_store((uint32_t *)(base + size), 42, NULL));
    EXPECT_BYTES(base, &(uint32_t){42}, 4);

    test_context("queued copies that depend on each other through the two addresses");
    test_write_pattern(base, 8, 2);
    for (size_t at = 0; at < 4000; at += 8)
        HIP_OK(hipMemcpyAsync(base + at + 8, base + size + at, 8, hipMemcpyDeviceToDevice, NULL));
    EXPECT_PATTERN(base + 4000, 8, 2);
    HIP_OK(hipMemRelease(handle));
    test_unmap_and_free(base, 2 * size);
}

static void map_open(uint8_t *base, size_t size, hipMemGenericAllocationHandle_t handle) {
    HIP_OK(hipMemMap(base, size, 0, handle, 0));
    HIP_OK(test_set_access(base, size, hipMemAccessFlagsProtReadWrite));
}

RH_TEST(any_first_part_of_a_handle_can_be_mapped_and_its_bytes_are_kept) {
    const size_t size = granule();
    uint8_t *part = test_reserve(size), *whole = test_reserve(3 * size);
    hipMemAllocationProp exportable = test_on_device;
    hipMemGenericAllocationHandle_t handle;
    int descriptor;
    exportable.requestedHandleTypes = hipMemHandleTypePosixFileDescriptor;
    HIP_OK(hipMemCreate(&handle, 3 * size, &exportable, 0));
    map_open(part, size, handle);
    map_open(whole, 3 * size, handle);
    test_write_pattern(whole, 3 * size, 1);
    EXPECT_PATTERN(part, size, 1);
    if (test_running_on() != TEST_ON_CPU) {
        test_context("what would move mapped bytes");
        HIP_OK(hipMemUnmap(whole, 3 * size));
        HIP_EXPECT(hipMemMap(whole, 2 * size, 0, handle, 0), hipErrorNotSupported);
        HIP_EXPECT(
            hipMemExportToShareableHandle(&descriptor, handle, exportable.requestedHandleTypes, 0),
            hipErrorNotSupported);
        EXPECT_LOGGED("mapped with another size");
        map_open(whole, 3 * size, handle);
    }
    test_unmap_and_free(part, size);
    HIP_OK(hipMemUnmap(whole, 3 * size));

    test_context("another part, and then an export");
    map_open(whole, 2 * size, handle);
    EXPECT_PATTERN(whole, 2 * size, 1);
    HIP_OK(hipMemUnmap(whole, 2 * size));
    HIP_OK(hipMemExportToShareableHandle(&descriptor, handle, exportable.requestedHandleTypes, 0));
    HIP_OK(hipMemRelease(handle));
    HIP_OK(hipMemImportFromShareableHandle(&handle, &descriptor, exportable.requestedHandleTypes));
    close(descriptor);
    map_open(whole, 3 * size, handle);
    EXPECT_PATTERN(whole, 3 * size, 1);
    HIP_OK(hipMemRelease(handle));
    test_unmap_and_free(whole, 3 * size);
}

RH_TEST_ALONE(part_of_a_new_handle_is_mapped_with_no_memory_to_spare) {
    test_start_with_memory(256 * MIB);
    uint8_t *base = test_reserve(2 * MIB);
    hipMemGenericAllocationHandle_t handle;
    HIP_OK(hipMemCreate(&handle, 200 * MIB, &test_on_device, 0));
    map_open(base, 2 * MIB, handle);
    RH_EXPECT(test_free_memory() < 100 * MIB, "the rest of the handle no longer counts");
    HIP_OK(hipMemRelease(handle));
    test_unmap_and_free(base, 2 * MIB);
}

RH_TEST(a_copy_may_span_the_mappings_of_a_reservation) {
    const size_t size = granule();
    uint8_t *base = test_reserve(3 * size);
    for (size_t i = 0; i < 3; i++)
        test_map_new(base + i * size, size);
    HIP_OK(test_set_access(base, 3 * size, hipMemAccessFlagsProtReadWrite));
    test_write_pattern(base + 1, 3 * size - 2, 1);
    EXPECT_PATTERN(base + 1, 3 * size - 2, 1);
    HIP_OK(hipMemset(base + size - 2, 7, 4));
    EXPECT_BYTES(base + size - 2, "\7\7\7\7", 4);
    test_unmap_and_free(base, 3 * size);
}

RH_TEST(any_multiple_of_4_kib_can_be_mapped) {
    uint8_t *base = test_reserve(12 * KIB);
    test_map_new(base, 12 * KIB);
    HIP_OK(test_set_access(base, 12 * KIB, hipMemAccessFlagsProtReadWrite));
    test_write_pattern(base, 12 * KIB, 1);
    EXPECT_PATTERN(base, 12 * KIB, 1);
    test_unmap_and_free(base, 12 * KIB);
}

RH_TEST(access_to_a_mapping_is_enforced) {
    const size_t size = granule();
    uint8_t *base = test_reserve(size);
    uint32_t word = 5;
    test_map_new(base, size);
    HIP_EXPECT(hipMemcpy(&word, base, 4, hipMemcpyDeviceToHost), hipErrorUnknown);
    HIP_OK(test_set_access(base, size, hipMemAccessFlagsProtReadWrite));
    test_write(base, &word, 4);
    HIP_OK(test_set_access(base, size, hipMemAccessFlagsProtRead));
    HIP_EXPECT(hipMemcpy(base, &size, 4, hipMemcpyHostToDevice), hipErrorUnknown);
    HIP_EXPECT(hipMemset(base, 0, 4), hipErrorUnknown);
    EXPECT_BYTES(base, &word, 4);
    test_unmap_and_free(base, size);
}

RH_TEST(a_mapping_tells_its_access_and_gives_back_its_handle) {
    static const hipMemAccessFlags grants[] = {hipMemAccessFlagsProtNone, hipMemAccessFlagsProtRead,
                                               hipMemAccessFlagsProtReadWrite};
    const size_t size = granule();
    uint8_t *base = test_reserve(size);
    hipMemGenericAllocationHandle_t handle;
    hipMemAllocationProp properties = {.location.id = -1};
    test_map_new(base, size);
    for (size_t i = 0; i < RH_COUNT(grants); i++) {
        unsigned long long access = ~0ULL;
        if (i > 0)
            HIP_OK(test_set_access(base, size, grants[i]));
        HIP_OK(hipMemGetAccess(&access, &test_on_device.location, base + 5));
        RH_EXPECT(access == grants[i], "access %llu, not %d", access, grants[i]);
    }
    test_write_pattern(base, size, 1);
    HIP_OK(hipMemRetainAllocationHandle(&handle, base + 5));
    HIP_OK(hipMemUnmap(base, size));
    HIP_OK(hipMemGetAllocationPropertiesFromHandle(&properties, handle));
    EXPECT_BYTES(&properties, &test_on_device, offsetof(hipMemAllocationProp, allocFlags));
    map_open(base, size, handle);
    HIP_OK(hipMemRelease(handle));
    EXPECT_PATTERN(base, size, 1);
    test_unmap_and_free(base, size);
    HIP_EXPECT(hipMemRetainAllocationHandle(&handle, base), hipErrorInvalidValue);
}

RH_TEST(mapping_and_unmapping_wait_for_the_null_stream) {
    const size_t size = granule();
    uint8_t *base = test_reserve(size);
    const test_gate *gate = test_stall_briefly(NULL);
    test_map_new(base, size);
    RH_EXPECT(test_has_passed(gate), "mapping did not wait");
    gate = test_stall_briefly(NULL);
    test_unmap_and_free(base, size);
    RH_EXPECT(test_has_passed(gate), "unmapping did not wait");
}

RH_TEST(a_bad_handle_or_reservation_is_refused) {
    const size_t size = granule();
    hipMemGenericAllocationHandle_t handle;
    hipMemAllocationProp bad = test_on_device;
    void *base;
    HIP_EXPECT(hipMemCreate(&handle, 0, &test_on_device, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemCreate(&handle, size - 1, &test_on_device, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemCreate(&handle, size, &test_on_device, 1), hipErrorInvalidValue);
    HIP_EXPECT(hipMemCreate(NULL, size, &test_on_device, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemCreate(&handle, -size, &test_on_device, 0), hipErrorOutOfMemory);
    bad.type = hipMemAllocationTypeInvalid;
    HIP_EXPECT(hipMemCreate(&handle, size, &bad, 0), hipErrorInvalidValue);
    bad = test_on_device;
    bad.location.type = hipMemLocationTypeInvalid;
    HIP_EXPECT(hipMemCreate(&handle, size, &bad, 0), hipErrorInvalidValue);
    bad.location = (hipMemLocation){hipMemLocationTypeDevice, 99};
    HIP_EXPECT(hipMemCreate(&handle, size, &bad, 0), hipErrorInvalidDevice);
    HIP_EXPECT(hipMemAddressReserve(&base, 0, 0, NULL, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAddressReserve(&base, 5000, 0, NULL, 0), hipErrorInvalidValue);
    EXPECT_LOGGED("5000");
    HIP_EXPECT(hipMemAddressReserve(&base, size, 0, NULL, 1), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAddressReserve(&base, size, 3, NULL, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemAddressFree(&base, size), hipErrorInvalidValue);
}

RH_TEST(a_bad_mapping_is_refused) {
    const size_t size = 2 * granule();
    uint8_t *base = test_reserve(2 * size);
    hipMemGenericAllocationHandle_t handle;
    int word;
    HIP_OK(hipMemCreate(&handle, size, &test_on_device, 0));
    HIP_EXPECT(test_set_access(base, size, hipMemAccessFlagsProtRead), hipErrorInvalidValue);
    HIP_EXPECT(hipMemMap(base, size, size / 2, handle, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMemMap(base, size, 0, handle, 1), hipErrorInvalidValue);
    HIP_EXPECT(hipMemMap(base + size + size / 2, size, 0, handle, 0), hipErrorInvalidValue);
    HIP_OK(hipMemMap(base, size, 0, handle, 0));
    HIP_EXPECT(hipMemMap(base + size / 2, size, 0, handle, 0), hipErrorInvalidValue);
    HIP_EXPECT(test_set_access(base, size / 2, hipMemAccessFlagsProtRead), hipErrorInvalidValue);
    HIP_EXPECT(hipMemUnmap(base, size / 2), hipErrorInvalidValue);
    HIP_EXPECT(hipFree(base), hipErrorInvalidValue);
    HIP_OK(hipMemUnmap(base, size));
    HIP_EXPECT(hipMemUnmap(base, size), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy(&word, base, 4, hipMemcpyDeviceToHost), hipErrorInvalidValue);
    HIP_OK(hipMemRelease(handle));
    HIP_EXPECT(hipMemRelease(handle), hipErrorInvalidValue);
    HIP_OK(hipMemAddressFree(base, 2 * size));
}
