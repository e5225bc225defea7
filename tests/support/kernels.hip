// The kernels that tests written in C launch.
#include "support/kernels.h"

#include <hip/hip_runtime.h>

namespace {

constexpr unsigned block_size = 256;

__device__ void wait_until_open(volatile test_gate *gate, long long limit_ticks) {
    const long long start = wall_clock64();
    while (gate->open == 0 && gate->expired == 0) {
        if (wall_clock64() - start > limit_ticks)
            gate->expired = 1;
        __builtin_amdgcn_s_sleep(100);
    }
}

// One thread of a block polls. The others hold their place on the device at the barrier.
__global__ void wait_at(volatile test_gate *gate, long long limit_ticks) {
    if (threadIdx.x == 0) {
        gate->reached = 1;
        __threadfence_system();
        wait_until_open(gate, limit_ticks);
    }
    __syncthreads();
    if (threadIdx.x != 0 || blockIdx.x != 0)
        return;
    __threadfence_system();
    if (const volatile uint32_t *address = gate->address)
        gate->value = *address;
    __threadfence_system();
    gate->passed = 1;
}

__global__ void store(uint32_t *word, uint32_t value) {
    *word = value;
}

__global__ void mix(uint8_t *target, const uint8_t *source, size_t size) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < size)
        target[i] = TEST_MIX(target[i], source[i]);
}

template <typename Word, unsigned Threads> __global__ void sum(Word *sums, const Word *words) {
    __shared__ Word partial[Threads];
    partial[threadIdx.x] = words[blockIdx.x * Threads + threadIdx.x];
    for (unsigned half = Threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void chain(uint32_t *word, uint32_t value) {
    if (blockIdx.x + 1 == gridDim.x && threadIdx.x + 1 == blockDim.x)
        *word = TEST_CHAIN(*word, value + gridDim.x * blockDim.x);
}

struct long_list {
    uint32_t values[TEST_LIST_WORDS];
};

__global__ void chain_list(uint8_t first, uint32_t *word, long_list list) {
    *word = TEST_CHAIN(*word, first);
    for (const uint32_t value : list.values)
        *word = TEST_CHAIN(*word, value);
}

__global__ void nothing() {}

} // namespace

hipError_t test_launch_wait(test_gate *gate, unsigned limit_ms, unsigned blocks, unsigned threads,
                            hipStream_t stream) {
    int ticks_per_ms = 0;
    const hipError_t status =
        hipDeviceGetAttribute(&ticks_per_ms, hipDeviceAttributeWallClockRate, 0);
    if (status != hipSuccess)
        return status;
    wait_at<<<blocks, threads, 0, stream>>>(gate, static_cast<long long>(ticks_per_ms) * limit_ms);
    return hipExtGetLastError();
}

hipError_t test_launch_store(uint32_t *word, uint32_t value, hipStream_t stream) {
    hipLaunchKernelGGL(store, 1, 1, 0, stream, word, value);
    return hipExtGetLastError();
}

hipError_t test_launch_mix(uint8_t *target, const uint8_t *source, size_t size,
                           hipStream_t stream) {
    const auto blocks = static_cast<unsigned>((size + block_size - 1) / block_size);
    mix<<<blocks, block_size, 0, stream>>>(target, source, size);
    return hipExtGetLastError();
}

hipError_t test_launch_sum(uint32_t *sums, const uint32_t *words, unsigned blocks,
                           hipStream_t stream) {
    sum<uint32_t, block_size><<<blocks, block_size, 0, stream>>>(sums, words);
    return hipExtGetLastError();
}

hipError_t test_launch_chain(uint32_t *word, uint32_t value, unsigned blocks, unsigned threads,
                             hipStream_t stream) {
    chain<<<blocks, threads, 0, stream>>>(word, value);
    return hipExtGetLastError();
}

hipError_t test_launch_chain_list(uint32_t *word, uint8_t first, hipStream_t stream) {
    long_list list;
    for (uint32_t i = 0; i < TEST_LIST_WORDS; i++)
        list.values[i] = first + i;
    chain_list<<<1, 1, 0, stream>>>(first, word, list);
    return hipExtGetLastError();
}

hipError_t test_launch_nothing(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
    nothing<<<grid, block, shared_bytes, stream>>>();
    return hipExtGetLastError();
}
