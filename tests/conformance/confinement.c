// Everything works on a confined machine: few CPUs, low limits, an old kernel, no huge pages.
#include "support/hip_test.h"
#include "support/model.h"

#include <errno.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

// _IOWR('f', 17, struct procmap_query), from Linux 6.11.
#define PROCMAP_QUERY_REQUEST 0xC0686611

static void run_every_route(void) {
    test_model_run((test_model_plan){test_seed(), 100, 9 * MIB, test_device_count()});
}

// Makes this process's own calls fail as they do on Linux 5.10, or in a sandbox.
static void hide_newer_system_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fallocate, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, MADV_POPULATE_READ, 0, 5),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROCMAP_QUERY_REQUEST, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {RH_COUNT(rules), rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        test_skip("this kernel filters no system calls");
}

RH_TEST_ALONE(everything_works_on_an_old_kernel_without_huge_pages) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    hide_newer_system_calls();
    run_every_route();
    uint8_t *pages = test_map(8 * MIB);
    RH_REQUIRE(mprotect(pages + 5 * MIB, TEST_PAGE_BYTES, PROT_NONE) == 0, "mprotect failed");
    HIP_EXPECT(hipHostRegister(pages, 8 * MIB, 0), hipErrorInvalidValue);
    munmap(pages + 5 * MIB, TEST_PAGE_BYTES);
    HIP_EXPECT(hipHostRegister(pages, 8 * MIB, 0), hipErrorInvalidValue);
    HIP_OK(hipHostRegister(pages, 5 * MIB, 0));
    munmap(pages, 5 * MIB);
    test_round_trip(KIB);
    HIP_OK(hipHostUnregister(pages));
}

RH_TEST_ALONE(a_block_with_zeros_is_exported_where_files_can_have_no_holes) {
    static const uint8_t zeros[3 * TEST_PAGE_BYTES];
    hide_newer_system_calls();
    uint8_t *block = test_buffer_create(TEST_DEVICE, MIB).bytes;
    test_write_pattern(block, MIB, 1);
    test_write(block + MIB / 2, zeros, sizeof zeros);
    HIP_OK(hipIpcGetMemHandle(&(hipIpcMemHandle_t){0}, block));
    EXPECT_PATTERN(block, MIB / 2, 1);
    EXPECT_BYTES(block + MIB / 2, zeros, sizeof zeros);
}

RH_TEST_ALONE(threads_stay_on_the_one_cpu_that_the_process_has) {
    if (TEST_SANITIZED)
        test_skip("a sanitizer has a thread of its own already");
    cpu_set_t only, allowed;
    CPU_ZERO(&only);
    CPU_SET((size_t)sched_getcpu(), &only);
    RH_REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0, "cannot confine the process");
    run_every_route();
    glob_t threads;
    RH_REQUIRE(glob("/proc/self/task/*", 0, NULL, &threads) == 0, "no threads");
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        const pid_t thread = (pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
        RH_EXPECT(sched_getaffinity(thread, sizeof allowed, &allowed) != 0 ||
                      CPU_EQUAL(&allowed, &only),
                  "thread %d may run elsewhere", thread);
    }
    globfree(&threads);
}

static rlim_t set_limit(__rlimit_resource_t resource, rlim_t value) {
    struct rlimit limit;
    RH_REQUIRE(getrlimit(resource, &limit) == 0, "getrlimit failed");
    const rlim_t before = limit.rlim_cur;
    limit.rlim_cur = value;
    RH_REQUIRE(setrlimit(resource, &limit) == 0, "setrlimit failed");
    return before;
}

RH_TEST_ALONE(no_locked_memory_and_no_spare_descriptor_stop_nothing_but_registration) {
    if (test_running_on() != TEST_ON_CPU || TEST_SANITIZED)
        test_skip("the driver or the sanitizer needs descriptors");
    set_limit(RLIMIT_MEMLOCK, 0);
    const rlim_t before = set_limit(RLIMIT_NOFILE, 0);
    test_round_trip(5 * MIB);
    test_buffer_destroy(test_buffer_create(TEST_PINNED, 5 * MIB));
    HIP_EXPECT(hipHostRegister(test_map(MIB), MIB, 0), hipErrorOperatingSystem);
    EXPECT_LOGGED("%s", strerror(EMFILE));
    set_limit(RLIMIT_NOFILE, before);
    run_every_route();
}

RH_TEST_ALONE(running_out_of_addresses_is_an_error_that_passes) {
    if (test_running_on() == TEST_ON_REAL_GPU || TEST_SANITIZED)
        test_skip("the driver or the sanitizer needs addresses");
    test_round_trip(KIB);
    const size_t mapped = test_proc_number("/proc/self/status", "VmSize:") * KIB;
    const rlim_t before = set_limit(RLIMIT_AS, mapped + 100 * MIB);
    void *block;
    HIP_EXPECT(hipMalloc(&block, 200 * MIB), hipErrorOutOfMemory);
    HIP_EXPECT(hipHostMalloc(&block, 200 * MIB, 0), hipErrorOutOfMemory);
    set_limit(RLIMIT_AS, before);
    test_buffer_destroy(test_buffer_create(TEST_PINNED, 200 * MIB));
    test_round_trip(5 * MIB);
}

RH_TEST_ALONE(copies_work_and_launches_fail_when_registered_memory_cannot_be_pinned) {
    const fake_cuda_controls *fake = test_need_fake();
    const test_buffer device = test_buffer_create(TEST_DEVICE, 5 * MIB);
    test_round_trip(device.size);
    fake->refuse_pins(true);
    const test_buffer host = test_buffer_create(TEST_REGISTERED, device.size);
    test_pattern_write(host.bytes, host.size, 1);
    HIP_OK(hipMemcpyAsync(device.bytes, host.bytes, host.size, hipMemcpyHostToDevice, NULL));
    EXPECT_PATTERN(device.bytes, device.size, 1);
    HIP_EXPECT(test_launch_store((uint32_t *)host.bytes, 1, NULL), hipErrorOutOfMemory);
    fake->refuse_pins(false);
    HIP_OK(test_launch_store((uint32_t *)host.bytes, 1, NULL));
    test_buffer_destroy(host);
    test_buffer_destroy(device);
}
