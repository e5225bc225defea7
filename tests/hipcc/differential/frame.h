// What every random kernel is written with, and the check of its result.
#pragma once

#include "operations.h"

#include <cstdio>
#include <hip/hip_runtime.h>
#include <vector>

#define AS_FUNCTION(name, text)                                                        \
    inline __device__ unsigned op_##name(const unsigned *in, unsigned a, unsigned b) { \
        return text;                                                                   \
    }
OPERATIONS(AS_FUNCTION)

struct Buffers {
    const unsigned *in;
    unsigned *results, *stored, *records, *totals;
};

struct Thread : Buffers {
    unsigned argument, thread, global;
    unsigned *local;
    unsigned v[VARIABLES];
};

inline __device__ unsigned *shared_words() {
    __shared__ unsigned words[SHARED_WORDS];
    return words;
}

inline __device__ unsigned *shared_pairs() {
    __shared__ unsigned words[2 * SHARED_WORDS];
    return words;
}

inline __device__ unsigned *shared_constants() {
    __shared__ unsigned words[SHARED_WORDS + 32];
    return words;
}

inline __device__ unsigned *shared_bins() {
    __shared__ unsigned bins[BINS];
    return bins;
}

template <bool WithRows>
__device__ Thread start(Buffers buffers, unsigned argument, unsigned *local) {
    const unsigned thread = WithRows ? threadIdx.y * blockDim.x + threadIdx.x : threadIdx.x;
    const unsigned global = blockIdx.x * blockDim.x * (WithRows ? blockDim.y : 1) + thread;
    shared_words()[thread] = shared_pairs()[2 * thread] = shared_pairs()[2 * thread + 1] = thread;
    shared_constants()[thread] = thread * thread;
    if (thread < 32)
        shared_constants()[blockDim.x * blockDim.y + thread] = 1;
    if (thread < BINS)
        shared_bins()[thread] = 0;
    return {buffers, argument, thread,
            global,  local,    {global, buffers.in[global], argument, thread}};
}

inline __device__ void finish(const Thread &t) {
    t.results[t.global] = t.v[0] + 3 * t.v[1] + 5 * t.v[2] + 7 * t.v[3] + shared_words()[t.thread] +
                          shared_pairs()[2 * t.thread + 1];
}

inline __device__ unsigned rounds(unsigned value) {
    return value % MAX_ROUNDS + 1;
}

inline __device__ unsigned stride() {
    return gridDim.x * blockDim.x * blockDim.y;
}

inline __device__ unsigned swap_local(const Thread &t, unsigned value, unsigned place) {
    t.local[place % LOCAL_WORDS] += value;
    return t.local[place / 2 % LOCAL_WORDS];
}

inline __device__ void add_total(const Thread &t, unsigned value, unsigned place) {
    atomicAdd(&t.totals[place % TOTALS], value);
}

inline __device__ void add_own(const Thread &t, unsigned value) {
    atomicAdd(&t.stored[t.global], value);
}

inline __device__ void raise_total(const Thread &t, unsigned value, unsigned place) {
    atomicMax(&t.totals[TOTALS + place % TOTALS], value);
}

inline __device__ void share(const Thread &t, unsigned value) {
    shared_words()[t.thread] += value;
    shared_pairs()[2 * t.thread + 1] += shared_pairs()[2 * t.thread] ^= value;
}

// Nothing else writes the constants, so any thread may read them at any time.
inline __device__ void fold_in(const Thread &t, unsigned distance) {
    shared_words()[t.thread] += shared_constants()[t.thread + distance % 32];
}

inline __device__ void add_to_bin(unsigned value, unsigned place) {
    atomicAdd(&shared_bins()[place % BINS], value);
}

inline __device__ unsigned peek(const Thread &t, unsigned distance) {
    __syncthreads();
    const unsigned other = t.thread + distance % 64 - 40;
    unsigned seen = shared_bins()[distance % BINS];
    if (other < blockDim.x * blockDim.y)
        seen += shared_words()[other];
    __syncthreads();
    return seen;
}

inline __device__ unsigned exchange(const Thread &t, unsigned value, unsigned distance) {
    shared_words()[t.thread] = value;
    __syncthreads();
    const unsigned other = shared_words()[(t.thread + distance) % (blockDim.x * blockDim.y)];
    __syncthreads();
    return other;
}

inline __device__ unsigned fold(unsigned long long mask) {
    return static_cast<unsigned>(mask) + 3 * static_cast<unsigned>(mask >> 32);
}

// What comes from an idle lane is not defined.
inline __device__ unsigned if_active(unsigned lane, unsigned value) {
    return __activemask() >> lane & 1 ? value : 0;
}

inline __device__ unsigned shuffle(unsigned value, unsigned lane) {
    return if_active(lane % warpSize, __shfl(value, static_cast<int>(lane % warpSize)));
}

inline __device__ unsigned shuffle_down(unsigned value, unsigned delta) {
    const unsigned lane = __lane_id();
    return if_active(lane % 16 + delta % 8 < 16 ? lane + delta % 8 : lane,
                     __shfl_down(value, delta % 8, 16));
}

inline __device__ void store_warp_sum(const Thread &t, unsigned value, unsigned form) {
    if (__popcll(__activemask()) != warpSize)
        return;
    for (unsigned distance = warpSize / 2; distance > 0; distance /= 2)
        value += form % 2 == 0 ? __shfl_down(value, distance) : __shfl_xor(value, distance);
    const unsigned reader = form % 2 == 0 ? 0 : form % warpSize;
    if (__lane_id() == reader)
        t.stored[t.global - __lane_id() + reader] += value;
}

inline bool differs(void (*kernel)(Buffers, unsigned), unsigned seed, dim3 block, unsigned blocks,
                    unsigned argument, unsigned long long expected) {
    const unsigned threads = block.x * block.y * blocks;
    std::vector<unsigned> words(INPUT_WORDS + output_words(threads));
    for (unsigned i = 0; i < INPUT_WORDS; i++)
        words[i] = input_word(i);
    const size_t bytes = words.size() * sizeof(unsigned);
    unsigned *memory = nullptr;
    if (hipMalloc(&memory, bytes) != hipSuccess)
        return true;
    unsigned *out = memory + INPUT_WORDS;
    (void)hipMemcpy(memory, words.data(), bytes, hipMemcpyHostToDevice);
    kernel<<<blocks, block>>>(
        {memory, out, out + threads, out + 2 * threads, out + (2 + RECORD_WORDS) * threads},
        argument);
    (void)hipMemcpy(words.data(), memory, bytes, hipMemcpyDeviceToHost);
    (void)hipFree(memory);
    const hipError_t error = hipGetLastError();
    if (error == hipSuccess && checksum(&words[INPUT_WORDS], output_words(threads)) == expected)
        return false;
    printf("seed %u differs in blocks of %u x %u (%s)\n", seed, block.x, block.y,
           hipGetErrorName(error));
    return true;
}
