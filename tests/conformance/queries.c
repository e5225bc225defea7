// What the runtime says of itself, its devices, its contexts and its streams.
#include "support/hip_test.h"

#include <hip/hip_deprecated.h>
#include <hip/hip_version.h>
#include <string.h>

// What a binary of HIP 5 calls. The headers give these names to the newer forms.
hipError_t old_properties(hipDeviceProp_tR0000 *, int) __asm__("hipGetDeviceProperties");
hipError_t old_choice(int *, const hipDeviceProp_tR0000 *) __asm__("hipChooseDevice");

RH_TEST(the_runtime_gives_its_version_and_names_its_calls_and_errors) {
    int runtime = 0, driver = 0, matches = 0;
    const char *text = "";
    HIP_OK(hipRuntimeGetVersion(&runtime));
    HIP_OK(hipDriverGetVersion(&driver));
    RH_EXPECT(runtime == HIP_VERSION && driver == HIP_VERSION, "%d and %d", runtime, driver);
    for (uint32_t id = 0; id < 1024; id++)
        matches += strcmp(hipApiName(id), "hipMalloc") == 0;
    RH_EXPECT(matches == 1, "hipMalloc has %d numbers", matches);
    RH_EXPECT(!strcmp(hipApiName(0), "unknown") && !strcmp(hipApiName(UINT32_MAX), "unknown"),
              "a reserved number has a name");
    HIP_OK(hipDrvGetErrorString(hipErrorInvalidValue, &text));
    RH_EXPECT(strcmp(text, "invalid argument") == 0, "%s", text);
    text = hipGetErrorString(hipErrorOutOfMemory);
    RH_EXPECT(strcmp(text, "out of memory") == 0, "%s", text);
    HIP_EXPECT(hipDrvGetErrorString((hipError_t)12345, &text), hipErrorInvalidValue);
}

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

RH_TEST(single_queries_agree_with_each_devices_record) {
    hipUUID uuid = {0}, previous;
    for (int i = 0; i < test_device_count(); i++) {
        hipDeviceProp_t record;
        hipDeviceProp_tR0000 old;
        hipDevice_t device = -1;
        char name[sizeof record.name];
        size_t total = 0;
        int major = -1, minor = -1;
        previous = uuid;
        HIP_OK(hipGetDeviceProperties(&record, i));
        HIP_OK(hipDeviceGet(&device, i));
        HIP_OK(old_properties(&old, device));
        HIP_OK(hipDeviceGetName(name, sizeof name, device));
        HIP_OK(hipDeviceTotalMem(&total, device));
        HIP_OK(hipDeviceComputeCapability(&major, &minor, device));
        HIP_OK(hipDeviceGetUuid(&uuid, device));
        RH_EXPECT(device == i && total == record.totalGlobalMem, "%d has %zu bytes", device, total);
        RH_EXPECT(!strcmp(name, record.name) && !strcmp(old.gcnArchName, "gfx1100"), "%s", name);
        RH_EXPECT(major == record.major && minor == record.minor, "%d.%d", major, minor);
        EXPECT_BYTES(&uuid, &record.uuid, sizeof uuid);
        RH_EXPECT(memcmp(&uuid, &previous, sizeof uuid) != 0, "device %d repeats a UUID", i);
    }
    HIP_EXPECT(hipDeviceGet(&(hipDevice_t){0}, test_device_count()), hipErrorInvalidDevice);
}

// The devices are alike, so the first is as good as any.
RH_TEST(a_device_is_chosen_by_either_record) {
    int chosen[] = {-1, -1, -1};
    HIP_OK(hipChooseDevice(&chosen[0], &(hipDeviceProp_t){.major = 1}));
    HIP_OK(hipChooseDeviceR0000(&chosen[1], &(hipDeviceProp_tR0000){.major = 1}));
    HIP_OK(old_choice(&chosen[2], &(hipDeviceProp_tR0000){.totalGlobalMem = SIZE_MAX}));
    EXPECT_BYTES(chosen, (int[3]){0}, sizeof chosen);
    HIP_EXPECT(hipChooseDevice(chosen, NULL), hipErrorInvalidValue);
}

static int current_device(void) {
    int device = -1, of_context = -2;
    HIP_OK(hipGetDevice(&device));
    HIP_OK(hipCtxGetDevice(&of_context));
    RH_EXPECT(device == of_context, "the context of device %d is on %d", device, of_context);
    return device;
}

RH_TEST_ALONE(the_first_valid_device_serves_until_the_thread_sets_one) {
    int list[] = {test_device_count() - 1, test_device_count()};
    HIP_EXPECT(hipSetValidDevices(&list[1], 1), hipErrorInvalidDevice);
    HIP_OK(hipSetValidDevices(list, 1));
    RH_EXPECT(current_device() == list[0], "the list was ignored");
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipSetValidDevices(list, 1));
    RH_EXPECT(current_device() == 0, "the list overrode hipSetDevice");
}

RH_TEST_ALONE(a_device_is_a_peer_of_others_and_not_of_itself) {
    int can = -1, supported = -1;
    uint32_t link, hops = 0;
    hipCtx_t peer;
    HIP_OK(hipDeviceCanAccessPeer(&can, 0, 0));
    RH_EXPECT(can == 0, "a device is its own peer");
    HIP_EXPECT(hipDeviceCanAccessPeer(&can, 0, test_device_count()), hipErrorInvalidDevice);
    HIP_EXPECT(hipDeviceGetP2PAttribute(&supported, hipDevP2PAttrAccessSupported, 0, 0),
               hipErrorInvalidDevice);
    if (test_device_count() < 2)
        return;
    HIP_OK(hipDeviceCanAccessPeer(&can, 0, 1));
    HIP_OK(hipDeviceGetP2PAttribute(&supported, hipDevP2PAttrAccessSupported, 0, 1));
    HIP_OK(hipExtGetLinkTypeAndHopCount(0, 1, &link, &hops));
    RH_EXPECT(can == 1 && supported == 1 && hops == 1, "%d, %d, %u hops", can, supported, hops);
    HIP_OK(hipSetDevice(1));
    uint32_t *word = (void *)test_buffer_create(TEST_DEVICE, 4).bytes;
    HIP_OK(hipCtxGetCurrent(&peer));
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipCtxEnablePeerAccess(peer, 0));
    HIP_EXPECT(hipDeviceEnablePeerAccess(1, 0), hipErrorPeerAccessAlreadyEnabled);
    HIP_OK(test_launch_store(word, 42, NULL));
    EXPECT_BYTES(word, &(uint32_t){42}, 4);
    HIP_OK(hipCtxDisablePeerAccess(peer));
    HIP_EXPECT(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);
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

RH_TEST_ALONE(a_primary_context_stands_for_its_device) {
    const int last = test_device_count() - 1;
    hipCtx_t primary, current;
    unsigned flags = 1;
    int active = 0;
    HIP_OK(hipDevicePrimaryCtxRetain(&primary, last));
    RH_EXPECT(current_device() == 0, "retaining a context made it current");
    HIP_OK(hipCtxSetCurrent(primary));
    HIP_OK(hipCtxGetCurrent(&current));
    RH_EXPECT(current == primary && current_device() == last, "another context is current");
    const test_buffer old = test_buffer_create(TEST_DEVICE, 1);
    const test_gate *gate = test_stall_briefly(test_stream_create(hipStreamNonBlocking));
    HIP_OK(hipCtxSynchronize());
    RH_EXPECT(test_has_passed(gate), "the context did not wait");
    HIP_OK(hipDevicePrimaryCtxGetState(last, &flags, &active));
    RH_EXPECT(flags == 0 && active == 1, "flags %#x, active %d", flags, active);
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipDevicePrimaryCtxRelease(last));
    HIP_EXPECT(hipDevicePrimaryCtxRelease(last + 1), hipErrorInvalidDevice);
    HIP_OK(hipDevicePrimaryCtxReset(last));
    HIP_EXPECT(hipFree(old.bytes), hipErrorInvalidValue);
    RH_EXPECT(current_device() == 0, "the reset changed the current device");
}

static void expect_flags(int device, unsigned wanted) {
    unsigned flags[] = {~0U, ~0U, ~0U};
    HIP_OK(hipDevicePrimaryCtxGetState(device, &flags[0], &(int){0}));
    HIP_OK(hipSetDevice(device));
    HIP_OK(hipGetDeviceFlags(&flags[1]));
    HIP_OK(hipCtxGetFlags(&flags[2]));
    for (size_t i = 0; i < RH_COUNT(flags); i++)
        RH_EXPECT(flags[i] == wanted, "query %zu gives %#x, not %#x", i, flags[i], wanted);
}

RH_TEST_ALONE(a_devices_flags_read_back_until_a_reset) {
    const int last = test_device_count() - 1;
    HIP_OK(hipDevicePrimaryCtxSetFlags(last, hipDeviceScheduleYield));
    expect_flags(last, hipDeviceScheduleYield);
    HIP_OK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync | hipDeviceMapHost));
    HIP_EXPECT(hipSetDeviceFlags(0x100), hipErrorInvalidValue);
    expect_flags(last, hipDeviceScheduleBlockingSync); // ROCm keeps only the way to wait.
    test_round_trip(KIB);
    expect_flags(0, last == 0 ? hipDeviceScheduleBlockingSync : hipDeviceScheduleAuto);
    HIP_OK(hipDevicePrimaryCtxReset(last));
    expect_flags(last, hipDeviceScheduleAuto);
}

RH_TEST(cache_and_bank_hints_are_checked_and_not_kept) {
    static const struct {
        hipError_t (*set_cache)(hipFuncCache_t), (*get_cache)(hipFuncCache_t *);
        hipError_t (*set_banks)(hipSharedMemConfig), (*get_banks)(hipSharedMemConfig *);
    } rows[] = {
        {hipDeviceSetCacheConfig, hipDeviceGetCacheConfig, hipDeviceSetSharedMemConfig,
         hipDeviceGetSharedMemConfig},
        {hipCtxSetCacheConfig, hipCtxGetCacheConfig, hipCtxSetSharedMemConfig,
         hipCtxGetSharedMemConfig},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        hipFuncCache_t cache = hipFuncCachePreferEqual;
        hipSharedMemConfig banks = hipSharedMemBankSizeDefault;
        test_context("row %zu", i);
        HIP_OK(rows[i].set_cache(hipFuncCachePreferL1));
        HIP_OK(rows[i].set_banks(hipSharedMemBankSizeEightByte));
        HIP_EXPECT(rows[i].set_cache(4), hipErrorInvalidValue);
        HIP_EXPECT(rows[i].set_banks(3), hipErrorInvalidValue);
        HIP_OK(rows[i].get_cache(&cache));
        HIP_OK(rows[i].get_banks(&banks));
        RH_EXPECT(cache == hipFuncCachePreferNone && banks == hipSharedMemBankSizeFourByte,
                  "cache %d, banks %d", cache, banks);
    }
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

RH_TEST(a_per_thread_lookup_finds_per_thread_twins_unless_told_otherwise) {
    for (uint64_t flags = hipEnableDefault; flags <= hipEnablePerThreadDefaultStream; flags++) {
        __typeof__(hipMemset) *plain, *twins[2];
        hipDriverEntryPointQueryResult found = hipDriverEntryPointSymbolNotFound;
        test_context("flags %d", (int)flags);
        HIP_OK(hipGetDriverEntryPoint("hipMemset", (void **)&plain, flags, &found));
        HIP_OK(hipGetDriverEntryPoint_spt("hipMemset", (void **)&twins[0], flags, NULL));
        HIP_OK(hipGetProcAddress_spt("hipMemset", (void **)&twins[1], 700, flags, NULL));
        RH_EXPECT(found == hipDriverEntryPointSuccess, "result %d", found);
        RH_EXPECT((plain == hipMemset_spt) == (flags == hipEnablePerThreadDefaultStream), "plain");
        for (size_t i = 0; i < RH_COUNT(twins); i++)
            RH_EXPECT(twins[i] == (flags == hipEnableLegacyStream ? hipMemset : hipMemset_spt),
                      "twin %zu", i);
        (void)hipGetDriverEntryPoint("hipMem", (void **)&plain, flags, &found);
        RH_EXPECT(plain == NULL && found == hipDriverEntryPointSymbolNotFound, "result %d", found);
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

RH_TEST(every_query_of_capture_finds_none_and_checks_its_stream) {
    hipStream_t gone = test_stream_create(hipStreamDefault);
    HIP_OK(hipStreamDestroy(gone));
    for (int bad = 0; bad < 2; bad++) {
        hipStream_t stream = bad ? gone : NULL;
        const hipError_t wanted = bad ? hipErrorContextIsDestroyed : hipSuccess;
        hipStreamCaptureStatus got[5] = {1, 1, 1, 1, 1};
        unsigned long long id;
        HIP_EXPECT(hipStreamIsCapturing_spt(stream, &got[0]), wanted);
        HIP_EXPECT(hipStreamGetCaptureInfo(stream, &got[1], &id), wanted);
        HIP_EXPECT(hipStreamGetCaptureInfo_spt(stream, &got[2], &id), wanted);
        HIP_EXPECT(hipStreamGetCaptureInfo_v2(stream, &got[3], &id, NULL, NULL, NULL), wanted);
        HIP_EXPECT(hipStreamGetCaptureInfo_v2_spt(stream, &got[4], &id, NULL, NULL, NULL), wanted);
        for (size_t i = 0; i < RH_COUNT(got); i++)
            RH_EXPECT(bad || got[i] == hipStreamCaptureStatusNone, "query %zu", i);
    }
}

static void exchange_capture_modes(size_t thread) {
    hipStreamCaptureMode modes[] = {hipStreamCaptureModeRelaxed, hipStreamCaptureModeThreadLocal,
                                    3};
    HIP_OK(hipThreadExchangeStreamCaptureMode(&modes[0]));
    HIP_EXPECT(hipThreadExchangeStreamCaptureMode(&modes[2]), hipErrorInvalidValue);
    HIP_OK(hipThreadExchangeStreamCaptureMode(&modes[1]));
    RH_EXPECT(modes[0] == hipStreamCaptureModeGlobal && modes[1] == hipStreamCaptureModeRelaxed,
              "thread %zu had modes %d and %d", thread, modes[0], modes[1]);
}

RH_TEST(each_thread_has_a_capture_mode_of_its_own) {
    test_run_threads(exchange_capture_modes, 2);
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

// A priority outside the range is clamped, and a lower number is more urgent.
RH_TEST(a_stream_tells_its_flags_priority_device_and_id) {
    const int last = test_device_count() - 1;
    int least = -1, greatest = 1;
    unsigned long long ids[4] = {0};
    HIP_OK(hipDeviceGetStreamPriorityRange(&least, &greatest));
    RH_EXPECT(greatest <= 0 && least >= 0, "priorities run from %d to %d", least, greatest);
    struct {
        hipStream_t stream;
        unsigned flags;
        int priority, device;
    } rows[] = {{NULL, hipStreamNonBlocking, greatest, last},
                {NULL, hipStreamDefault, least, last},
                {NULL, hipStreamDefault, 0, 0},
                {hipStreamPerThread, hipStreamDefault, 0, 0}};
    HIP_OK(hipSetDevice(last));
    HIP_OK(hipStreamCreateWithPriority(&rows[0].stream, rows[0].flags, greatest - 1));
    HIP_OK(hipStreamCreateWithPriority(&rows[1].stream, rows[1].flags, least + 1));
    HIP_OK(hipSetDevice(0));
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        unsigned flags[] = {9, 9};
        int priorities[] = {9, 9}, device = -1;
        test_context("row %zu", i);
        HIP_OK(hipStreamGetFlags_spt(rows[i].stream, &flags[0]));
        HIP_OK(hipStreamGetFlags(rows[i].stream ? rows[i].stream : hipStreamLegacy, &flags[1]));
        HIP_OK(hipStreamGetPriority_spt(rows[i].stream, &priorities[0]));
        HIP_OK(hipStreamGetPriority(rows[i].stream, &priorities[1]));
        HIP_OK(hipStreamGetDevice(rows[i].stream, &device));
        HIP_OK(hipStreamGetId(rows[i].stream, &ids[i]));
        for (size_t form = 0; form < 2; form++)
            RH_EXPECT(flags[form] == rows[i].flags && priorities[form] == rows[i].priority,
                      "flags %u, priority %d", flags[form], priorities[form]);
        RH_EXPECT(device == rows[i].device && hipGetStreamDeviceId(rows[i].stream) == device,
                  "device %d", device);
        for (size_t earlier = 0; earlier < i; earlier++)
            RH_EXPECT(ids[earlier] != ids[i], "row %zu has the same id", earlier);
        if (i < 2)
            HIP_OK(hipStreamDestroy(rows[i].stream));
    }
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
