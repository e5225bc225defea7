// Indices, shared memory, barriers and the shape of a launch.
#include "kernels/device.h"

RH_TEST(every_thread_of_a_ragged_3d_grid_knows_its_place) {
    const auto places = each_thread<int>(dim3(3, 2, 4), dim3(5, 7, 3), [](int) {
        const dim3 thread = threadIdx;
        const uint3 block = blockIdx;
        return thread.x + 10 * thread.y + 100 * hipThreadIdx_z +
               1000 * (block.x + 10 * block.y + 100 * hipBlockIdx_z);
    });
    EXPECT_EACH(places, i % 5 + 10 * (i / 5 % 7) + 100 * (i / 35 % 3) +
                            1000 * (i / 105 % 3 + 10 * (i / 315 % 2) + 100 * (i / 630)));
}

__global__ void reverse_unless_first(int *out) {
    __shared__ int cells[64];
    if (blockIdx.x == 0)
        return;
    cells[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[blockIdx.x * 64 + threadIdx.x] = cells[63 - threadIdx.x];
}

RH_TEST(only_the_threads_of_one_block_must_agree_on_barriers) {
    const device_array<int> out(512);
    hipLaunchKernelGGL(reverse_unless_first, 8, 64, 0, nullptr, out.get());
    EXPECT_EACH(out.read(), i < 64 ? 0 : 63 - i % 64);
}

RH_TEST(each_block_has_dynamic_shared_memory_of_its_own) {
    const auto seen = each_thread<int>(
        4, 32,
        [] __device__(int rank) {
            extern __shared__ int cells[];
            cells[threadIdx.x] = rank;
            __syncthreads();
            return cells[31 - threadIdx.x];
        },
        128);
    EXPECT_EACH(seen, i ^ 31);
}

RH_TEST(static_and_dynamic_shared_memory_are_aligned_and_apart) {
    const auto seen = each_thread<double>(
        3, 100,
        [] __device__(int rank) {
            __shared__ char bytes[101];
            __shared__ float4 vectors[100];
            HIP_DYNAMIC_SHARED(double, reals)
            const unsigned other = 99 - threadIdx.x;
            bytes[threadIdx.x] = 1;
            vectors[threadIdx.x] = float4(0, 0, 0, 2);
            reals[threadIdx.x] = rank;
            __syncthreads();
            const size_t misalignment =
                reinterpret_cast<size_t>(vectors) % 16 + reinterpret_cast<size_t>(reals) % 8;
            return reals[other] + bytes[other] + vectors[other].w + 1000.0 * misalignment;
        },
        800);
    EXPECT_EACH(seen, i - i % 100 + 99 - i % 100 + 3);
}

RH_TEST(barriers_count_votes_across_a_partial_warp) {
    const auto votes = each_thread<int>(3, 75, [] __device__(int) {
        const unsigned thread = threadIdx.x;
        const int count = __syncthreads_count(thread % 3 == 0);
        const int all = __syncthreads_and(thread != 74 || blockIdx.x == 1);
        return 100 * count + 10 * all + __syncthreads_or(thread == 74 && blockIdx.x == 2);
    });
    EXPECT_EACH(votes, 2500 + 10 * (i / 75 == 1) + (i / 75 == 2));
}

__device__ __noinline__ int pass_left(int value) {
    __shared__ int cells[96];
    cells[threadIdx.x] = value;
    __syncthreads();
    value = cells[(threadIdx.x + 1) % 96];
    __syncthreads();
    return value;
}

RH_TEST(barriers_work_in_calls_within_loops_and_branches) {
    const auto moved = each_thread<int>(5, 96, [] __device__(int) {
        int value = threadIdx.x;
        for (unsigned round = 0; round < 2 * blockIdx.x; round++)
            if (round % 2 == 0)
                value = pass_left(value);
        return value;
    });
    EXPECT_EACH(moved, (i + i / 96) % 96);
}

__device__ int pass_left_deeply(int value, int depth) {
    return depth == 0 ? value : pass_left(pass_left_deeply(value, depth - 1));
}

RH_TEST(barriers_work_in_recursion_and_behind_pointers) {
    const auto moved = each_thread<int>(4, 96, [] __device__(int) {
        int (*volatile pointer)(int) = pass_left;
        return pointer(pass_left_deeply(threadIdx.x, blockIdx.x));
    });
    EXPECT_EACH(moved, (i + i / 96 + 1) % 96);
}

__global__ void reverse_the_rest(int count, int *out) {
    __shared__ int cells[128];
    const int thread = threadIdx.x;
    if (thread >= count)
        return;
    cells[thread] = thread + 1;
    __syncthreads();
    out[thread] = cells[count - 1 - thread];
}

RH_TEST(a_barrier_does_not_wait_for_threads_that_returned) {
    const device_array<int> out(128);
    reverse_the_rest<<<1, 128>>>(45, out.get());
    EXPECT_EACH(out.read(), i < 45 ? 45 - i : 0);
}

RH_TEST(local_arrays_survive_barriers_in_the_largest_block) {
    const auto sums = each_thread<int>(2, 1024, [] __device__(int rank) {
        int own[40];
        for (int i = 0; i < 40; i++)
            own[(i + rank) % 40] = rank + i;
        __syncthreads();
        return own[(rank + 7) % 40];
    });
    EXPECT_EACH(sums, i + 7);
}

template <int First, int Second> __global__ void __launch_bounds__(128, 2) bounded(int *out) {
    __shared__ int cells[100];
    cells[threadIdx.x % 100] = First + Second;
    __syncthreads();
    *out = cells[blockIdx.x];
}

RH_TEST(launch_bounds_limit_the_block_and_show_in_attributes) {
    const device_array<int> out(1);
    hipLaunchKernelGGL(HIP_KERNEL_NAME(bounded<3, 4>), 1, 129, 0, nullptr, out.get());
    RH_EXPECT(hipGetLastError() != hipSuccess, "129 threads were let in");
    EXPECT_EACH(out.read(), 0);
    hipLaunchKernelGGL((bounded<3, 4>), 1, 128, 0, nullptr, out.get());
    EXPECT_EACH(out.read(), 7);

    hipFuncAttributes attributes;
    HIP_OK(hipFuncGetAttributes(&attributes, reinterpret_cast<const void *>(bounded<3, 4>)));
    RH_EXPECT(attributes.maxThreadsPerBlock == 128, "%d threads", attributes.maxThreadsPerBlock);
    RH_EXPECT(attributes.sharedSizeBytes == 400, "%zu bytes", attributes.sharedSizeBytes);
    int grid = 0;
    int block = 0;
    HIP_OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, bounded<3, 4>));
    RH_EXPECT(grid > 0 && block > 0 && block <= 128, "%d blocks of %d", grid, block);
}

RH_TEST(a_bad_shape_is_refused_and_the_next_launch_works) {
    const device_array<int> out(128);
    for (const dim3 block : {dim3(0), dim3(1025), dim3(32, 32, 2)}) {
        reverse_the_rest<<<1, block>>>(1, out.get());
        HIP_EXPECT(hipGetLastError(), hipErrorInvalidConfiguration);
    }
    reverse_the_rest<<<1, 1>>>(1, out.get());
    EXPECT_EACH(out.read(), i == 0);
}
