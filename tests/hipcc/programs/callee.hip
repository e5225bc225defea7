// Device code for other files: a part of a program, of an archive or of a shared library.
#include "expect.h"

__device__ int bias = 5;

__device__ int reverse(int value) {
    __shared__ int cells[64];
    cells[threadIdx.x] = value;
    __syncthreads();
    return cells[63 - threadIdx.x];
}

// caller.hip has another of this name.
static __global__ void kernel(int *out) {
    *out = bias;
}

extern "C" int callee_bias() {
    return run(kernel, 1, 1, 1)[0];
}
