// Shuffles, votes, matches, and code that counts on a warp's lockstep.
#include "kernels/device.h"

RH_TEST(the_last_lanes_of_a_shuffle_down_keep_their_own_value) {
    const auto got = each_thread<int>(4, 256, [] __device__(int i) { return __shfl_down(i, 16); });
    EXPECT_EACH(got, i % 32 < 16 ? i + 16 : i);
}

RH_TEST(shuffles_stay_within_their_width) {
    for (int width = 1; width <= 32; width *= 2) {
        test_context("width %d", width);
        const auto got = each_thread<int4>(2, 64, [=] __device__(int i) {
            return int4(__shfl(i, 37, width), __shfl_up(i, 3, width), __shfl_down(i, 3, width),
                        __shfl_xor(i, width / 2, width));
        });
        std::vector<int> right(got.size());
        for (int i = 0; i < 128; i++)
            right[i] = got[i] == int4(i - i % width + 37 % width, i % width >= 3 ? i - 3 : i,
                                      i % width + 3 < width ? i + 3 : i, i ^ width / 2);
        EXPECT_EACH(right, 1);
    }
}

RH_TEST(shuffles_carry_values_of_any_size) {
    const auto got = each_thread<double>(1, 64, [] __device__(int i) {
        const short3 odd = __shfl_xor_sync(~0ULL, short3(i, -i, 2 * i), 1);
        const long long wide = __shfl_xor(static_cast<long long>(i) << 33, 1);
        return __shfl_xor(i + 0.1, 1) == (i ^ 1) + 0.1 ? odd.x + odd.y + odd.z + wide : -1;
    });
    EXPECT_EACH(got, 2 * (i ^ 1) + (static_cast<long long>(i ^ 1) << 33));
}

RH_TEST(warps_follow_the_flattened_thread_index) {
    const auto got = each_thread<int>(
        1, dim3(5, 4, 3), [] __device__(int i) { return 100 * __shfl(i, 0) + __lane_id(); });
    EXPECT_EACH(got, 100 * (i & 32) + i % 32);
}

RH_TEST(votes_see_only_the_lanes_of_their_branch) {
    const auto got = each_thread<unsigned long long>(1, 40, [] __device__(int i) {
        if (i % 4 == 0)
            return __activemask();
        if (i % 4 == 1)
            return __ballot(i >= 16);
        return 2ULL * __all(i % 4 >= 2) + __any(i == 35);
    });
    EXPECT_EACH(got, i % 4 == 0   ? (i < 32 ? 0x11111111 : 0x11)
                     : i % 4 == 1 ? (i < 32 ? 0x22220000 : 0x22)
                                  : 2 + i / 32);
}

RH_TEST(masked_votes_and_shuffles_keep_to_their_mask) {
    const auto got = each_thread<int>(1, 64, [] __device__(int i) {
        const unsigned long long mine = i % 2 == 0 ? 0x55555555 : 0xAAAAAAAA;
        __syncwarp(mine);
        const int voters = __popcll(__ballot_sync(mine, i % 32 < 7));
        return 1000 * __shfl_sync(mine, i, i % 2) + 100 * voters +
               10 * __all_sync(mine, i % 2 == 0) + __any_sync(mine, i == 33);
    });
    EXPECT_EACH(got, 1000 * (i & 33) + (i % 2 == 0 ? 410 : 300 + i / 32));
}

RH_TEST(lanes_leave_a_loop_of_votes_one_by_one) {
    const auto got = each_thread<int>(1, 32, [] __device__(int i) {
        int seen = 0;
        for (unsigned long long staying = 0xFFFFFFFF, round = 0;; round++) {
            seen += __popcll(staying);
            staying = __ballot_sync(staying, i > static_cast<int>(round));
            if (i == static_cast<int>(round))
                return seen;
        }
    });
    EXPECT_EACH(got, 32 * (i + 1) - i * (i + 1) / 2);
}

RH_TEST(matches_find_the_lanes_with_equal_values) {
    const auto peers = each_thread<unsigned long long>(1, 64, [] __device__(int i) {
        int all_equal = -1;
        const unsigned long long whole = __match_all(i < 40 ? 1.5 : 2.5, &all_equal);
        return __match_any(static_cast<long long>(i % 4) << 40) + (whole << 32) + all_equal;
    });
    EXPECT_EACH(peers, (0x11111111ULL << i % 4) + (i < 32 ? 0xFFFFFFFF00000001 : 0));
}

RH_TEST(reductions_cover_whole_and_partial_warps) {
    const auto got = each_thread<int>(1, 37, [] __device__(int i) {
        const unsigned long long lanes = i < 32 ? 0xFFFFFFFF : 0x1F;
        return 100 * __reduce_add_sync(lanes, i) + __reduce_max_sync(lanes, i);
    });
    EXPECT_EACH(got, i < 32 ? 49631 : 17036);
}

RH_TEST(one_warp_shuffles_while_the_others_wait_at_a_barrier) {
    const auto got = each_thread<int>(2, 128, [] __device__(int i) {
        __shared__ int total;
        if (threadIdx.x < 32) {
            for (int step = 16; step > 0; step /= 2)
                i += __shfl_down(i, step);
            if (threadIdx.x == 0)
                total = i;
        }
        __syncthreads();
        return total;
    });
    EXPECT_EACH(got, 496 + 32 * (i & 128));
}

__global__ void sum_in_lockstep(int *out) {
    __shared__ int cells[256];
    const int thread = threadIdx.x;
    cells[thread] = (blockIdx.x + 1) * thread;
    __syncthreads();
    for (int step = 128; step > 32; step /= 2) {
        if (thread < step)
            cells[thread] += cells[thread + step];
        __syncthreads();
    }
    if (thread < 32) {
        volatile int *sums = cells;
        sums[thread] += sums[thread + 32];
        sums[thread] += sums[thread + 16];
        sums[thread] += sums[thread + 8];
        sums[thread] += sums[thread + 4];
        sums[thread] += sums[thread + 2];
        sums[thread] += sums[thread + 1];
    }
    if (thread == 0)
        out[blockIdx.x] = cells[0];
}

RH_TEST(a_reduction_through_volatile_shared_memory_is_exact) {
    const device_array<int> out(64);
    sum_in_lockstep<<<64, 256>>>(out.get());
    EXPECT_EACH(out.read(), (i + 1) * 32640);
}

RH_TEST(a_scan_through_volatile_shared_memory_is_exact) {
    const auto got = each_thread<int>(2, 64, [] __device__(int i) {
        __shared__ volatile int sums[64];
        const int thread = threadIdx.x;
        sums[thread] = i % 32;
        for (int step = 1; step < 32; step *= 2)
            if (thread % 32 >= step)
                sums[thread] = sums[thread] + sums[thread - step];
        return sums[thread];
    });
    EXPECT_EACH(got, i % 32 * (i % 32 + 1) / 2);
}
