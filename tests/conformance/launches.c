// Launches: their results, their checks, kernel faults, and binaries that hold only AMD's code.
#include "conformance/symbols.h"
#include "support/hip_test.h"
#include "support/registration_abi.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

RH_TEST(a_kernel_with_barriers_runs_on_every_device) {
    enum { BLOCKS = 100, THREADS = 256 };
    static uint32_t words[BLOCKS][THREADS];
    uint32_t sums[BLOCKS] = {0};
    test_pattern_write(words, sizeof words, 1);
    for (size_t i = 0; i < BLOCKS * THREADS; i++)
        sums[i / THREADS] += words[i / THREADS][i % THREADS];
    for (int device = test_device_count() - 1; device >= 0; device--) {
        HIP_OK(hipSetDevice(device));
        uint32_t *memory =
            (void *)test_buffer_create(TEST_DEVICE, sizeof sums + sizeof words).bytes;
        test_write(memory + BLOCKS, words, sizeof words);
        HIP_OK(test_launch_sum(memory, memory + BLOCKS, BLOCKS, NULL));
        EXPECT_BYTES(memory, sums, sizeof sums);
        HIP_OK(hipFree(memory));
    }
}

RH_TEST(a_bad_launch_is_refused) {
    static const struct {
        dim3 grid, block;
    } shapes[] = {
        {{0, 1, 1}, {1, 1, 1}},   {{1, 1, 1}, {1, 0, 1}},         {{1, 1, 1}, {1025, 1, 1}},
        {{1, 1, 1}, {32, 32, 2}}, {{1, 1, 1}, {65536, 65536, 1}}, {{1, UINT32_MAX, 1}, {1, 1, 1}},
    };
    const dim3 one = {1, 1, 1};
    for (size_t i = 0; i < RH_COUNT(shapes); i++) {
        test_context("shape %zu", i);
        HIP_EXPECT(test_launch_nothing(shapes[i].grid, shapes[i].block, 0, NULL),
                   hipErrorInvalidConfiguration);
    }
    HIP_EXPECT(test_launch_nothing(one, one, GIB, NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipLaunchKernel(&one, one, one, NULL, 0, NULL), hipErrorInvalidDeviceFunction);
    HIP_OK(test_launch_nothing(one, (dim3){1024, 1, 1}, 0, NULL));
    HIP_OK(hipDeviceSynchronize());
}

RH_TEST(a_function_tells_what_its_kernel_does_whatever_hints_it_is_given) {
    hipFunction_t function;
    hipFuncAttributes all;
    HIP_OK(hipGetFuncBySymbol(&function, test_kernel));
    HIP_OK(hipFuncGetAttributes(&all, test_kernel));
    const int most = all.maxDynamicSharedSizeBytes;
    HIP_OK(hipFuncSetAttribute(test_kernel, hipFuncAttributeMaxDynamicSharedMemorySize, most));
    HIP_EXPECT(
        hipFuncSetAttribute(test_kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 1 << 30),
        hipErrorInvalidValue);
    HIP_EXPECT(hipFuncSetAttribute(test_kernel, hipFuncAttributePreferredSharedMemoryCarveout, 101),
               hipErrorInvalidValue);
    HIP_OK(hipFuncSetCacheConfig(test_kernel, hipFuncCachePreferShared));
    HIP_OK(hipFuncSetSharedMemConfig(test_kernel, hipSharedMemBankSizeEightByte));
    HIP_EXPECT(hipFuncSetCacheConfig(test_kernel, 4), hipErrorInvalidValue);
    HIP_EXPECT(hipFuncSetSharedMemConfig(NULL, 0), hipErrorInvalidDeviceFunction);
    const int rows[][2] = {{HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, TEST_KERNEL_MAX_THREADS},
                           {HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, TEST_KERNEL_SHARED_BYTES},
                           {HIP_FUNC_ATTRIBUTE_NUM_REGS, all.numRegs},
                           {HIP_FUNC_ATTRIBUTE_PTX_VERSION, all.ptxVersion},
                           {HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most}};
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        int got = -1;
        HIP_OK(hipFuncGetAttribute(&got, (hipFunction_attribute)rows[i][0], function));
        RH_EXPECT(got == rows[i][1], "attribute %d is %d, not %d", rows[i][0], got, rows[i][1]);
    }
    HIP_EXPECT(hipFuncGetAttribute(&(int){0}, HIP_FUNC_ATTRIBUTE_MAX, function),
               hipErrorInvalidValue);
    RH_EXPECT(strcmp(hipKernelNameRef(function), "copy_rows") == 0, "the name is wrong");
}

RH_TEST(every_form_of_an_occupancy_query_gives_the_same_answer) {
    const size_t shared = (size_t)test_device_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock);
    hipFunction_t function;
    HIP_OK(hipGetFuncBySymbol(&function, test_kernel));
    for (int row = 0; row < 3; row++) {
        const size_t bytes = row == 1 ? shared / 2 : 0;
        const int limit = row == 2 ? 64 : 0;
        int fit[4] = {0}, grid[3] = {0}, block[3] = {0};
        test_context("%zu shared bytes, limit %d", bytes, limit);
        HIP_OK(hipOccupancyMaxPotentialBlockSize(grid, block, test_kernel, bytes, limit));
        HIP_OK(
            hipModuleOccupancyMaxPotentialBlockSize(grid + 1, block + 1, function, bytes, limit));
        HIP_OK(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid + 2, block + 2, function,
                                                                bytes, limit, hipOccupancyDefault));
        HIP_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(fit, test_kernel, *block, bytes));
        HIP_OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(fit + 1, test_kernel, *block,
                                                                     bytes, hipOccupancyDefault));
        HIP_OK(
            hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(fit + 2, function, *block, bytes));
        HIP_OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            fit + 3, function, *block, bytes, hipOccupancyDefault));
        RH_EXPECT(*block > 0 && *block <= (limit > 0 ? limit : TEST_KERNEL_MAX_THREADS) &&
                      *grid == *fit * test_device_attribute(hipDeviceAttributeMultiprocessorCount),
                  "%d blocks of %d threads, and %d fit together", *grid, *block, *fit);
        EXPECT_BYTES(fit + 1, fit, 3 * sizeof *fit);
        EXPECT_BYTES(grid + 1, grid, 2 * sizeof *grid);
        EXPECT_BYTES(block + 1, block, 2 * sizeof *block);
    }
}

RH_TEST(a_binary_with_only_amd_code_manages_memory_and_is_told_to_rebuild) {
    static const char bundle[64] = "__CLANG_OFFLOAD_BUNDLE__";
    static const test_binary_record record = {TEST_BINARY_MAGIC, 1, bundle, NULL};
    static char key, name[] = "_Z3amdv";
    const dim3 one = {1, 1, 1};
    void **binary = __hipRegisterFatBinary(&record);
    __hipRegisterFunction(binary, &key, name, name, UINT32_MAX, NULL, NULL, NULL, NULL, NULL);
    HIP_EXPECT(hipLaunchKernel(&key, one, one, NULL, 0, NULL), hipErrorNoBinaryForGpu);
    EXPECT_LOGGED("hipcc");
    test_round_trip(MIB);
    __hipUnregisterFatBinary(binary);
    HIP_EXPECT(hipLaunchKernel(&key, one, one, NULL, 0, NULL), hipErrorInvalidDeviceFunction);
}

void __hipRegisterTexture(void **binary, void *key, char *name, const char *name_again,
                          int dimensions, int normalized, int is_extern);
void __hipRegisterSurface(void **binary, void *key, char *name, const char *name_again,
                          int dimensions, int is_extern);

RH_TEST_ALONE(a_binarys_textures_start_nothing_before_main_and_leave_no_error) {
    static char key, name[] = "picture";
    __hipRegisterTexture(NULL, &key, name, name, 2, 0, 0);
    __hipRegisterSurface(NULL, &key, name, name, 2, 0);
    setenv("ROSEHIP_DEVICES", "cpu:3", true);
    HIP_EXPECT(hipGetLastError(), hipSuccess);
    RH_EXPECT(test_device_count() == 3, "the settings had been read already");
}

RH_TEST(among_thousands_of_kernels_each_is_found_until_its_binary_goes) {
    enum { KEYS = 10000 };
    static const char bundle[64] = "__CLANG_OFFLOAD_BUNDLE__";
    static const test_binary_record record = {TEST_BINARY_MAGIC, 1, bundle, NULL};
    static char keys[KEYS], names[KEYS][8];
    void **binary = __hipRegisterFatBinary(&record);
    for (int i = 0; i < KEYS; i++)
        __hipRegisterFunction(binary, &keys[i], names[i], names[i], 0, NULL, NULL, NULL, NULL,
                              NULL);
    for (int i = 0; i < 2 * KEYS; i++)
        RH_REQUIRE(hipKernelNameRefByPtr(&keys[i % KEYS], NULL) == names[i % KEYS], "key %d", i);
    RH_EXPECT(hipKernelNameRefByPtr(NULL, NULL) == NULL, "the null key has a kernel");
    __hipUnregisterFatBinary(binary);
    for (int i = 0; i < KEYS; i++)
        RH_REQUIRE(hipKernelNameRefByPtr(&keys[i], NULL) == NULL, "key %d is still known", i);
}

static void nest_configurations(size_t thread) {
    dim3 grid, block;
    size_t shared_bytes;
    hipStream_t stream;
    // The oldest four count as abandoned.
    for (unsigned depth = 1; depth <= 20; depth++)
        HIP_OK(hipConfigureCall((dim3){depth, 2, 3}, (dim3){4, 5, 6}, thread, NULL));
    for (unsigned depth = 20; depth > 4; depth--) {
        HIP_OK(__hipPopCallConfiguration(&grid, &block, &shared_bytes, &stream));
        RH_EXPECT(grid.x == depth && block.z == 6 && shared_bytes == thread, "depth %u", depth);
    }
    HIP_EXPECT(__hipPopCallConfiguration(&grid, &block, &shared_bytes, &stream),
               hipErrorMissingConfiguration);
    RH_EXPECT(grid.x == 0, "a stub would launch a grid of %u", grid.x);
}

RH_TEST(each_thread_nests_its_own_launch_configurations) {
    test_run_threads(nest_configurations, 3);
}

static uint32_t *page_without_access(void) {
    if (TEST_SANITIZED)
        test_skip("a sanitizer takes faults for itself");
    uint8_t *page = test_map(TEST_PAGE_BYTES);
    RH_REQUIRE(mprotect(page, TEST_PAGE_BYTES, PROT_NONE) == 0, "mprotect failed");
    return (uint32_t *)page;
}

RH_TEST_ALONE(after_a_kernel_fault_the_process_lives_and_every_call_gives_that_fault) {
    uint32_t *forbidden = page_without_access();
    const test_buffer device = test_buffer_create(TEST_DEVICE, 4 * MIB);
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    void *block;
    (void)test_launch_store(forbidden, 1, NULL); // It may have faulted by the time it returns.
    HIP_EXPECT(hipDeviceSynchronize(), hipErrorIllegalAddress);
    HIP_EXPECT(hipMalloc(&block, 1), hipErrorIllegalAddress);
    HIP_EXPECT(hipMemcpyAsync(&block, device.bytes, 8, hipMemcpyDefault, stream),
               hipErrorIllegalAddress);
    HIP_EXPECT(hipStreamSynchronize(stream), hipErrorIllegalAddress);
    HIP_EXPECT(test_launch_store((uint32_t *)device.bytes, 1, NULL), hipErrorIllegalAddress);
}

RH_TEST_ALONE(a_download_behind_a_kernel_fault_ends_with_that_fault) {
    uint32_t *forbidden = page_without_access();
    const test_buffer device = test_buffer_create(TEST_DEVICE, 40 * MIB);
    uint8_t *host = test_map(device.size);
    test_stall_briefly(NULL);
    (void)test_launch_store(forbidden, 1, NULL); // It may have faulted by the time it returns.
    HIP_EXPECT(hipMemcpy(host, device.bytes, device.size, hipMemcpyDeviceToHost),
               hipErrorIllegalAddress);
}

typedef struct {
    atomic_int calls;
    _Atomic hipError_t error;
} callback_record;

static void record_callback(hipStream_t stream, hipError_t error, void *record) {
    (void)stream;
    ((callback_record *)record)->error = error;
    ((callback_record *)record)->calls++;
}

// The host makes no call meanwhile, as in a program that sleeps until its callback comes.
RH_TEST_ALONE(a_callback_behind_a_kernel_fault_runs_once_and_gets_that_fault) {
    static callback_record before, after;
    uint32_t *forbidden = page_without_access();
    test_gate *gate = test_stall(NULL);
    HIP_OK(hipStreamAddCallback(NULL, record_callback, &before, 0));
    HIP_OK(test_launch_store(forbidden, 1, NULL));
    HIP_OK(hipStreamAddCallback(NULL, record_callback, &after, 0));
    test_release(gate);
    RH_AWAIT(after.calls > 0, "the callback never came");
    HIP_EXPECT(before.error, hipSuccess);
    HIP_EXPECT(after.error, hipErrorIllegalAddress);
    HIP_EXPECT(hipDeviceSynchronize(), hipErrorIllegalAddress);
    RH_EXPECT(before.calls == 1 && after.calls == 1, "%d and %d calls", before.calls, after.calls);
}

// The stream never reaches its record, and another stream waits for that.
static hipEvent_t shared_event_behind_a_fault(void) {
    uint32_t *forbidden = page_without_access();
    hipStream_t follower = test_stream_create(hipStreamNonBlocking);
    hipEvent_t event;
    HIP_OK(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
    test_gate *gate = test_stall(NULL);
    HIP_OK(test_launch_store(forbidden, 1, NULL));
    HIP_OK(hipEventRecord(event, NULL));
    HIP_OK(hipStreamWaitEvent(follower, event, 0));
    test_release(gate);
    return event;
}

RH_TEST_ALONE(a_wait_for_a_shared_event_behind_a_kernel_fault_ends_with_that_fault) {
    HIP_EXPECT(hipEventSynchronize(shared_event_behind_a_fault()), hipErrorIllegalAddress);
}

RH_TEST_ALONE(polling_a_shared_event_behind_a_kernel_fault_ends_with_that_fault) {
    hipEvent_t event = shared_event_behind_a_fault();
    RH_AWAIT(hipEventQuery(event) == hipErrorIllegalAddress, "the fault never showed");
}

#define HANDLED_STATUS 42

static void leave_as_handled(int number) {
    (void)number;
    _exit(HANDLED_STATUS);
}

static void fault_on_the_host(void *forbidden) {
    signal(SIGSEGV, leave_as_handled);
    test_round_trip(KIB);
    *(volatile uint32_t *)forbidden = 1;
}

RH_TEST_ALONE(a_fault_on_the_host_reaches_the_programs_own_handler) {
    const int status = test_fork(fault_on_the_host, page_without_access());
    RH_EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == HANDLED_STATUS, "status %#x", status);
}
