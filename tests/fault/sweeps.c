// Fails the Nth request to the system or the driver, for every N, each time in a new process.
// A call must then take a slower route, or give an error and work when it is made again. Either
// way the bytes are right and nothing leaks.
#include "fault/injector.h"
#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SWEEP_ENDED_STATUS 77
#define SIZE (MIB + 4099)
#define DEVICE_BYTES (256 * MIB)

typedef enum { SYSTEM_ONCE, SYSTEM_LASTING, DRIVER_ONCE } fault_kind;

typedef struct {
    void (*scenario)(void);
    fault_kind kind;
    size_t nth;
} trial;

static const trial *current;
static bool fired;
// Taken before the faults begin, since this program's own requests would fail too.
static uint8_t *host, *back;

static bool disarm(void) {
    fired |= current->kind == DRIVER_ONCE ? fake_cuda_find()->fail_call(0) : fault_disarm();
    return fired;
}

static bool kernel_queued;

// Work that cannot run, though its call has already succeeded, is a fault of the device: a copy
// that the driver refuses, or a CPU kernel that gets no memory to run in.
static bool must_retry(const char *call, hipError_t status, int attempt) {
    if (status == hipSuccess)
        return false;
    RH_REQUIRE(disarm(), "%s gave %s with no fault", call, hipGetErrorName(status));
    if (status == hipErrorLaunchFailure && (current->kind == DRIVER_ONCE || kernel_queued))
        exit(EXIT_SUCCESS);
    RH_REQUIRE(status == hipErrorOutOfMemory && attempt == 1, "%s gave %s at attempt %d", call,
               hipGetErrorName(status), attempt);
    return true;
}

#define ATTEMPT(call) ((void)(must_retry(#call, (call), 1) && must_retry(#call, (call), 2)))

static void expect_back(size_t size) {
    RH_EXPECT(memcmp(back, host, size) == 0, "wrong bytes");
    memset(back, 0, size);
}

static void send_through(void *device, size_t size, hipStream_t stream) {
    ATTEMPT(hipMemcpyAsync(device, host, size, hipMemcpyDefault, stream));
    ATTEMPT(hipMemcpyAsync(back, device, size, hipMemcpyDefault, stream));
    ATTEMPT(hipStreamSynchronize(stream));
    expect_back(size);
}

static void allocations_and_staged_copies(void) {
    void *device, *small, *pinned, *managed;
    ATTEMPT(hipMalloc(&device, SIZE));
    ATTEMPT(hipMalloc(&small, 100));
    ATTEMPT(hipHostMalloc(&pinned, SIZE, 0));
    ATTEMPT(hipMallocManaged(&managed, 100, hipMemAttachGlobal));
    send_through(device, SIZE, NULL);
    send_through(small, 100, NULL);
    send_through(pinned, SIZE, NULL);
    send_through(managed, 100, NULL);
    ATTEMPT(hipMemcpy2D(device, 9, host, 7, 7, 1000, hipMemcpyDefault));
    ATTEMPT(hipMemcpy2D(back, 7, device, 9, 7, 1000, hipMemcpyDefault));
    expect_back(7000);
    ATTEMPT(hipFree(managed));
    ATTEMPT(hipHostFree(pinned));
    ATTEMPT(hipFree(small));
    ATTEMPT(hipFree(device));
}

static void count_call(void *count) {
    ++*(int *)count;
}

static void streams_events_and_queued_copies(void) {
    uint8_t *device;
    hipStream_t stream;
    hipEvent_t event;
    int calls = 0;
    ATTEMPT(hipMalloc((void **)&device, 4 * KIB));
    ATTEMPT(hipStreamCreate(&stream));
    ATTEMPT(hipEventCreate(&event));
    ATTEMPT(hipMemsetAsync(device, 0, 4 * KIB, NULL));
    for (size_t at = 0; at < KIB; at += 64)
        ATTEMPT(hipMemcpyAsync(device + at, host + at, 64, hipMemcpyDefault, stream));
    ATTEMPT(hipLaunchHostFunc(stream, count_call, &calls));
    ATTEMPT(hipEventRecord(event, stream));
    ATTEMPT(hipStreamWaitEvent(hipStreamPerThread, event, 0));
    ATTEMPT(hipMemcpyAsync(back, device, KIB, hipMemcpyDefault, hipStreamPerThread));
    expect_back(KIB);
    RH_EXPECT(calls == 1, "the host function ran %d times", calls);
    ATTEMPT(hipEventDestroy(event));
    ATTEMPT(hipStreamDestroy(stream));
    ATTEMPT(hipFree(device));
}

// On a GPU, a task polls for those after the first.
static void host_functions_in_a_row(void) {
    int calls = 0;
    for (int round = 1; round <= 3; round++) {
        ATTEMPT(hipLaunchHostFunc(NULL, count_call, &calls));
        ATTEMPT(hipLaunchHostFunc(NULL, count_call, &calls));
        ATTEMPT(hipStreamSynchronize(NULL));
        RH_REQUIRE(calls == 2 * round, "%d ran in %d rounds", calls, round);
    }
}

// On a GPU these make a batch of two kernels, since the last copy may be a flag. A copy that ran
// twice would read what a later one wrote.
static void copies_before_a_flag(void) {
    enum { BLOCK = 64, BLOCKS = 16, BYTES = BLOCK * BLOCKS };
    uint8_t *device, *pinned;
    ATTEMPT(hipMalloc((void **)&device, 2 * BYTES));
    ATTEMPT(hipHostMalloc((void **)&pinned, BYTES + 4, 0));
    ATTEMPT(hipMemcpy(device, host, 2 * BYTES, hipMemcpyDefault));
    for (uint8_t *at = device; at < device + BYTES; at += BLOCK) {
        ATTEMPT(hipMemcpyAsync(pinned + (at - device), at, BLOCK, hipMemcpyDefault, NULL));
        ATTEMPT(hipMemcpyAsync(at, at + BYTES, BLOCK, hipMemcpyDefault, NULL));
    }
    ATTEMPT(hipMemcpyAsync(pinned + BYTES, device + BYTES, 4, hipMemcpyDefault, NULL));
    ATTEMPT(hipStreamSynchronize(NULL));
    RH_REQUIRE(memcmp(pinned, host, BYTES + 4) == 0, "wrong bytes");
    ATTEMPT(hipHostFree(pinned));
    ATTEMPT(hipFree(device));
}

static void registration_and_launches(void) {
    uint32_t *device, sum = 0;
    ATTEMPT(hipMalloc((void **)&device, SIZE));
    ATTEMPT(hipHostRegister(host, SIZE, 0));
    send_through(device, SIZE, NULL);
    ATTEMPT(hipHostRegister(back, SIZE, 0));
    kernel_queued = fake_cuda_find() == NULL;
    ATTEMPT(test_launch_sum((uint32_t *)back, device, 8, NULL));
    ATTEMPT(hipHostUnregister(back));
    ATTEMPT(hipHostUnregister(host));
    for (size_t i = 0; i < 256; i++)
        sum += ((uint32_t *)host)[7 * 256 + i];
    RH_EXPECT(((uint32_t *)back)[7] == sum, "the kernel's sum is wrong");
    ATTEMPT(hipFree(device));
}

static void pools(void) {
    hipMemPool_t pool;
    void *first, *second;
    ATTEMPT(hipMallocAsync(&first, 100, NULL));
    ATTEMPT(hipMemPoolCreate(&pool, &test_pool_on_device));
    ATTEMPT(hipMallocFromPoolAsync(&second, SIZE, pool, NULL));
    send_through(second, 4 * KIB, NULL);
    ATTEMPT(hipMemsetAsync(first, 0, 100, NULL));
    ATTEMPT(hipFreeAsync(first, NULL));
    ATTEMPT(hipFreeAsync(second, NULL));
    ATTEMPT(hipMemPoolDestroy(pool));
}

static void virtual_memory(void) {
    hipMemGenericAllocationHandle_t handle;
    void *base;
    ATTEMPT(hipMemAddressReserve(&base, 4 * MIB, 0, NULL, 0));
    ATTEMPT(hipMemCreate(&handle, 6 * MIB, &test_on_device, 0));
    ATTEMPT(hipMemMap(base, 2 * MIB, 0, handle, 0));
    ATTEMPT(test_set_access(base, 2 * MIB, hipMemAccessFlagsProtReadWrite));
    send_through(base, 4 * KIB, NULL);
    ATTEMPT(hipMemUnmap(base, 2 * MIB));
    ATTEMPT(hipMemMap(base, 4 * MIB, 0, handle, 0));
    ATTEMPT(test_set_access(base, 4 * MIB, hipMemAccessFlagsProtRead));
    ATTEMPT(hipMemcpy(back, base, 4 * KIB, hipMemcpyDefault));
    expect_back(4 * KIB);
    ATTEMPT(hipMemUnmap(base, 4 * MIB));
    ATTEMPT(hipMemRelease(handle));
    ATTEMPT(hipMemAddressFree(base, 4 * MIB));
}

static void arrays_and_advice(void) {
    const hipChannelFormatDesc bytes = {8, 0, 0, 0, hipChannelFormatKindUnsigned};
    hipArray_t array;
    char *managed;
    int read_mostly = 0;
    ATTEMPT(hipMallocArray(&array, &bytes, 100, 10, 0));
    ATTEMPT(hipMemcpy2DToArray(array, 0, 0, host, 100, 100, 10, hipMemcpyDefault));
    ATTEMPT(hipMemcpy2DFromArray(back, 100, array, 0, 0, 100, 10, hipMemcpyDefault));
    expect_back(1000);
    ATTEMPT(hipMallocManaged((void **)&managed, 32 * KIB, hipMemAttachGlobal));
    for (size_t at = 0; at < 32 * KIB; at += 8 * KIB)
        ATTEMPT(hipMemAdvise(managed + at, 1, hipMemAdviseSetReadMostly, 0));
    ATTEMPT(hipMemRangeGetAttribute(&read_mostly, sizeof read_mostly,
                                    hipMemRangeAttributeReadMostly, managed + 8 * KIB, 1));
    RH_EXPECT(read_mostly == 1, "advice was lost");
    ATTEMPT(hipMemsetAsync(managed, 0, 1, NULL)); // So that the next call has to wait.
    ATTEMPT(hipFreeArray(array));
    ATTEMPT(hipFree(managed));
}

static void sharing(void) {
    hipMemPoolProps properties = test_pool_on_device;
    properties.handleTypes = hipMemHandleTypePosixFileDescriptor;
    hipMemPool_t pool, imported;
    hipEvent_t event;
    void *device;
    int descriptor;
    ATTEMPT(hipMalloc(&device, SIZE));
    ATTEMPT(hipMemcpy(device, host, SIZE, hipMemcpyDefault));
    ATTEMPT(hipIpcGetMemHandle(&(hipIpcMemHandle_t){0}, device));
    ATTEMPT(hipMemcpy(back, device, SIZE, hipMemcpyDefault));
    expect_back(SIZE);
    ATTEMPT(hipFree(device));
    ATTEMPT(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
    ATTEMPT(hipEventRecord(event, NULL));
    ATTEMPT(hipEventSynchronize(event));
    ATTEMPT(hipEventDestroy(event));
    ATTEMPT(hipMemPoolCreate(&pool, &properties));
    ATTEMPT(hipMemPoolExportToShareableHandle(&descriptor, pool, properties.handleTypes, 0));
    ATTEMPT(hipMemPoolImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor,
                                                properties.handleTypes, 0));
    close(descriptor);
    ATTEMPT(hipMemPoolDestroy(imported));
    ATTEMPT(hipMemPoolDestroy(pool));
}

static void expect_nothing_held(void) {
    HIP_OK(hipDeviceSynchronize());
    const size_t left = test_free_memory();
    RH_EXPECT(left == DEVICE_BYTES, "%zu bytes are held", DEVICE_BYTES - left);
    const fake_cuda_controls *fake = fake_cuda_find();
    RH_EXPECT(fake == NULL || (fake->usage().reservations == 0 && !fake->is_pinned(host) &&
                               !fake->is_pinned(back)),
              "the driver holds a reservation or a pin");
}

static void run_trial(void *argument) {
    current = argument;
    host = test_map(SIZE);
    back = test_map(SIZE);
    test_pattern_write(host, SIZE, 1);
    if (current->kind == DRIVER_ONCE)
        fake_cuda_find()->fail_call(current->nth);
    else
        fault_arm(current->nth, current->kind == SYSTEM_LASTING);
    current->scenario();
    disarm();
    expect_nothing_held();
    current->scenario();
    expect_nothing_held();
    if (!test_has_complaints()) // A sanitizer looks for leaks at exit.
        exit(fired ? EXIT_SUCCESS : SWEEP_ENDED_STATUS);
}

static void sweep(void (*scenario)(void)) {
    static const char *const names[] = {"request", "lasting request", "driver call"};
    const char *devices = getenv("ROSEHIP_DEVICES");
    const bool has_driver = devices != NULL && strcmp(devices, "cuda") == 0;
    if (has_driver)
        test_load_fake();
    else
        setenv("ROSEHIP_DEVICES", "cpu", true);
    unsetenv("ROSEHIP_LOG");
    test_ask_for_memory(DEVICE_BYTES);
    for (trial next = {scenario, SYSTEM_ONCE, 1}; next.kind < DRIVER_ONCE + has_driver;) {
        test_context("%s %zu", names[next.kind], next.nth);
        const int status = test_fork(run_trial, &next);
        const bool ended = WIFEXITED(status) && WEXITSTATUS(status) == SWEEP_ENDED_STATUS;
        RH_EXPECT(ended ? next.nth > 1 : status == 0, "status %#x", status);
        RH_REQUIRE(next.nth < 1000, "the sweep does not end");
        next = ended ? (trial){scenario, next.kind + 1, 1}
                     : (trial){scenario, next.kind, next.nth + 1};
    }
}

RH_TEST_ALONE(allocations_and_staged_copies_survive_every_failure) {
    sweep(allocations_and_staged_copies);
}

RH_TEST_ALONE(streams_events_and_queued_copies_survive_every_failure) {
    sweep(streams_events_and_queued_copies);
}

RH_TEST_ALONE(host_functions_in_a_row_survive_every_failure) {
    sweep(host_functions_in_a_row);
}

RH_TEST_ALONE(copies_before_a_flag_survive_every_failure) {
    sweep(copies_before_a_flag);
}

RH_TEST_ALONE(registration_and_launches_survive_every_failure) {
    sweep(registration_and_launches);
}

RH_TEST_ALONE(pools_survive_every_failure) {
    sweep(pools);
}

RH_TEST_ALONE(virtual_memory_survives_every_failure) {
    sweep(virtual_memory);
}

RH_TEST_ALONE(arrays_and_advice_survive_every_failure) {
    sweep(arrays_and_advice);
}

RH_TEST_ALONE(sharing_survives_every_failure) {
    sweep(sharing);
}
