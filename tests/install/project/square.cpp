// The part of the sample project that has a kernel.
#include <hip/hip_runtime.h>

__global__ void square(int *values) {
    values[threadIdx.x] *= values[threadIdx.x];
}

void launch_square(int *values, unsigned count) {
    square<<<1, count>>>(values);
}
