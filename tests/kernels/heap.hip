// A kernel's `malloc` takes its memory from the device.
#include "kernels/device.h"

#include <algorithm>

namespace {

// Each of `threads` asks for `size` bytes, and keeps them.
std::vector<void *> allocate(int threads, size_t size) {
    return each_thread<void *>(1, threads, [=] __device__(int) { return malloc(size); });
}

long count_granted(const std::vector<void *> &blocks) {
    return std::count_if(blocks.begin(), blocks.end(), [](void *block) { return block; });
}

__global__ void free_each(void **blocks) {
    free(blocks[threadIdx.x]);
}

hipError_t release(const std::vector<void *> &blocks) {
    void **list;
    HIP_OK(hipHostMalloc(&list, blocks.size() * sizeof *list));
    std::copy(blocks.begin(), blocks.end(), list);
    free_each<<<1, blocks.size()>>>(list);
    return hipHostFree(list);
}

void need_cpu() {
    test_ask_for_memory(64 * MIB);
    if (test_running_on() != TEST_ON_CPU)
        test_skip("NVIDIA's driver keeps a GPU's heap");
}

} // namespace

RH_TEST_ALONE(the_heap_grows_to_the_devices_size_and_counts_as_used) {
    need_cpu();
    const size_t room = test_free_memory();
    const auto blocks = allocate(40, 10 * MIB);
    RH_EXPECT(count_granted(blocks) == 6, "%ld blocks", count_granted(blocks));
    RH_EXPECT(test_free_memory() <= room - 60 * MIB, "%zu are free", test_free_memory());
    void *refused;
    HIP_EXPECT(hipMalloc(&refused, 8 * MIB), hipErrorOutOfMemory);
    HIP_EXPECT(hipGetLastError(), hipErrorOutOfMemory);
    HIP_OK(release(blocks));
    RH_EXPECT(test_free_memory() == room, "%zu of %zu came back", test_free_memory(), room);
    RH_EXPECT(allocate(1, SIZE_MAX - 8)[0] == nullptr, "the size wrapped");
}

RH_TEST_ALONE(a_limit_bounds_the_heap_until_a_reset_ends_both) {
    need_cpu();
    const size_t room = test_free_memory();
    HIP_OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 8 * MIB));
    const auto blocks = allocate(40, MIB);
    RH_EXPECT(count_granted(blocks) == 8, "%ld blocks", count_granted(blocks));
    HIP_OK(release(blocks));
    RH_EXPECT(count_granted(allocate(40, MIB)) == 8, "freeing made no room");
    HIP_OK(hipDeviceReset());
    RH_EXPECT(test_free_memory() == room, "%zu of %zu came back", test_free_memory(), room);
    RH_EXPECT(count_granted(allocate(40, MIB)) == 40, "the limit outlasted the reset");
}

RH_TEST_ALONE(freeing_what_malloc_did_not_give_is_a_fault_that_says_so) {
    need_cpu();
    static char zeros[KIB];
    RH_EXPECT(release({zeros + 256}) != hipSuccess, "it passed");
    EXPECT_LOGGED("did not come from malloc");
}
