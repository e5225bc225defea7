// A program and the children that it forks see each other's use of a CPU device.
#include "conformance/peer.h"
#include "support/hip_test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEVICE_BYTES (64 * MIB)

static void use_the_cpu(void) {
    setenv("ROSEHIP_DEVICES", "cpu:2", 1);
    test_ask_for_memory(DEVICE_BYTES);
}

static void *take(size_t size) {
    void *block;
    HIP_OK(hipMalloc(&block, size));
    return block;
}

static void expect_used(size_t size) {
    const size_t used = DEVICE_BYTES - test_free_memory();
    RH_EXPECT(used == size, "%zu bytes are in use, and not %zu", used, size);
}

static void take_and_give(void) {
    void *block = take(40 * MIB);
    test_meet();
    test_meet();
    expect_used(DEVICE_BYTES);
    HIP_OK(hipFree(block));
    take(8 * MIB);
    test_meet();
    pause();
}

RH_TEST_ALONE(a_childs_memory_counts_until_it_is_freed_or_killed_and_fails_no_allocation) {
    use_the_cpu();
    test_peer_start(take_and_give);
    test_meet();
    expect_used(40 * MIB);
    HIP_OK(hipSetDevice(1));
    expect_used(0);
    HIP_OK(hipSetDevice(0));
    take(32 * MIB);
    test_meet();
    test_meet();
    expect_used(40 * MIB);
    test_peer_kill();
    expect_used(32 * MIB);
}

static int after_exec[2];

static void take_more(void) {
    take(4 * MIB);
    expect_used(20 * MIB);
    test_meet();
    test_meet();
    dup2(after_exec[1], STDOUT_FILENO);
    execlp("sh", "sh", "-c", "echo; exec sleep 1000", NULL);
}

RH_TEST_ALONE(a_child_counts_only_for_what_it_adds_and_leaves_by_exec) {
    if (TEST_SANITIZED)
        test_skip("a child cannot use a device that was forked beside a sanitizer's thread");
    use_the_cpu();
    take(16 * MIB);
    RH_REQUIRE(pipe(after_exec) == 0, "pipe failed");
    test_peer_start(take_more);
    close(after_exec[1]);
    test_meet();
    expect_used(20 * MIB);
    test_meet();
    RH_EXPECT(read(after_exec[0], &(char){0}, 1) == 1, "the child did not exec");
    expect_used(16 * MIB);
    test_peer_kill();
}

static int daemons_file;

static void start_as_a_daemon(void) {
    for (int descriptor = 0; descriptor < daemons_file; descriptor++)
        if (fcntl(descriptor, F_GETFD) == FD_CLOEXEC)
            dup2(daemons_file, descriptor);
    take(8 * MIB);
    expect_used(8 * MIB);
    test_meet();
    test_meet();
}

RH_TEST_ALONE(a_file_that_has_taken_the_place_of_the_runtimes_is_left_alone) {
    use_the_cpu();
    struct flock lock = {.l_type = F_WRLCK};
    daemons_file = fcntl(memfd_create("daemon", 0), F_DUPFD, 100);
    test_peer_start(start_as_a_daemon);
    test_meet();
    RH_EXPECT(fcntl(daemons_file, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK, "it is locked");
    test_meet();
    test_peer_finish();
}
