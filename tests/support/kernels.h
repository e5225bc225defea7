// The kernels that tests written in C launch. Each call returns the launch's status.
#pragma once

#include <hip/hip_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// What a waiting kernel and the host say to each other, in pinned memory.
typedef struct {
    uint32_t reached; // The kernel runs.
    uint32_t open;    // The host lets it go.
    uint32_t passed;  // The kernel is done.
    uint32_t expired; // It went because its time was up.
    // The host may set this before it opens. The kernel then reads a word there, last of all.
    const uint32_t *address;
    uint32_t value;
} test_gate;

// Waits until the gate is open, or for `limit_ms`.
hipError_t test_launch_wait(test_gate *gate, unsigned limit_ms, unsigned blocks, unsigned threads,
                            hipStream_t stream);
hipError_t test_launch_store(uint32_t *word, uint32_t value, hipStream_t stream);
// Sets each byte of `target` to TEST_MIX of itself and its twin in `source`.
hipError_t test_launch_mix(uint8_t *target, const uint8_t *source, size_t size, hipStream_t stream);
#define TEST_MIX(target, source) ((uint8_t)((target) * 3 + (source) + 1))
// Sums each block's 256 words, through shared memory and barriers.
hipError_t test_launch_sum(uint32_t *sums, const uint32_t *words, unsigned blocks,
                           hipStream_t stream);
// Folds `value`, plus the number of threads in the grid, into the word. So the word shows each
// launch, its shape and its place in the order.
hipError_t test_launch_chain(uint32_t *word, uint32_t value, unsigned blocks, unsigned threads,
                             hipStream_t stream);
#define TEST_CHAIN(word, value) ((word) * 33U + (value))
// Folds in `first`, and then so many numbers that count up from it, which it takes by value.
hipError_t test_launch_chain_list(uint32_t *word, uint8_t first, hipStream_t stream);
#define TEST_LIST_WORDS 1000
hipError_t test_launch_nothing(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream);

#ifdef __cplusplus
}
#endif
