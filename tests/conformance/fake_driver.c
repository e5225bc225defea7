// The fake driver and the checks that rest on it are able to fail.
#include "support/hip_test.h"
#include "support/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void expect_caught(void (*mistake)(void *)) {
    test_load_fake();
    setenv("ROSEHIP_DEVICES", "cuda", true);
    RH_EXPECT(test_fork(mistake, NULL) != 0, "the mistake went unnoticed");
    EXPECT_LOGGED("making the mistake");
}

static void announce(void) {
    test_round_trip(KIB);
    dprintf(STDERR_FILENO, "making the mistake\n");
}

static void read_device_memory(void *unused) {
    const volatile uint8_t *device = test_buffer_create(TEST_DEVICE, KIB).bytes;
    (void)unused;
    announce();
    (void)*device;
}

RH_TEST_ALONE(the_host_cannot_read_a_fake_gpus_memory) {
    expect_caught(read_device_memory);
}

static void free_unknown_memory(void *unused) {
    int (*free_in_driver)(void *);
    *(void **)&free_in_driver = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemFree_v2");
    announce();
    free_in_driver(&unused);
    exit(EXIT_SUCCESS);
}

RH_TEST_ALONE(a_forbidden_driver_call_fails_the_process) {
    expect_caught(free_unknown_memory);
    EXPECT_LOGGED("the driver was misused");
}

static void follow_the_model(void *unused) {
    (void)unused;
    announce();
    test_model_run((test_model_plan){1, 500, 64 * KIB, 1});
}

RH_TEST_ALONE(the_model_catches_a_flipped_bit) {
    setenv("FAKE_CUDA_CORRUPT", "20", true);
    expect_caught(follow_the_model);
    EXPECT_LOGGED("expected equal bytes");
}
