// Which devices the runtime starts with, by its settings and by the state of the driver.
#include "support/hip_test.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *settings[3]; // NAME=VALUE
    int devices;             // 0 when the start must fail,
    const char *text;        // and then what the log says; else how the first device's name starts.
} start_case;

static void check_start(void *argument) {
    const start_case *row = argument;
    for (size_t i = 0; i < RH_COUNT(row->settings) && row->settings[i] != NULL; i++)
        putenv((char *)row->settings[i]);
    int count = -1;
    void *block;
    const hipError_t status = hipGetDeviceCount(&count);
    RH_EXPECT(count == row->devices && (status == hipSuccess) == (count > 0), "%d devices, and %s",
              count, hipGetErrorName(status));
    if (status != hipSuccess) {
        HIP_EXPECT(hipMalloc(&block, 1), status);
        EXPECT_LOGGED("%s", row->text);
        return;
    }
    hipDeviceProp_t properties;
    HIP_OK(hipGetDeviceProperties(&properties, 0));
    RH_EXPECT(row->text == NULL ? strstr(properties.name, "Fake") == NULL
                                : strstr(properties.name, row->text) != NULL,
              "the device is %s", properties.name);
    HIP_OK(hipSetDevice(count - 1));
    test_round_trip(KIB);
}

static void check_starts(const start_case *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        test_context("row %zu", i);
        RH_EXPECT(test_fork(check_start, (void *)&rows[i]) == 0, "the process failed");
    }
}

RH_TEST_ALONE(settings_choose_the_cpu_devices_or_fail_with_their_cause) {
    static const start_case rows[] = {
        {{"ROSEHIP_DEVICES=cpu"}, 1, NULL},
        {{"ROSEHIP_DEVICES= CPU:3\r\n"}, 3, NULL},
        {{"ROSEHIP_DEVICES=cpu:3", "HIP_VISIBLE_DEVICES=2,0"}, 2, NULL},
        {{"ROSEHIP_DEVICES=cpu:3", "HIP_VISIBLE_DEVICES=1,7,0"}, 1, NULL},
        {{"ROSEHIP_DEVICES=cpu", "HIP_VISIBLE_DEVICES=-1"}, 0, "HIP_VISIBLE_DEVICES"},
        {{"ROSEHIP_DEVICES=gpu"}, 0, "ROSEHIP_DEVICES: 'gpu'"},
        {{"ROSEHIP_DEVICES=cpu:0"}, 0, "'cpu:0'"},
        {{"ROSEHIP_DEVICES=cpu:2x"}, 0, "'cpu:2x'"},
        {{"ROSEHIP_DEVICES=cpu:4294967297"}, 0, "'cpu:4294967297'"},
        {{"ROSEHIP_DEVICES=cpu", "ROSEHIP_DEVICE_MEMORY=lots"}, 0, "ROSEHIP_DEVICE_MEMORY: 'lots'"},
        {{"ROSEHIP_DEVICES=cpu", "ROSEHIP_DEVICE_MEMORY=-1G"}, 0, "'-1g'"},
        {{"ROSEHIP_DEVICES=cpu", "ROSEHIP_DEVICE_MEMORY=0"}, 0, "ROSEHIP_DEVICE_MEMORY: '0'"},
        {{"ROSEHIP_DEVICES=cpu", "HIP_HIDDEN_FREE_MEM=-1"}, 0, "HIP_HIDDEN_FREE_MEM: '-1'"},
        {{"ROSEHIP_DEVICES=cpu", "ROSEHIP_LOG=loud"}, 0, "ROSEHIP_LOG: 'loud'"},
    };
    check_starts(rows, RH_COUNT(rows));
}

RH_TEST_ALONE(a_broken_driver_is_an_error_and_never_a_run_on_the_cpu) {
    static const start_case rows[] = {
        {{"ROSEHIP_DEVICES=auto", "FAKE_CUDA_DEVICES=3"}, 3, "Fake GPU 0"},
        {{"ROSEHIP_DEVICES=", "FAKE_CUDA_DEVICES=3", "HIP_VISIBLE_DEVICES=2"}, 1, "Fake GPU 2"},
        {{"ROSEHIP_DEVICES=cuda", "FAKE_CUDA_DEVICES=0"}, 0, "cuInit"},
        {{"ROSEHIP_DEVICES=auto", "FAKE_CUDA_INIT_ERROR=803"}, 0, "does not match its kernel"},
        {{"ROSEHIP_DEVICES=auto", "FAKE_CUDA_INIT_ERROR=999"}, 0, "the fake driver refuses"},
        {{"ROSEHIP_DEVICES=cpu", "FAKE_CUDA_INIT_ERROR=803"}, 1, NULL},
    };
    test_load_fake();
    check_starts(rows, RH_COUNT(rows));
}

RH_TEST_ALONE(a_driver_that_finds_no_gpu_leaves_the_cpu_unless_the_machine_has_one) {
    glob_t found;
    const bool has_gpu = glob("/dev/nvidia[0-9]*", 0, NULL, &found) == 0;
    globfree(&found);
    test_load_fake();
    check_starts(&(start_case){{"ROSEHIP_DEVICES=auto", "FAKE_CUDA_DEVICES=0"},
                               has_gpu ? 0 : 1,
                               has_gpu ? "cuInit" : NULL},
                 1);
}

static void check_size(void *text) {
    size_t free_bytes, total;
    setenv("ROSEHIP_DEVICES", "cpu", true);
    setenv("ROSEHIP_DEVICE_MEMORY", text, true);
    HIP_OK(hipMemGetInfo(&free_bytes, &total));
    RH_EXPECT(total == GIB && free_bytes <= total, "'%s' gave %zu", (char *)text, total);
}

RH_TEST_ALONE(a_cpu_device_has_the_size_that_is_asked_for) {
    static const char *const texts[] = {"1G", "1 GiB", "1024m", "1073741824"};
    for (size_t i = 0; i < RH_COUNT(texts); i++)
        RH_EXPECT(test_fork(check_size, (void *)texts[i]) == 0, "the process failed");
}

typedef struct {
    const char *text;
    size_t free_bytes; // Of 1 GiB.
} hiding_case;

static void check_hiding(void *argument) {
    const hiding_case *row = argument;
    size_t free_bytes, total;
    void *block;
    setenv("ROSEHIP_DEVICES", "cpu:2", true);
    setenv("ROSEHIP_DEVICE_MEMORY", "1G", true);
    setenv("HIP_HIDDEN_FREE_MEM", row->text, true);
    HIP_OK(hipSetDevice(1));
    HIP_OK(hipMemGetInfo(&free_bytes, &total));
    RH_EXPECT(total == GIB && free_bytes == row->free_bytes, "'%s' left %zu of %zu", row->text,
              free_bytes, total);
    HIP_OK(hipMalloc(&block, GIB));
}

RH_TEST_ALONE(hidden_memory_is_not_reported_as_free_but_can_be_allocated) {
    static const hiding_case rows[] = {{"0", GIB},
                                       {"256", 768 * MIB},
                                       {" 256 MB\r\n", 768 * MIB},
                                       {"0.5G", 512 * MIB},
                                       {"4096", 0}};
    for (size_t i = 0; i < RH_COUNT(rows); i++)
        RH_EXPECT(test_fork(check_hiding, (void *)&rows[i]) == 0, "the process failed");
}

// Programs probe with such calls, and take this one error to mean that they should do without.
RH_TEST_ALONE(having_no_device_is_reported_before_any_bad_argument) {
    setenv("HIP_VISIBLE_DEVICES", "-1", true);
    HIP_EXPECT(hipDrvGetErrorName(hipSuccess, NULL), hipErrorInvalidValue); // It needs none.
    HIP_EXPECT(hipInit(1), hipErrorNoDevice);
    HIP_EXPECT(hipSetDevice(-1), hipErrorNoDevice);
    HIP_EXPECT(hipGetDevice(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipGetDeviceProperties(NULL, 0), hipErrorNoDevice);
    HIP_EXPECT(hipMalloc(NULL, 1), hipErrorNoDevice);
    HIP_EXPECT(hipHostMalloc(NULL, 1, ~0U), hipErrorNoDevice);
    HIP_EXPECT(hipFree(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipHostRegister(NULL, 0, 0), hipErrorNoDevice);
    HIP_EXPECT(hipMemcpy(NULL, NULL, 0, hipMemcpyDefault), hipErrorNoDevice);
    HIP_EXPECT(hipMemset(NULL, 0, 1), hipErrorNoDevice);
    HIP_EXPECT(hipMemcpy3D(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipPointerGetAttributes(NULL, NULL), hipErrorNoDevice);
    HIP_EXPECT(hipStreamCreate(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipStreamDestroy(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipEventCreate(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipEventQuery(NULL), hipErrorNoDevice);
    HIP_EXPECT(hipIpcGetMemHandle(NULL, NULL), hipErrorNoDevice);
    HIP_EXPECT(hipGraphCreate(NULL, 0), hipErrorNoDevice);
    EXPECT_LOGGED("hipGraphCreate");
    HIP_EXPECT(hipGetLastError(), hipErrorNoDevice);
}

RH_TEST_ALONE(the_runtime_prints_nothing_unless_asked) {
    unsetenv("ROSEHIP_LOG");
    test_round_trip(5 * MIB);
    HIP_EXPECT(hipFree(&(int){0}), hipErrorInvalidValue);
    RH_EXPECT(test_output()[0] == '\0', "it printed");
}
