// Atomics under contention, and fences.
#include "kernels/device.h"

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <algorithm>

constexpr int blocks = 24;
constexpr int threads = 96;
constexpr int total = blocks * threads;

template <typename T> static void expect_arithmetic() {
    const device_array<T> cells({0, 2 * total, 5000, 1, 0});
    T *const cell = cells.get();
    auto tickets = each_thread<T>(blocks, threads, [=] __device__(int i) {
        __shared__ T in_block;
        if (threadIdx.x == 0)
            in_block = 0;
        __syncthreads();
        atomicAdd_block(&in_block, T(1));
        __syncthreads();
        if (threadIdx.x == 0)
            atomicAdd_system(&cell[4], in_block);
        atomicSub(&cell[1], T(1));
        atomicMin(&cell[2], T(i) + 3);
        atomicMax(&cell[3], T(i));
        return atomicAdd(&cell[0], T(1));
    });
    std::sort(tickets.begin(), tickets.end());
    EXPECT_EACH(tickets, i);
    const int wanted[] = {total, total, 3, total - 1, total};
    EXPECT_EACH(cells.read(), wanted[i]);
}

RH_TEST(arithmetic_atomics_lose_no_update) {
    expect_arithmetic<int>();
    expect_arithmetic<unsigned long long>();
    expect_arithmetic<float>();
    expect_arithmetic<double>();
}

template <typename T> static void expect_extrema() {
    const device_array<T> cells({-2, -2, NAN, 5, 5, NAN});
    T *const cell = cells.get();
    const auto replaced = each_thread<T>(1, 1, [=] __device__(int) {
        atomicMax(&cell[2], T(-7));
        atomicMin(&cell[5], T(7));
        return atomicMax(&cell[0], T(-3)) + 10 * atomicMax(&cell[1], T(NAN)) +
               100 * atomicMin(&cell[3], T(-1)) + 1000 * atomicMin(&cell[4], T(NAN));
    });
    EXPECT_EACH(replaced, 5478);
    const int wanted[] = {-2, -2, -7, -1, 5, 7};
    EXPECT_EACH(cells.read(), wanted[i]);
}

RH_TEST(atomic_extrema_of_reals_return_the_old_value_and_pass_over_nans) {
    expect_extrema<float>();
    expect_extrema<double>();
}

RH_TEST(bitwise_and_wrapping_atomics_lose_no_update) {
    const device_array<unsigned> cells({~0U, 0, 0, 0, 0});
    unsigned *const cell = cells.get();
    auto replaced = each_thread<unsigned>(blocks, threads, [=] __device__(int i) {
        atomicAnd(&cell[0], ~(1U << i % 31));
        atomicOr(&cell[1], 1U << i % 30);
        atomicXor(&cell[2], i + 1U);
        atomicDec(&cell[3], 999);
        return atomicInc(&cell[4], threads - 1);
    });
    std::sort(replaced.begin(), replaced.end());
    EXPECT_EACH(replaced, i / blocks);
    const unsigned wanted[] = {0x80000000, 0x3FFFFFFF, total, 3000 - total, 0};
    EXPECT_EACH(cells.read(), wanted[i]);
}

RH_TEST(exchanges_and_swap_loops_lose_no_value) {
    const device_array<float> cells({total, 0});
    float *const cell = cells.get();
    auto replaced = each_thread<float>(blocks, threads, [=] __device__(int i) {
        for (float seen = 0, before = -1; seen != before;) {
            before = seen;
            seen = atomicCAS(&cell[1], before, before + 1);
        }
        return atomicExch(&cell[0], static_cast<float>(i));
    });
    replaced.push_back(cells.read()[0]);
    std::sort(replaced.begin(), replaced.end());
    EXPECT_EACH(replaced, i);
    RH_EXPECT(cells.read()[1] == total, "the loops added %g", cells.read()[1]);
}

RH_TEST(sixteen_bit_atomics_leave_their_neighbours_alone) {
    const device_array<half> halves(4);
    const device_array<__hip_bfloat162> pairs(1);
    half *const cell = halves.get();
    __hip_bfloat162 *const pair = pairs.get();
    each_thread<float>(4, 32, [=] __device__(int i) {
        unsafeAtomicAdd(pair, __hip_bfloat162(1, -2));
        return atomicAdd(&cell[1 + i % 2], half(1 + i % 2));
    });
    const std::vector<half> sums = halves.read();
    EXPECT_EACH(std::vector<float>(sums.begin(), sums.end()), i % 3 * 64);
    RH_EXPECT(pairs.read()[0] == __hip_bfloat162(128, -256), "the pair is wrong");
}

RH_TEST(after_a_fence_the_last_block_sees_what_every_block_stored) {
    const device_array<unsigned> cells(blocks + 1);
    unsigned *const cell = cells.get();
    auto sums = each_thread<int>(blocks, 1, [=] __device__(int i) {
        volatile unsigned *const parts = cell + 1;
        parts[i] = i + 1;
        __threadfence();
        int sum = 0;
        if (atomicAdd(cell, 1U) == blocks - 1)
            for (int block = 0; block < blocks; block++)
                sum += parts[block];
        return sum;
    });
    std::sort(sums.rbegin(), sums.rend());
    EXPECT_EACH(sums, i == 0 ? blocks * (blocks + 1) / 2 : 0);
}

RH_TEST(a_warp_can_wait_on_a_flag_that_a_later_warp_sets) {
    const auto seen = each_thread<int>(2, 64, [] __device__(int) {
        __shared__ int flag;
        if (threadIdx.x == 0)
            flag = 0;
        __syncthreads();
        if (threadIdx.x == 63)
            atomicExch(&flag, 7);
        while (threadIdx.x == 0 && atomicAdd(&flag, 0) == 0) {
        }
        __syncthreads();
        return flag;
    });
    EXPECT_EACH(seen, 7);
}
