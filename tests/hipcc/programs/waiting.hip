// Threads that wait for other warps or blocks through memory get their turn on every route.
#include "expect.h"

#include <algorithm>

// The first warp waits for the last, with no barrier.
__global__ void wait_for_later_warp(int *out) {
    if (threadIdx.x == 0) {
        while (atomicAdd(&out[0], 0) == 0)
            continue;
        out[1] = 7;
    } else if (threadIdx.x == blockDim.x - 1) {
        atomicExch(&out[0], 1);
    }
}

// Likewise, with nothing but a block's fence to make it look again.
__global__ void wait_behind_block_fence(int *out) {
    while (threadIdx.x == 0 && out[0] == 0)
        __threadfence_block();
    if (threadIdx.x == blockDim.x - 1)
        out[0] = 7;
}

// Each warp waits for its number to come up, and the last has the first.
__global__ void wait_for_ticket(int *out) {
    const int ticket = static_cast<int>((blockDim.x - 1 - threadIdx.x) / 64);
    if (threadIdx.x % 64 == 0)
        while (atomicCAS(out, ticket, ticket + 1) != ticket)
            continue;
}

static __device__ void add_one_to_each(int *cells, unsigned count) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        cells[i]++;
}

enum class Wait { through_shared, through_local, through_global, by_vote, with_fence, counting };

// Each block waits for the one before, after a loop in which blocks could take turns.
template <Wait How> __global__ void wait_for_earlier_block(int *out, unsigned count) {
    __shared__ int seen;
    int local[8] = {};
    int *own = &out[gridDim.x + count + blockIdx.x * blockDim.x + threadIdx.x];
    add_one_to_each(out + gridDim.x, count);
    for (bool waits = blockIdx.x > 0; waits;) {
        int *flag = &out[blockIdx.x - 1];
        if (How == Wait::by_vote) {
            waits = !__syncthreads_and(*static_cast<volatile int *>(flag));
        } else if (How == Wait::with_fence || How == Wait::counting) {
            __threadfence();
            waits = *flag == 0;
            if (How == Wait::counting)
                ++*own;
        } else if (How == Wait::through_local || How == Wait::through_global) {
            int *cells = How == Wait::through_local ? local : own;
            cells[count % 8] = atomicAdd(flag, 0);
            waits = cells[count / 400 % 7] == 0;
        } else {
            __syncthreads();
            if (threadIdx.x == 0)
                seen = atomicAdd(flag, 0);
            __syncthreads();
            waits = seen == 0;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0)
        atomicExch(&out[blockIdx.x], 1);
}

// A wait that looks like the retries of an update. It ends as long as each worker takes its blocks
// in order.
__global__ void wait_in_disguise(int *out) {
    int *flag = &out[blockIdx.x];
    for (int seen = 0; threadIdx.x == 0 && blockIdx.x > 0 && seen < 1;)
        seen = atomicCAS(flag - 1, seen, seen);
    if (threadIdx.x == 0)
        atomicExch(flag, 1);
}

// The lock is the low bit of a count, and a block holds it throughout its loop.
__global__ void loop_under_lock(int *out, unsigned count) {
    for (int seen = 0, expected = -1; threadIdx.x == 0 && seen != expected;) {
        expected = seen & ~1;
        seen = atomicCAS(out, expected, expected | 1);
    }
    __syncthreads();
    add_one_to_each(out + 1, count);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(out, 1);
}

__global__ void take_lock(int *out) {
    for (bool done = false; !done;) {
        if (atomicCAS(&out[0], 0, 1) == 0) {
            __threadfence();
            *static_cast<volatile int *>(&out[1]) += 1;
            __threadfence();
            atomicExch(&out[0], 0);
            done = true;
        }
    }
}

// A barrier for a plain launch, whose blocks a GPU would all hold at once.
template <bool HasShared> __global__ void wait_for_all_blocks(int *out) {
    __shared__ int seen;
    int &count = HasShared ? seen : out[1 + blockIdx.x];
    if (threadIdx.x == 0) {
        atomicAdd(out, 1);
        do
            count = *static_cast<volatile int *>(out);
        while (count < static_cast<int>(gridDim.x));
    }
    __syncthreads();
    out[1 + blockIdx.x] = count;
}

// Its threads switch at the barrier, after one poll each.
__global__ void wait_for_last_block(int *out) {
    const int count = static_cast<int>(gridDim.x);
    if (blockIdx.x == gridDim.x - 1)
        atomicExch(out, count);
    while (__syncthreads_or(*static_cast<volatile int *>(out) == 0)) {
    }
    out[1 + blockIdx.x] = count;
}

int main() {
    for (const auto kernel :
         {wait_for_all_blocks<false>, wait_for_all_blocks<true>, wait_for_last_block})
        EXPECT(run(kernel, 40, 64, 41) == std::vector<int>(41, 40));
    EXPECT(run(wait_for_later_warp, 1, 256, 2)[1] == 7);
    EXPECT(run(wait_behind_block_fence, 1, 256, 1)[0] == 7);
    EXPECT(run(wait_for_ticket, 1, 256, 1)[0] == 4);
    for (const auto kernel :
         {wait_for_earlier_block<Wait::through_shared>, wait_for_earlier_block<Wait::through_local>,
          wait_for_earlier_block<Wait::through_global>, wait_for_earlier_block<Wait::by_vote>,
          wait_for_earlier_block<Wait::with_fence>, wait_for_earlier_block<Wait::counting>}) {
        const auto cells = run(kernel, 40, 64, 3040 + 40 * 64, 3000U);
        EXPECT(std::count(cells.begin(), cells.begin() + 3040, 1) == 3040);
    }
    for (int launch = 0; launch < 2; launch++)
        EXPECT(run(wait_in_disguise, 999, 32, 999)[998] == 1);
    EXPECT(run(loop_under_lock, 40, 64, 3001, 3000U)[0] == 80);
    EXPECT(run(take_lock, 3, 70, 2)[1] == 210);
}
