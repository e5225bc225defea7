// Cooperative launches with a grid on every device.
#include "kernels/device.h"

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

// Each round hands every value to the thread of the rank before. `leaver` takes no part.
__global__ void rotate_threads(int *cells, int rounds, unsigned leaver) {
    const cg::multi_grid_group grids = cg::this_multi_grid();
    const cg::thread_group plain = grids;
    const unsigned rank = grids.thread_rank();
    int value = static_cast<int>(10000 * grids.num_grids() + 1000 * grids.grid_rank() + rank);
    for (int round = 0; round < rounds && grids.grid_rank() != leaver; round++) {
        cells[rank] = value;
        grids.sync();
        value = cells[(rank + 1) % grids.size()];
        plain.sync();
    }
    cells[rank] = value;
}

// The devices come in falling order, and their grids differ in shape.
struct team {
    std::vector<hipLaunchParams> launches;
    std::vector<int> first_values;
    int *cells = nullptr;
    int rounds = 7;
    unsigned leaver = ~0U;
    void *arguments[3] = {static_cast<void *>(&cells), &rounds, &leaver};

    team() {
        const int count = test_device_count();
        for (int rank = 0; rank < count; rank++) {
            const dim3 grid(2, rank % 2 + 1), block(33 - rank % 4, 1, 2);
            HIP_OK(hipSetDevice(count - 1 - rank));
            RH_EXPECT(test_device_attribute(hipDeviceAttributeCooperativeMultiDeviceLaunch) == 1,
                      "the device does not offer it");
            launches.push_back({reinterpret_cast<void *>(rotate_threads), grid, block, arguments, 0,
                                test_stream_create(hipStreamNonBlocking)});
            for (unsigned i = 0; i < grid.x * grid.y * block.x * block.z; i++)
                first_values.push_back(10000 * count + 1000 * rank + size());
        }
        HIP_OK(hipHostMalloc(&cells, size() * sizeof(int)));
        std::fill_n(cells, size(), 0);
    }
    ~team() {
        for (const hipLaunchParams &each : launches)
            HIP_EXPECT(hipStreamDestroy(each.stream), hipSuccess);
        HIP_EXPECT(hipHostFree(cells), hipSuccess);
    }

    int size() const { return static_cast<int>(first_values.size()); }
    int count() const { return static_cast<int>(launches.size()); }
    hipError_t launch(unsigned flags = 0) {
        return hipLaunchCooperativeKernelMultiDevice(launches.data(), count(), flags);
    }
    // The last stream alone is waited for, since it follows all the grids.
    std::vector<int> read() const {
        HIP_OK(hipStreamSynchronize(launches.back().stream));
        return {cells, cells + size()};
    }
};

RH_TEST(the_grids_of_all_devices_meet_at_barriers) {
    team grids;
    for (grids.rounds = 0; grids.rounds < 20; grids.rounds++)
        HIP_OK(grids.launch());
    EXPECT_EACH(grids.read(), grids.first_values[(i + 19) % grids.size()]);
}

RH_TEST(functions_are_launched_on_all_devices_as_kernels_are) {
    team grids;
    std::vector<hipFunctionLaunchParams> launches;
    for (const hipLaunchParams &each : grids.launches) {
        launches.push_back({nullptr, each.gridDim.x, each.gridDim.y, each.gridDim.z,
                            each.blockDim.x, each.blockDim.y, each.blockDim.z, 0, each.stream,
                            each.args});
        HIP_OK(hipGetFuncBySymbol(&launches.back().function, each.func));
    }
    HIP_OK(hipModuleLaunchCooperativeKernelMultiDevice(launches.data(), grids.count(), 0));
    EXPECT_EACH(grids.read(), grids.first_values[(i + grids.rounds) % grids.size()]);
}

RH_TEST(no_grid_waits_for_one_that_has_ended) {
    team grids;
    grids.leaver = 0;
    HIP_OK(grids.launch());
    RH_EXPECT(grids.read()[0] == grids.first_values[0], "the first cell is %d", grids.cells[0]);
}

static void meet_once(void * /*unused*/) {
    team grids;
    HIP_OK(grids.launch());
    EXPECT_EACH(grids.read(), grids.first_values[(i + grids.rounds) % grids.size()]);
}

RH_TEST_ALONE(a_child_of_fork_launches_on_all_devices_as_its_parent_did) {
    if (test_running_on() != TEST_ON_CPU || TEST_SANITIZED)
        test_skip("only a CPU device works in a child, and not beside a sanitizer's thread");
    meet_once(nullptr);
    RH_EXPECT(test_fork(meet_once, nullptr) == 0, "the child failed");
}

RH_TEST(the_flags_say_whether_a_grid_waits_for_the_other_streams) {
    test_need_two_devices();
    team grids;
    grids.rounds = 0;
    hipStream_t last = grids.launches.back().stream;
    HIP_OK(hipSetDevice(grids.count() - 1));
    test_gate *gate = test_stall(grids.launches[0].stream);
    HIP_OK(grids.launch(hipCooperativeLaunchMultiDeviceNoPreSync |
                        hipCooperativeLaunchMultiDeviceNoPostSync));
    RH_EXPECT(grids.read().back() == grids.first_values.back(), "the last grid did not run");
    grids.cells[grids.size() - 1] = 0;
    HIP_OK(grids.launch(hipCooperativeLaunchMultiDeviceNoPostSync));
    HIP_EXPECT(hipStreamQuery(last), hipErrorNotReady);
    RH_EXPECT(grids.cells[grids.size() - 1] == 0, "the last grid ran early");
    test_release(gate);
    HIP_OK(hipSetDevice(0));
}

RH_TEST(if_one_grid_is_refused_none_starts) {
    team grids;
    hipLaunchParams &last = grids.launches.back();
    const hipLaunchParams good = last;
    last.gridDim = dim3(1 << 20);
    HIP_EXPECT(grids.launch(), hipErrorCooperativeLaunchTooLarge);
    last = good;
    last.args = nullptr;
    HIP_EXPECT(grids.launch(), hipErrorInvalidValue);
    last = good;
    if (grids.count() > 1) {
        last.stream = grids.launches[0].stream;
        HIP_EXPECT(grids.launch(), hipErrorInvalidDevice);
        last = good;
    }
    HIP_EXPECT(grids.launch(4), hipErrorInvalidValue);
    for (const int count : {-1, 0, grids.count() + 1})
        HIP_EXPECT(hipLaunchCooperativeKernelMultiDevice(&last, count, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipModuleLaunchCooperativeKernelMultiDevice(nullptr, 1, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipGetLastError(), hipErrorInvalidValue);
    HIP_OK(hipStreamSynchronize(grids.launches[0].stream));
    EXPECT_EACH(grids.read(), 0);
}

RH_TEST_ALONE(a_barrier_of_grids_in_another_kind_of_launch_is_a_fault) {
    int *cells = nullptr;
    HIP_OK(hipMalloc(&cells, sizeof(int)));
    rotate_threads<<<1, 1>>>(cells, 1, ~0U);
    HIP_EXPECT(hipDeviceSynchronize(), hipErrorLaunchFailure);
}
