// Bad input to allocations, queries, copies and fills gets HIP's error, and harms nothing.
#include "support/hip_test.h"

RH_TEST(a_bad_allocation_is_refused) {
    void *block = &block;
    HIP_OK(hipMalloc(&block, 0));
    RH_EXPECT(block == NULL, "got %p", block);
    block = &block;
    HIP_OK(hipHostMalloc(&block, 0, 0));
    RH_EXPECT(block == NULL, "got %p", block);
    HIP_EXPECT(hipMallocManaged(&block, 0, hipMemAttachGlobal), hipErrorInvalidValue);
    HIP_EXPECT(hipMalloc(NULL, 1), hipErrorInvalidValue);
    HIP_EXPECT(hipHostMalloc(NULL, 1, 0), hipErrorInvalidValue);
    for (size_t size = SIZE_MAX; size >= (size_t)1 << 44; size /= 15) {
        test_context("%zu bytes", size);
        HIP_EXPECT(hipMalloc(&block, size), hipErrorOutOfMemory);
        HIP_EXPECT(hipHostMalloc(&block, size, 0), hipErrorOutOfMemory);
    }
    HIP_EXPECT(hipMallocManaged(&block, SIZE_MAX, hipMemAttachGlobal), hipErrorOutOfMemory);
    HIP_EXPECT(hipHostMalloc(&block, 1, hipHostMallocCoherent | hipHostMallocNonCoherent),
               hipErrorInvalidValue);
    HIP_EXPECT(hipMallocManaged(&block, 1, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipMallocManaged(&block, 1, hipMemAttachGlobal | hipMemAttachHost),
               hipErrorInvalidValue);
}

RH_TEST(a_bad_free_is_refused) {
    int on_stack;
    HIP_OK(hipFree(NULL));
    HIP_OK(hipHostFree(NULL));
    HIP_EXPECT(hipFree(&on_stack), hipErrorInvalidValue);
    EXPECT_LOGGED("hipFree");
    EXPECT_LOGGED("%p", (void *)&on_stack);
    HIP_EXPECT(hipHostFree(&on_stack), hipErrorInvalidValue);
    HIP_EXPECT(hipFree((void *)-1), hipErrorInvalidValue);
    const test_buffer device = test_buffer_create(TEST_DEVICE, KIB);
    const test_buffer pinned = test_buffer_create(TEST_PINNED, KIB);
    HIP_EXPECT(hipFree(device.bytes + 256), hipErrorInvalidValue);
    HIP_EXPECT(hipHostFree(pinned.bytes + 256), hipErrorInvalidValue);
    test_buffer_destroy(device);
    test_buffer_destroy(pinned);
    HIP_EXPECT(hipFree(device.bytes), hipErrorInvalidValue);
    HIP_EXPECT(hipHostFree(pinned.bytes), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy(device.bytes, &on_stack, 4, hipMemcpyDefault), hipErrorInvalidValue);
    HIP_EXPECT(hipMemset(device.bytes, 0, 4), hipErrorInvalidValue);
}

RH_TEST(queries_of_unknown_memory_say_so) {
    hipPointerAttribute_t found;
    void *pointer;
    size_t size;
    HIP_OK(hipPointerGetAttributes(&found, &size));
    RH_EXPECT(found.type == hipMemoryTypeUnregistered && found.device == -2, "type %d on device %d",
              found.type, found.device);
    HIP_EXPECT(hipPointerGetAttributes(&found, NULL), hipSuccess);
    HIP_EXPECT(hipPointerGetAttributes(NULL, &size), hipErrorInvalidValue);
    HIP_EXPECT(hipMemGetAddressRange(&pointer, &size, &size), hipErrorNotFound);
    HIP_EXPECT(hipHostGetDevicePointer(&pointer, &size, 0), hipErrorInvalidValue);
    const test_buffer device = test_buffer_create(TEST_DEVICE, KIB);
    HIP_EXPECT(hipMemGetAddressRange(NULL, NULL, device.bytes), hipSuccess);
    HIP_EXPECT(hipMemGetInfo(NULL, NULL), hipSuccess);
    test_buffer_destroy(device);
}

RH_TEST(a_copy_past_the_end_of_an_allocation_is_refused_whole) {
    const test_buffer host = test_buffer_create(TEST_PAGEABLE, 4 * KIB);
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        if (kind == TEST_PAGEABLE)
            continue;
        test_context("%s memory", test_kind_names[kind]);
        const test_buffer known = test_buffer_create(kind, 1000);
        uint8_t *bytes = known.bytes;
        test_write_pattern(bytes, 1000, 1);
        HIP_EXPECT(hipMemcpy(bytes, host.bytes, 1001, hipMemcpyDefault), hipErrorInvalidValue);
        HIP_EXPECT(hipMemcpy(host.bytes, bytes + 999, 2, hipMemcpyDefault), hipErrorInvalidValue);
        HIP_EXPECT(hipMemcpyAsync(bytes + 1, host.bytes, SIZE_MAX, hipMemcpyDefault, NULL),
                   hipErrorInvalidValue);
        HIP_EXPECT(hipMemcpy2D(bytes, 100, host.bytes, 100, 1, 11, hipMemcpyDefault),
                   hipErrorInvalidValue);
        HIP_EXPECT(hipMemcpy2D(bytes, 16, host.bytes, 16, 1, SIZE_MAX / 16 + 2, hipMemcpyDefault),
                   hipErrorInvalidValue);
        HIP_EXPECT(hipMemset(bytes + 1, 0, 1000), hipErrorInvalidValue);
        HIP_EXPECT(hipMemsetD32(bytes, 0, SIZE_MAX / 4 + 2), hipErrorInvalidValue);
        EXPECT_PATTERN(bytes, 1000, 1);
        test_buffer_destroy(known);
    }
    test_buffer_destroy(host);
}

RH_TEST(a_bad_copy_or_fill_is_refused) {
    uint8_t host[2][256] = {0};
    uint8_t *device = test_buffer_create(TEST_DEVICE, KIB).bytes;
    const size_t too_wide = (size_t)test_device_attribute(hipDeviceAttributeMaxPitch) + 1;
    HIP_EXPECT(hipMemcpy(NULL, NULL, 0, hipMemcpyDefault), hipSuccess);
    HIP_EXPECT(hipMemcpy(NULL, host, 1, hipMemcpyDefault), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy(device, NULL, 1, hipMemcpyDefault), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy(device, host, 1, (hipMemcpyKind)5), hipErrorInvalidMemcpyDirection);
    HIP_EXPECT(hipMemcpy(host[0], device, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy(device, host[0], 1, hipMemcpyDeviceToHost), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy(host[0], host[1], 1, hipMemcpyDeviceToDevice), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpy2D(device, 8, host, 16, 9, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
    HIP_EXPECT(hipMemcpy2D(device, 16, host, 8, 9, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
    HIP_EXPECT(hipMemcpy2D(device, too_wide, host, 8, 8, 1, hipMemcpyDefault),
               hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpyPeer(device, 99, device + 8, 0, 8), hipErrorInvalidDevice);
    HIP_EXPECT(hipMemcpyPeer(device, 0, device + 8, -1, 8), hipErrorInvalidDevice);
    HIP_EXPECT(hipMemset(NULL, 0, 1), hipErrorInvalidValue);
    HIP_EXPECT(hipMemset(host, 0, 1), hipErrorInvalidValue);
    for (size_t rows = 0; rows < 3; rows++)
        HIP_EXPECT(hipMemset3D((hipPitchedPtr){device, 16, 16, rows}, 0, (hipExtent){8, 3, 2}),
                   hipErrorInvalidValue);
    HIP_OK(hipFree(device));
}

RH_TEST(the_pointers_decide_when_the_kind_is_merely_wrong) {
    uint8_t sent[64], back[64];
    uint8_t *device = test_buffer_create(TEST_DEVICE, KIB).bytes;
    test_pattern_write(sent, 64, 1);
    HIP_OK(hipMemcpy(device, sent, 64, hipMemcpyHostToHost));
    HIP_OK(hipMemcpy(device + 64, device, 64, hipMemcpyHostToDevice));
    HIP_OK(hipMemcpy(device + 128, device + 64, 64, hipMemcpyDeviceToDeviceNoCU));
    HIP_OK(hipMemcpy(back, device + 128, 64, hipMemcpyDeviceToDevice));
    EXPECT_PATTERN(back, 64, 1);
    HIP_OK(hipFree(device));
}

RH_TEST(a_bad_device_is_refused) {
    hipDeviceProp_t properties;
    int value;
    HIP_EXPECT(hipSetDevice(-1), hipErrorInvalidDevice);
    HIP_EXPECT(hipSetDevice(test_device_count()), hipErrorInvalidDevice);
    HIP_EXPECT(hipGetDeviceProperties(&properties, 99), hipErrorInvalidDevice);
    HIP_EXPECT(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 99),
               hipErrorInvalidDevice);
    HIP_EXPECT(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
    HIP_EXPECT(hipDeviceDisablePeerAccess(0), hipErrorInvalidDevice);
    HIP_EXPECT(hipGetDeviceCount(NULL), hipErrorInvalidValue);
    HIP_OK(hipGetDevice(&value));
    RH_EXPECT(value == 0, "device %d is current", value);
}

static void expect_no_error(size_t thread) {
    (void)thread;
    HIP_EXPECT(hipPeekAtLastError(), hipSuccess);
}

RH_TEST(each_thread_keeps_its_last_error_until_it_is_read) {
    void *block;
    (void)hipGetLastError();
    HIP_EXPECT(hipMalloc(&block, (size_t)4 << 50), hipErrorOutOfMemory);
    HIP_EXPECT(hipDeviceSynchronize(), hipSuccess);
    test_run_threads(expect_no_error, 1);
    HIP_EXPECT(hipPeekAtLastError(), hipErrorOutOfMemory);
    HIP_EXPECT(hipGetLastError(), hipErrorOutOfMemory);
    HIP_EXPECT(hipGetLastError(), hipSuccess);

    test_gate *gate = test_stall(NULL);
    HIP_EXPECT(hipStreamQuery(NULL), hipErrorNotReady);
    HIP_EXPECT(hipGetLastError(), hipSuccess);
    test_release(gate);
    HIP_EXPECT(hipSetDevice(-1), hipErrorInvalidDevice);
    HIP_OK(hipDeviceSynchronize());
    HIP_EXPECT(hipExtGetLastError(), hipSuccess);
}
