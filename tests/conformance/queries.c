// What the runtime says of itself, its devices, its contexts and its streams.
#include "support/hip_test.h"

#include <hip/hip_deprecated.h>
#include <string.h>

RH_TEST(a_device_describes_itself) {
    hipDeviceProp_t device;
    size_t free_bytes, total;
    HIP_OK(hipGetDeviceProperties(&device, 0));
    HIP_OK(hipMemGetInfo(&free_bytes, &total));
    RH_EXPECT(device.name[0] != '\0' && strncmp(device.gcnArchName, "gfx1100", 7) == 0, "%s, %s",
              device.name, device.gcnArchName);
    RH_EXPECT(device.totalGlobalMem == total && free_bytes <= total, "%zu of %zu", free_bytes,
              total);
    RH_EXPECT(device.warpSize == 32 && device.maxThreadsPerBlock == 1024, "odd limits");
    RH_EXPECT(device.multiProcessorCount > 0 &&
                  device.multiProcessorCount ==
                      test_device_attribute(hipDeviceAttributeMultiprocessorCount),
              "%d multiprocessors", device.multiProcessorCount);
}

RH_TEST(attributes_and_both_records_of_a_device_agree) {
    hipDeviceProp_t now;
    hipDeviceProp_tR0000 old;
    HIP_OK(hipGetDeviceProperties(&now, 0));
    HIP_OK(hipGetDevicePropertiesR0000(&old, 0));
    RH_EXPECT(strcmp(old.gcnArchName, "gfx1100") == 0 && strcmp(old.name, now.name) == 0, "names");
    RH_EXPECT(old.totalGlobalMem == now.totalGlobalMem && now.totalGlobalMem > 0, "memory");
    RH_EXPECT(test_device_attribute(hipDeviceAttributeWarpSize) == 32, "the warp size");
    RH_EXPECT(test_device_attribute(hipDeviceAttributeMaxGridDimY) == now.maxGridSize[1], "grid");
    RH_EXPECT(test_device_attribute(hipDeviceAttributeTotalGlobalMem) > 0, "it must not wrap");
    RH_EXPECT(test_device_attribute(hipDeviceAttributeImageSupport) == 0, "there are no textures");
    HIP_EXPECT(hipDeviceGetAttribute(&old.major, hipDeviceAttributeUnused1, 0),
               hipErrorInvalidValue);
}

RH_TEST(a_device_is_found_by_its_pci_address) {
    for (int device = 0; device < test_device_count(); device++) {
        char address[16];
        int found = -1;
        HIP_OK(hipDeviceGetPCIBusId(address, sizeof address, device));
        HIP_OK(hipDeviceGetByPCIBusId(&found, address));
        RH_EXPECT(found == device, "%s is device %d, not %d", address, found, device);
        HIP_EXPECT(hipDeviceGetPCIBusId(address, 12, device), hipErrorInvalidValue);
    }
    static const char *const malformed[] = {"",          "0", "0:", "0:0:0:0", "0000:00:00.0 ",
                                            "ffff:ff:ff"};
    for (size_t i = 0; i < RH_COUNT(malformed); i++)
        HIP_EXPECT(hipDeviceGetByPCIBusId(&(int){0}, malformed[i]), hipErrorInvalidValue);
}

RH_TEST_ALONE(hips_list_of_devices_chooses_among_rocrs) {
    char address[16];
    setenv("ROSEHIP_DEVICES", "cpu:4", 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    setenv("ROCR_VISIBLE_DEVICES", "1,3", 1);
    setenv("HIP_VISIBLE_DEVICES", "1,2,0", 1);
    HIP_OK(hipDeviceGetPCIBusId(address, sizeof address, 0));
    RH_EXPECT(test_device_count() == 1 && strcmp(address, "0000:03:00.0") == 0, "%s", address);
}

RH_TEST_ALONE(allocations_of_every_kind_have_their_own_ids) {
    uint32_t ids[TEST_KIND_COUNT] = {0};
    test_buffer buffers[TEST_KIND_COUNT];
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        buffers[kind] = test_buffer_create(kind, 1);
        HIP_EXPECT(hipPointerGetAttribute(&ids[kind], HIP_POINTER_ATTRIBUTE_BUFFER_ID,
                                          buffers[kind].bytes),
                   kind == TEST_PAGEABLE ? hipErrorInvalidValue : hipSuccess);
        for (test_kind earlier = 0; earlier < kind; earlier++)
            RH_EXPECT(ids[earlier] != ids[kind], "kinds %d and %d share an id", earlier, kind);
    }
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++)
        test_buffer_destroy(buffers[kind]);
}

RH_TEST(popping_a_context_returns_to_the_one_before) {
    const int last = test_device_count() - 1;
    hipCtx_t outer, inner, popped;
    int device = -1;
    HIP_OK(hipCtxCreate(&outer, 0, 0));
    HIP_OK(hipCtxCreate(&inner, 0, last));
    HIP_OK(hipGetDevice(&device));
    RH_EXPECT(device == last, "device %d", device);
    HIP_OK(hipCtxPopCurrent(&popped));
    HIP_OK(hipGetDevice(&device));
    RH_EXPECT(popped == inner && device == 0, "device %d", device);
    HIP_OK(hipCtxDestroy(outer));
    HIP_EXPECT(hipCtxPopCurrent(&popped), hipErrorInvalidContext);
    HIP_EXPECT(hipCtxPushCurrent((hipCtx_t)&device), hipErrorInvalidContext);
}

RH_TEST_ALONE(limits_read_back_until_a_reset) {
    size_t before, after;
    HIP_OK(hipDeviceGetLimit(&before, hipLimitStackSize));
    HIP_OK(hipDeviceSetLimit(hipLimitStackSize, before + KIB));
    HIP_OK(hipDeviceGetLimit(&after, hipLimitStackSize));
    RH_EXPECT(after >= before + KIB, "%zu after %zu", after, before);
    HIP_EXPECT(hipDeviceSetLimit(hipLimitStackSize, GIB), hipErrorInvalidValue);
    HIP_EXPECT(hipDeviceSetLimit(hipExtLimitScratchMax, 1), hipErrorUnsupportedLimit);
    HIP_OK(hipDeviceReset());
    HIP_OK(hipDeviceGetLimit(&after, hipLimitStackSize));
    RH_EXPECT(after == before, "%zu after the reset, not %zu", after, before);
}

RH_TEST(a_call_is_found_by_name_in_the_form_that_the_caller_expects) {
    typedef void (*any_call)(void);
    static const struct {
        const char *name;
        int version;
        uint64_t flags;
        any_call wanted;
    } rows[] = {
        {"hipMemcpy", 700, hipEnableDefault, (any_call)hipMemcpy},
        {"hipMemcpy", 700, hipEnablePerThreadDefaultStream, (any_call)hipMemcpy_spt},
        {"hipFree", 700, hipEnablePerThreadDefaultStream, (any_call)hipFree},
        {"hipGetDeviceProperties", 600, hipEnableDefault, (any_call)hipGetDevicePropertiesR0600},
        {"hipGetDeviceProperties", 507, hipEnableDefault, (any_call)hipGetDevicePropertiesR0000},
        {"hipMem", 700, hipEnableDefault, NULL},
        {"malloc", 700, hipEnableDefault, NULL},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        any_call got;
        hipDriverProcAddressQueryResult found;
        const bool exists = rows[i].wanted != NULL;
        test_context("row %zu", i);
        HIP_EXPECT(
            hipGetProcAddress(rows[i].name, (void **)&got, rows[i].version, rows[i].flags, &found),
            exists ? hipSuccess : hipErrorInvalidValue);
        RH_EXPECT(got == rows[i].wanted && exists == (found == HIP_GET_PROC_ADDRESS_SUCCESS),
                  "wrong");
    }
}

RH_TEST(an_unsupported_call_says_so_and_no_stream_captures) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusActive;
    HIP_EXPECT(hipStreamBeginCapture(NULL, hipStreamCaptureModeGlobal), hipErrorNotSupported);
    HIP_OK(hipStreamIsCapturing(NULL, &status));
    HIP_EXPECT(hipExtGetLastError(), hipSuccess);
    HIP_EXPECT(hipGetLastError(), hipErrorNotSupported);
    RH_EXPECT(status == hipStreamCaptureStatusNone, "status %d", status);
    RH_EXPECT(strcmp(hipGetErrorName(hipErrorNotSupported), "hipErrorNotSupported") == 0, "name");
}

RH_TEST(a_semaphore_call_names_a_bad_argument_and_otherwise_is_not_supported) {
    hipExternalSemaphore_t semaphore = NULL;
    const hipExternalSemaphoreWaitParams wait = {0};
    const hipExternalSemaphoreSignalParams signal = {0};
    HIP_EXPECT(hipWaitExternalSemaphoresAsync(NULL, &wait, 1, NULL), hipErrorInvalidValue);
    EXPECT_LOGGED("semaphores is NULL");
    HIP_EXPECT(hipSignalExternalSemaphoresAsync(&semaphore, NULL, 1, NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipWaitExternalSemaphoresAsync(&semaphore, &wait, 1, NULL), hipErrorNotSupported);
    HIP_EXPECT(hipSignalExternalSemaphoresAsync(&semaphore, &signal, 1, NULL),
               hipErrorNotSupported);
}

RH_TEST(a_streams_hints_read_back) {
    uint32_t mask[16] = {1};
    hipStreamAttrValue value = {.syncPolicy = hipSyncPolicyYield};
    hipStream_t masked, plain = test_stream_create(hipStreamDefault);
    HIP_OK(hipExtStreamCreateWithCUMask(&masked, 1, mask));
    HIP_OK(hipExtStreamGetCUMask(plain, RH_COUNT(mask), mask));
    int units = 0;
    for (size_t i = 0; i < RH_COUNT(mask); i++)
        units += __builtin_popcount(mask[i]);
    RH_EXPECT(units == test_device_attribute(hipDeviceAttributeMultiprocessorCount), "%d", units);
    HIP_OK(hipExtStreamGetCUMask(masked, RH_COUNT(mask), mask));
    RH_EXPECT(mask[0] == 1 && mask[1] == 0, "the mask is %#x, %#x", mask[0], mask[1]);
    HIP_OK(hipStreamSetAttribute(masked, hipStreamAttributeSynchronizationPolicy, &value));
    HIP_OK(hipStreamCopyAttributes(plain, masked));
    value.syncPolicy = hipSyncPolicyAuto;
    HIP_OK(hipStreamGetAttribute(plain, hipStreamAttributeSynchronizationPolicy, &value));
    RH_EXPECT(value.syncPolicy == hipSyncPolicyYield, "policy %d", value.syncPolicy);
    HIP_OK(hipStreamDestroy(masked));
    HIP_OK(hipStreamDestroy(plain));
}

RH_TEST(a_pointer_attribute_is_written_at_rocms_width) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 1000);
    uint64_t size = UINT64_MAX, mapped = UINT64_MAX, base = 0;
    hipPointer_attribute wanted[] = {HIP_POINTER_ATTRIBUTE_RANGE_SIZE, HIP_POINTER_ATTRIBUTE_MAPPED,
                                     HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR};
    HIP_OK(hipDrvPointerGetAttributes(3, wanted, (void *[]){&size, &mapped, &base},
                                      device.bytes + 999));
    RH_EXPECT(size == (UINT64_MAX << 32) + 1000 && mapped == (UINT64_MAX << 8) + 1, "the widths");
    RH_EXPECT(base == (uintptr_t)device.bytes, "the base");
    HIP_EXPECT(hipPointerGetAttribute(&base, HIP_POINTER_ATTRIBUTE_HOST_POINTER, device.bytes),
               hipErrorInvalidValue);
    test_buffer_destroy(device);
}
