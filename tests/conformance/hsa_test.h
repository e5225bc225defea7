// What the tests of the HSA API share.
#pragma once

#include "support/hip_test.h"

#include <hsa/hsa_ext_amd.h>

// HSA_OK ends the test when the call fails. HSA_EXPECT lets it go on.
#define HSA_OK(call) \
    (test_hsa_check(__FILE__, __LINE__, #call, (call), HSA_STATUS_SUCCESS) ? (void)0 : test_stop())
#define HSA_EXPECT(call, status) \
    ((void)test_hsa_check(__FILE__, __LINE__, #call, (call), HSA_STATUS_##status))

bool test_hsa_check(const char *file, int line, const char *call, hsa_status_t got,
                    hsa_status_t wanted);

typedef struct {
    hsa_agent_t cpu, gpu, last_gpu;
    int gpu_count;
    hsa_amd_memory_pool_t host, kernarg, device, last_device;
} test_hsa_system;

// Opens the runtime, unless an earlier test of this process has.
const test_hsa_system *test_hsa(void);

uint8_t *test_hsa_allocate(hsa_amd_memory_pool_t pool, size_t size);
hsa_amd_pointer_info_t test_hsa_describe(const void *address);
hsa_signal_t test_signal(hsa_signal_value_t value);
// Waits until the signal is below 1, and returns its value.
hsa_signal_value_t test_signal_finish(hsa_signal_t signal);
