// What tests of the HIP API share: checked calls, buffers of every kind and stalled streams.
// It brings in the other support headers, and turns on the runtime's log of errors.
#pragma once

#include "support/clock.h"
#include "support/fake_cuda/control.h"
#include "support/kernels.h"
#include "support/pattern.h"
#include "support/process.h"
#include "support/test.h"

#include <hip/hip_runtime_api.h>

// HIP_OK ends the test when the call fails. HIP_EXPECT lets it go on.
#define HIP_OK(call) \
    (test_hip_check(__FILE__, __LINE__, #call, (call), hipSuccess) ? (void)0 : test_stop())
#define HIP_EXPECT(call, status) ((void)test_hip_check(__FILE__, __LINE__, #call, (call), (status)))

bool test_hip_check(const char *file, int line, const char *call, hipError_t got,
                    hipError_t wanted);

typedef enum { TEST_ON_CPU, TEST_ON_FAKE_GPU, TEST_ON_REAL_GPU } test_target;

// Both start the runtime.
test_target test_running_on(void);
int test_device_count(void);
void test_need_two_devices(void); // Skips the test without them.

int test_device_attribute(hipDeviceAttribute_t attribute);
size_t test_free_memory(void);
// Sets the size of the CPU devices or fake GPUs that the runtime will start with.
void test_ask_for_memory(size_t size);
// Starts the runtime with about this much memory free on device 0.
void test_start_with_memory(size_t size);
// Makes the fake the driver that the runtime will find, whatever the machine has.
void test_load_fake(void);
// Starts the runtime, and skips the test unless that loads the fake driver.
const fake_cuda_controls *test_need_fake(void);
hipStream_t test_stream_create(unsigned flags);

typedef enum {
    TEST_DEVICE,
    TEST_PAGEABLE,
    TEST_PINNED,
    TEST_REGISTERED,
    TEST_KIND_COUNT
} test_kind;

extern const char *const test_kind_names[TEST_KIND_COUNT];

typedef struct {
    uint8_t *bytes; // Not page-aligned when registered, as a block from malloc is not.
    size_t size;
    test_kind kind;
} test_buffer;

test_buffer test_buffer_create(test_kind kind, size_t size);
void test_buffer_destroy(test_buffer buffer);
hipMemcpyKind test_direction(test_kind from, test_kind to);

// Pools and virtual memory, on device 0.
extern const hipMemPoolProps test_pool_on_device;
extern const hipMemAllocationProp test_on_device;
hipMemPool_t test_pool_create(size_t max_bytes);
uint8_t *test_reserve(size_t size);
void test_map_new(uint8_t *base, size_t size);
hipError_t test_set_access(void *base, size_t size, hipMemAccessFlags flags);
void test_unmap_and_free(uint8_t *base, size_t size);

// These take memory of any kind, on which no work may be queued, and are done when they return.
// They wait for no stream that was created with hipStreamNonBlocking.
void test_write(void *target, const void *source, size_t size);
void test_write_pattern(void *target, size_t size, uint64_t seed);
uint8_t *test_read(const void *source, size_t size); // The caller frees the copy.
#define EXPECT_PATTERN(bytes, size, seed) test_check_pattern(__FILE__, __LINE__, bytes, size, seed)
#define EXPECT_BYTES(bytes, wanted, size) test_check_bytes(__FILE__, __LINE__, bytes, wanted, size)
void test_check_pattern(const char *file, int line, const void *bytes, size_t size, uint64_t seed);
void test_check_bytes(const char *file, int line, const void *bytes, const void *wanted,
                      size_t size);

// Sends a pattern up, through a kernel and down again: the proof that the runtime still works.
void test_round_trip(size_t size);

// Each of these queues a kernel that holds the stream, so that a test can tell what waits for it.
// A gate stays valid until the device is reset, or eight more have been made.
test_gate *test_stall(hipStream_t stream);         // Until test_release.
test_gate *test_stall_briefly(hipStream_t stream); // For some tens of milliseconds.
test_gate *test_fill_device(hipStream_t stream);   // Runs, on every multiprocessor, until released.
bool test_has_passed(const test_gate *gate);
// Complains if the kernel is no longer held, since something must then have waited for it.
void test_release(test_gate *gate);
