// The runtime as a guest in a process that forks, takes signals, unloads libraries and exits.
#include "support/hip_test.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void read_every_page(void *argument) {
    const test_buffer *pinned = argument;
    RH_EXPECT(test_pattern_mismatch(pinned->bytes, pinned->size, 1) == pinned->size, "wrong bytes");
}

RH_TEST(a_child_of_fork_sees_pinned_memory_and_the_parent_goes_on_using_it) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 64 * MIB);
    for (int reused = 0; reused < 2; reused++) {
        test_buffer pinned = test_buffer_create(TEST_PINNED, device.size);
        test_pattern_write(pinned.bytes, pinned.size, 1);
        RH_EXPECT(test_fork(read_every_page, &pinned) == 0, "the child failed");
        test_pattern_write(pinned.bytes, pinned.size, 2);
        HIP_OK(hipMemcpy(device.bytes, pinned.bytes, pinned.size, hipMemcpyHostToDevice));
        EXPECT_PATTERN(device.bytes, device.size, 2);
        test_buffer_destroy(pinned);
        // A fork while the block is idle may keep it from children. That must end with its reuse.
        RH_EXPECT(test_fork(free, NULL) == 0, "the child failed");
    }
    test_buffer_destroy(device);
}

static void expect_unmapped(void *page) {
    RH_EXPECT(mincore(page, 1, &(unsigned char){0}) != 0, "the child has it");
}

// fork copies pinned pages at once, so a cache would slow every fork.
RH_TEST_ALONE(idle_pinned_memory_stays_out_of_a_child) {
    if (test_running_on() == TEST_ON_CPU)
        test_skip("nothing is pinned for a CPU device");
    const test_buffer pinned = test_buffer_create(TEST_PINNED, 64 * MIB);
    test_buffer_destroy(pinned);
    RH_EXPECT(test_fork(expect_unmapped, pinned.bytes) == 0, "the child failed");
}

static void work_and_exit(void *unused) {
    (void)unused;
    test_round_trip(5 * MIB);
    exit(EXIT_SUCCESS);
}

RH_TEST_ALONE(a_child_forked_before_the_first_call_has_a_runtime_of_its_own) {
    RH_EXPECT(test_fork(work_and_exit, NULL) == 0, "the child failed");
    test_round_trip(5 * MIB);
}

// A child keeps a CPU device that was at rest. Otherwise it has none, and its calls say why.
static void call_and_exit(void *device) {
    uint64_t word = 0;
    if (hipMemcpy(&word, device, 8, hipMemcpyDeviceToHost) == hipSuccess) {
        EXPECT_PATTERN(&word, 8, 3);
        test_round_trip(2 * MIB);
    } else {
        RH_EXPECT(hipFree(device) != hipSuccess && hipDeviceSynchronize() != hipSuccess,
                  "it works");
        EXPECT_LOGGED("fork");
    }
    if (!TEST_SANITIZED) // A leak check would look for the threads that the parent kept.
        exit(test_has_complaints() ? EXIT_FAILURE : EXIT_SUCCESS);
}

static atomic_bool stopping;

static void *keep_busy(void *unused) {
    while (!stopping)
        test_round_trip(2 * MIB);
    return unused;
}

RH_TEST_ALONE(a_child_forked_after_the_first_call_works_or_is_told_why_not) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, MIB);
    pthread_t thread;
    test_write_pattern(device.bytes, 8, 3);
    RH_EXPECT(test_fork(call_and_exit, device.bytes) == 0, "the child of an idle parent failed");
    RH_EXPECT(test_running_on() != TEST_ON_CPU || TEST_SANITIZED || !test_printed("fork"),
              "the child of an idle parent lost its CPU device");
    RH_REQUIRE(pthread_create(&thread, NULL, keep_busy, NULL) == 0, "no thread");
    for (int round = 0; round < 30; round++) {
        RH_EXPECT(test_fork(call_and_exit, device.bytes) == 0, "the child failed");
        test_sleep_ms(1);
    }
    stopping = true;
    pthread_join(thread, NULL);
    test_buffer_destroy(device);
}

static void *launch_and_wait(void *unused) {
    while (!stopping) {
        HIP_OK(test_launch_nothing((dim3){1, 1, 1}, (dim3){1, 1, 1}, 0, NULL));
        HIP_OK(hipStreamSynchronize(NULL));
    }
    return unused;
}

static void fork_again(void *unused) {
    alarm(TEST_PATIENCE_SECONDS);
    RH_EXPECT(test_fork(free, unused) == 0, "the grandchild failed");
}

RH_TEST_ALONE(a_child_forked_beside_a_busy_stream_can_fork_too) {
    if (test_running_on() != TEST_ON_CPU || TEST_SANITIZED)
        test_skip("it needs a CPU device, and a sanitizer's own locks may stay taken in a child");
    pthread_t thread;
    RH_REQUIRE(pthread_create(&thread, NULL, launch_and_wait, NULL) == 0, "no thread");
    for (int round = 0; round < 300; round++)
        RH_REQUIRE(test_fork(fork_again, NULL) == 0, "the child hung in round %d", round);
    stopping = true;
    pthread_join(thread, NULL);
}

static void never_return(void *unused) {
    (void)unused;
    pause();
}

RH_TEST_ALONE(a_process_exits_cleanly_with_work_queued) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 16 * MIB);
    const test_buffer pinned = test_buffer_create(TEST_PINNED, device.size);
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    test_stall_briefly(stream);
    for (size_t i = 0; i < 300; i++)
        HIP_OK(hipMemcpyAsync(device.bytes, pinned.bytes, i % 50 ? 64 : device.size,
                              hipMemcpyDefault, stream));
    HIP_OK(test_launch_mix(device.bytes, pinned.bytes, MIB, stream));
    HIP_OK(hipLaunchHostFunc(stream, never_return, NULL));
    HIP_OK(hipMemsetAsync(device.bytes, 0, 1, stream));
}

static void *late_block;

static void call_late(void) {
    (void)hipMemcpy(late_block, &late_block, 8, hipMemcpyHostToDevice);
    (void)test_launch_store(late_block, 1, NULL);
    (void)hipFree(late_block);
}

// Registered before the first call, it runs after the exit handlers of the runtime and the driver.
RH_TEST_ALONE(calls_from_the_last_exit_handler_neither_crash_nor_hang) {
    atexit(call_late);
    test_round_trip(MIB);
    HIP_OK(hipMalloc(&late_block, 400));
}

static void check_program(const char *argument) {
    char *arguments[] = {(char *)test_path("global_objects"), (char *)argument, NULL};
    pid_t child;
    int status = -1;
    RH_REQUIRE(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0, "no start");
    waitpid(child, &status, 0);
    RH_EXPECT(status == 0, "status %#x", status);
}

RH_TEST_ALONE(global_objects_allocate_before_main_and_free_after_it) {
    check_program("with-devices");
}

RH_TEST_ALONE(a_managed_variable_works_with_every_device_hidden) {
    setenv("HIP_VISIBLE_DEVICES", "-1", true);
    check_program("without-devices");
}

// A daemon closes them, and counts on its next files to get their numbers.
RH_TEST_ALONE(a_closed_standard_descriptor_stays_closed) {
    setenv("ROSEHIP_DEVICES", "cpu", true);
    close(STDIN_FILENO);
    check_program("without-input");
}

// Passing the limit would raise SIGXFSZ.
RH_TEST_ALONE(a_low_limit_on_file_sizes_kills_no_program) {
    setenv("ROSEHIP_DEVICES", "cpu", true);
    RH_REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 * KIB, 64 * KIB}) == 0, "no limit");
    check_program("with-devices");
    hipMemAllocationProp exportable = test_on_device;
    exportable.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
    hipMemGenericAllocationHandle_t handle;
    HIP_EXPECT(hipMemCreate(&handle, 2 * MIB, &exportable, 0), hipErrorOutOfMemory);
}

static atomic_int signals_taken, signals_gone_astray;
static pid_t main_thread;

static void count_signal(int number) {
    (void)number;
    ++*(gettid() == main_thread ? &signals_taken : &signals_gone_astray);
}

RH_TEST_ALONE(signals_interrupt_no_call_and_reach_no_thread_of_the_runtimes) {
    main_thread = gettid();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
    test_round_trip(5 * MIB);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    for (int round = 0; round < 5; round++) {
        const test_gate *gate = test_stall_briefly(NULL);
        HIP_OK(hipDeviceSynchronize());
        RH_EXPECT(test_has_passed(gate), "a signal ended the wait");
        test_round_trip(5 * MIB);
    }
    // With the signal blocked here, any thread that would take it gets it.
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    test_round_trip(5 * MIB);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    RH_EXPECT(signals_taken > 0, "no signal came");
    RH_EXPECT(signals_gone_astray == 0 || test_running_on() == TEST_ON_REAL_GPU,
              "%d signals went astray", signals_gone_astray);
}

static void leave_work_in_own_stream(size_t thread) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, KIB);
    HIP_OK(hipMemsetAsync(device.bytes, (int)thread, KIB, hipStreamPerThread));
    HIP_OK(hipFreeAsync(device.bytes, hipStreamPerThread));
}

RH_TEST(threads_may_end_with_work_in_their_own_streams) {
    for (int round = 0; round < 10; round++)
        test_run_threads(leave_work_in_own_stream, 8);
    HIP_OK(hipDeviceSynchronize());
    test_round_trip(KIB);
}

static test_gate *own_gates[4];

static void leave_own_stream_stalled(size_t thread) {
    HIP_OK(test_launch_wait(own_gates[thread], 1, 1, 1, hipStreamPerThread));
}

// The ends of the threads and the reset both destroy those streams.
RH_TEST_ALONE(a_reset_may_follow_threads_that_left_work_in_their_own_streams) {
    for (size_t i = 0; i < RH_COUNT(own_gates); i++)
        own_gates[i] = (void *)test_buffer_create(TEST_PINNED, sizeof(test_gate)).bytes;
    for (int round = 0; round < 100; round++) {
        for (size_t i = 0; i < RH_COUNT(own_gates); i++)
            *own_gates[i] = (test_gate){0};
        test_run_threads(leave_own_stream_stalled, RH_COUNT(own_gates));
        HIP_OK(hipDeviceReset());
        for (size_t i = 0; i < RH_COUNT(own_gates); i++)
            RH_REQUIRE(test_has_passed(own_gates[i]), "the reset did not wait");
    }
}
