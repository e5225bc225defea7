// Cooperative groups.
#include "kernels/device.h"

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

__device__ int sum_over(cg::thread_group group, int *cells, int value) {
    const unsigned rank = group.thread_rank();
    for (unsigned step = group.size() / 2; step > 0; step /= 2) {
        cells[rank] = value;
        group.sync();
        value += cells[rank ^ step];
        group.sync();
    }
    return value;
}

RH_TEST(one_function_serves_a_block_and_its_tiles) {
    const auto sums = each_thread<int>(2, dim3(16, 8), [] __device__(int) {
        __shared__ int cells[128];
        const cg::thread_block block = cg::this_thread_block();
        const int rank = block.thread_rank();
        const int whole = sum_over(block, cells, rank);
        const cg::thread_group tile = cg::tiled_partition(block, 8);
        return 10000 * whole + sum_over(tile, cells + rank - tile.thread_rank(), rank);
    });
    EXPECT_EACH(sums, 81280000 + 8 * (i & 120) + 28);
}

RH_TEST(tiles_shuffle_and_vote_by_their_own_ranks) {
    const auto got = each_thread<int>(1, 96, [] __device__(int i) {
        const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
        const cg::thread_block_tile<4> tile = cg::tiled_partition<4>(warp);
        const int place = 10 * warp.meta_group_rank() + tile.meta_group_rank();
        return 100000 * place + 100 * (tile.shfl(i, 3) + tile.shfl_xor(i, 1)) + tile.ballot(i % 2);
    });
    EXPECT_EACH(got, 100000 * (i / 32 * 10 + i % 32 / 4) + 100 * ((i | 3) + (i ^ 1)) + 0xA);
}

RH_TEST(a_coalesced_group_ranks_scattered_lanes) {
    const auto got = each_thread<int>(1, 32, [] __device__(int i) {
        if (i % 3 != 1)
            return -1;
        const cg::coalesced_group group = cg::coalesced_threads();
        const cg::coalesced_group part = cg::tiled_partition(group, 4);
        return static_cast<int>(1000000 * group.ballot(i > 20) + 10000 * group.shfl_down(i, 2) +
                                100 * part.shfl(i, 0) + 10 * part.size() + part.thread_rank());
    });
    EXPECT_EACH(got, i % 3 != 1 ? -1
                                : 1920000000 + 10000 * (i < 26 ? i + 6 : i) +
                                      100 * (i / 12 * 12 + 1) + (i < 24 ? 40 : 30) + i / 3 % 4);
}

RH_TEST(a_binary_partition_splits_a_tile) {
    const auto got = each_thread<int>(1, 32, [] __device__(int i) {
        const auto side =
            cg::binary_partition(cg::tiled_partition<16>(cg::this_thread_block()), i % 4 == 3);
        return 100 * side.shfl(i, 0) + side.size();
    });
    EXPECT_EACH(got, 100 * (i & 16) + (i % 4 == 3 ? 304 : 12));
}

__global__ void rotate_blocks(int rounds, int *cells) {
    const cg::grid_group grid = cg::this_grid();
    int value = grid.is_valid() ? static_cast<int>(grid.thread_rank()) : -1;
    for (int round = 0; round < rounds; round++) {
        cells[grid.thread_rank()] = value;
        grid.sync();
        value = cells[(grid.thread_rank() + blockDim.x) % grid.size()];
        grid.sync();
    }
    cells[grid.thread_rank()] = value;
}

RH_TEST(a_cooperative_grid_that_fills_the_device_meets_at_barriers) {
    int blocks = 0;
    HIP_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rotate_blocks, 64, 0));
    blocks *= test_device_attribute(hipDeviceAttributeMultiprocessorCount);
    const device_array<int> cells(size_t{64} * blocks);
    int rounds = 5;
    int *pointer = cells.get();
    void *arguments[] = {&rounds, static_cast<void *>(&pointer)};
    HIP_OK(hipLaunchCooperativeKernel(rotate_blocks, blocks, 64, arguments, 0, nullptr));
    EXPECT_EACH(cells.read(), (i + 5 * 64) % (64 * blocks));
    HIP_EXPECT(hipLaunchCooperativeKernel(rotate_blocks, blocks + 1, 64, arguments, 0, nullptr),
               hipErrorCooperativeLaunchTooLarge);
    HIP_EXPECT(hipGetLastError(), hipErrorCooperativeLaunchTooLarge);
}

__device__ __noinline__ int kinds_out_of_line(int depth) {
    if (depth > 1)
        return kinds_out_of_line(depth - 1) & kinds_out_of_line(depth - 2);
    return cg::this_grid().is_valid() + 2 * cg::this_multi_grid().is_valid();
}

// The runtime's own parameter on NVIDIA has to fit behind the most that a kernel may take.
struct most_bytes {
    int depth[1022];
};

__global__ void tell_launch(most_bytes given, int *cells) {
    const cg::thread_group grid = cg::this_grid(), grids = cg::this_multi_grid();
    cells[grid.thread_rank()] =
        10 * kinds_out_of_line(given.depth[1021]) + grid.is_valid() + 2 * grids.is_valid();
}

RH_TEST(a_group_is_valid_only_in_its_kind_of_launch_whatever_came_before) {
    const device_array<int> cells(64);
    most_bytes given = {};
    given.depth[1021] = 3;
    int *pointer = cells.get();
    void *arguments[] = {&given, static_cast<void *>(&pointer)};
    hipLaunchParams launch = {reinterpret_cast<void *>(tell_launch), 2, 32, arguments, 0, nullptr};
    for (const int kinds : {0, 1, 0, 3, 0, 3, 1}) {
        if (kinds == 0)
            HIP_OK(hipLaunchKernel(launch.func, 2, 32, arguments, 0, nullptr));
        else if (kinds == 1)
            HIP_OK(hipLaunchCooperativeKernel(tell_launch, 2, 32, arguments, 0, nullptr));
        else
            HIP_OK(hipLaunchCooperativeKernelMultiDevice(&launch, 1, 0));
        EXPECT_EACH(cells.read(), 11 * kinds);
    }
}
