// What tests of the HIP API share.
#include "support/hip_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void log_errors(void) {
    setenv("ROSEHIP_LOG", "error", false);
}

bool test_hip_check(const char *file, int line, const char *call, hipError_t got,
                    hipError_t wanted) {
    if (got != wanted)
        test_complain(file, line, hipGetErrorName(wanted), "%s gave %s", call,
                      hipGetErrorName(got));
    return got == wanted;
}

int test_device_count(void) {
    int count;
    HIP_OK(hipGetDeviceCount(&count));
    return count;
}

test_target test_running_on(void) {
    test_device_count();
    if (fake_cuda_find() != NULL)
        return TEST_ON_FAKE_GPU;
    return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL ? TEST_ON_REAL_GPU : TEST_ON_CPU;
}

void test_need_two_devices(void) {
    if (test_device_count() < 2)
        test_skip("needs two devices");
}

int test_device_attribute(hipDeviceAttribute_t attribute) {
    int value;
    HIP_OK(hipDeviceGetAttribute(&value, attribute, 0));
    return value;
}

size_t test_free_memory(void) {
    size_t free_bytes, total;
    HIP_OK(hipMemGetInfo(&free_bytes, &total));
    return free_bytes;
}

void test_ask_for_memory(size_t size) {
    char text[32];
    snprintf(text, sizeof text, "%zu", size);
    setenv("ROSEHIP_DEVICE_MEMORY", text, true);
    snprintf(text, sizeof text, "%zu", size / MIB);
    setenv("FAKE_CUDA_MEMORY_MIB", text, true);
}

void test_start_with_memory(size_t size) {
    test_ask_for_memory(size);
    if (test_running_on() != TEST_ON_REAL_GPU)
        return;
    test_round_trip(4 * KIB); // The driver takes memory for code at the first launch.
    test_buffer_create(TEST_DEVICE, (test_free_memory() - size) & ~(2 * MIB - 1));
}

// A library that is loaded already answers to its name, ahead of any other.
void test_load_fake(void) {
    RH_REQUIRE(dlopen(test_path("../fake-cuda/libcuda.so.1"), RTLD_NOW) != NULL, "%s", dlerror());
}

const fake_cuda_controls *test_need_fake(void) {
    if (test_running_on() != TEST_ON_FAKE_GPU)
        test_skip("needs the fake driver");
    return fake_cuda_find();
}

hipStream_t test_stream_create(unsigned flags) {
    hipStream_t stream;
    HIP_OK(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

const char *const test_kind_names[] = {"device", "pageable", "pinned", "registered"};

test_buffer test_buffer_create(test_kind kind, size_t size) {
    void *bytes = NULL;
    if (kind == TEST_DEVICE)
        HIP_OK(hipMalloc(&bytes, size));
    else if (kind == TEST_PINNED)
        HIP_OK(hipHostMalloc(&bytes, size, hipHostMallocDefault));
    else
        bytes = malloc(size);
    RH_REQUIRE(bytes != NULL, "no %s buffer of %zu bytes", test_kind_names[kind], size);
    if (kind == TEST_REGISTERED)
        HIP_OK(hipHostRegister(bytes, size, hipHostRegisterDefault));
    return (test_buffer){bytes, size, kind};
}

void test_buffer_destroy(test_buffer buffer) {
    if (buffer.kind == TEST_REGISTERED)
        HIP_OK(hipHostUnregister(buffer.bytes));
    if (buffer.kind == TEST_DEVICE)
        HIP_OK(hipFree(buffer.bytes));
    else if (buffer.kind == TEST_PINNED)
        HIP_OK(hipHostFree(buffer.bytes));
    else
        free(buffer.bytes);
}

const hipMemPoolProps test_pool_on_device = {.allocType = hipMemAllocationTypePinned,
                                             .location = {hipMemLocationTypeDevice, 0}};

hipMemPool_t test_pool_create(size_t max_bytes) {
    hipMemPoolProps properties = test_pool_on_device;
    properties.maxSize = max_bytes;
    hipMemPool_t pool;
    HIP_OK(hipMemPoolCreate(&pool, &properties));
    return pool;
}

const hipMemAllocationProp test_on_device = {.type = hipMemAllocationTypePinned,
                                             .location = {hipMemLocationTypeDevice, 0}};

hipError_t test_set_access(void *base, size_t size, hipMemAccessFlags flags) {
    return hipMemSetAccess(base, size, &(hipMemAccessDesc){test_on_device.location, flags}, 1);
}

uint8_t *test_reserve(size_t size) {
    void *base;
    HIP_OK(hipMemAddressReserve(&base, size, 0, NULL, 0));
    return base;
}

// The mapping keeps the memory alive by itself.
void test_map_new(uint8_t *base, size_t size) {
    hipMemGenericAllocationHandle_t handle;
    HIP_OK(hipMemCreate(&handle, size, &test_on_device, 0));
    HIP_OK(hipMemMap(base, size, 0, handle, 0));
    HIP_OK(hipMemRelease(handle));
}

void test_unmap_and_free(uint8_t *base, size_t size) {
    HIP_OK(hipMemUnmap(base, size));
    HIP_OK(hipMemAddressFree(base, size));
}

hipMemcpyKind test_direction(test_kind from, test_kind to) {
    if (from == TEST_DEVICE)
        return to == TEST_DEVICE ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost;
    return to == TEST_DEVICE ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
}

// Host memory is read and written directly, so that a check does not rest on what it checks.
static bool is_on_device(const void *bytes) {
    hipPointerAttribute_t attributes;
    HIP_OK(hipPointerGetAttributes(&attributes, bytes));
    return attributes.type == hipMemoryTypeDevice;
}

void test_write(void *target, const void *source, size_t size) {
    if (is_on_device(target))
        HIP_OK(hipMemcpy(target, source, size, hipMemcpyHostToDevice));
    else
        memcpy(target, source, size);
}

void test_write_pattern(void *target, size_t size, uint64_t seed) {
    const test_buffer pattern = test_buffer_create(TEST_PAGEABLE, size);
    test_pattern_write(pattern.bytes, size, seed);
    test_write(target, pattern.bytes, size);
    test_buffer_destroy(pattern);
}

uint8_t *test_read(const void *source, size_t size) {
    uint8_t *copy = test_buffer_create(TEST_PAGEABLE, size).bytes;
    if (is_on_device(source))
        HIP_OK(hipMemcpy(copy, source, size, hipMemcpyDeviceToHost));
    else
        memcpy(copy, source, size);
    return copy;
}

void test_check_pattern(const char *file, int line, const void *bytes, size_t size, uint64_t seed) {
    uint8_t *copy = test_read(bytes, size);
    const size_t at = test_pattern_mismatch(copy, size, seed);
    if (at < size)
        test_complain(file, line, "the pattern", "byte %zu of %zu is %#x", at, size, copy[at]);
    free(copy);
}

void test_check_bytes(const char *file, int line, const void *bytes, const void *wanted,
                      size_t size) {
    uint8_t *copy = test_read(bytes, size);
    const size_t at = test_first_difference(copy, wanted, size);
    if (at < size)
        test_complain(file, line, "equal bytes", "byte %zu of %zu is %#x and not %#x", at, size,
                      copy[at], ((const uint8_t *)wanted)[at]);
    free(copy);
}

void test_round_trip(size_t size) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, size);
    const test_buffer host = test_buffer_create(TEST_PAGEABLE, size);
    test_pattern_write(host.bytes, size, size);
    test_write(device.bytes, host.bytes, size);
    HIP_OK(test_launch_mix(device.bytes, device.bytes, size, NULL));
    for (size_t i = 0; i < size; i++)
        host.bytes[i] = TEST_MIX(host.bytes[i], host.bytes[i]);
    EXPECT_BYTES(device.bytes, host.bytes, size);
    test_buffer_destroy(host);
    test_buffer_destroy(device);
}

#define GATE_COUNT 8
// Long enough that a call which fails to wait is caught on a quiet machine.
#define BRIEF_STALL_MS 15
// A real GPU runs the suite against the clock. The others may share their CPUs with anything.
#define REAL_GPU_STALL_LIMIT_MS 2000

// Gates are never freed, since that would wait for every stream.
static test_gate *next_gate(void) {
    static test_gate *gates;
    static size_t made;
    void *device_pointer;
    if (gates == NULL || hipHostGetDevicePointer(&device_pointer, gates, 0) != hipSuccess)
        HIP_OK(hipHostMalloc((void **)&gates, GATE_COUNT * sizeof *gates, hipHostMallocCoherent));
    return memset(&gates[made++ % GATE_COUNT], 0, sizeof *gates);
}

static test_gate *stall(hipStream_t stream, unsigned limit_ms, unsigned blocks, unsigned threads) {
    test_gate *gate = next_gate();
    HIP_OK(test_launch_wait(gate, limit_ms, blocks, threads, stream));
    return gate;
}

static unsigned stall_limit_ms(void) {
    return test_running_on() == TEST_ON_REAL_GPU ? REAL_GPU_STALL_LIMIT_MS
                                                 : TEST_PATIENCE_SECONDS * 1000;
}

test_gate *test_stall(hipStream_t stream) {
    return stall(stream, stall_limit_ms(), 1, 1);
}

test_gate *test_stall_briefly(hipStream_t stream) {
    return stall(stream, BRIEF_STALL_MS, 1, 1);
}

test_gate *test_fill_device(hipStream_t stream) {
    const int threads = 512;
    const int blocks = test_device_attribute(hipDeviceAttributeMultiprocessorCount) *
                       test_device_attribute(hipDeviceAttributeMaxThreadsPerMultiProcessor) /
                       threads;
    test_gate *gate = stall(stream, stall_limit_ms(), (unsigned)blocks, (unsigned)threads);
    RH_AWAIT(__atomic_load_n(&gate->reached, __ATOMIC_ACQUIRE), "the kernel never started");
    return gate;
}

bool test_has_passed(const test_gate *gate) {
    return __atomic_load_n(&gate->passed, __ATOMIC_ACQUIRE) != 0;
}

void test_release(test_gate *gate) {
    RH_EXPECT(__atomic_load_n(&gate->expired, __ATOMIC_ACQUIRE) == 0,
              "something waited for a stalled stream");
    __atomic_store_n(&gate->open, 1, __ATOMIC_RELEASE);
}
