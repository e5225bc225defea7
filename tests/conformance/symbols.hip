#include "conformance/symbols.h"

#include <hip/hip_runtime.h>

__device__ char variable[TEST_VARIABLE_BYTES];

extern "C" __global__ void __launch_bounds__(TEST_KERNEL_MAX_THREADS)
    copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch) {
    __shared__ char row[TEST_KERNEL_SHARED_BYTES];
    const unsigned mirrored = blockDim.x - 1 - threadIdx.x;
    row[mirrored] = from[blockIdx.x * from_pitch + mirrored];
    __syncthreads();
    to[blockIdx.x * to_pitch + threadIdx.x] = row[threadIdx.x];
}

const void *test_kernel = reinterpret_cast<const void *>(copy_rows);
const void *test_variable = variable;
