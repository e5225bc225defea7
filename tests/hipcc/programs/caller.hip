// With -fgpu-rdc, meets at a barrier in callee.hip's function and reads its variable.
#include "expect.h"

__device__ int reverse(int value);
extern __device__ int bias;
extern "C" int callee_bias();

static __device__ int own;

static __global__ void kernel(int *out) {
    out[threadIdx.x] = reverse(static_cast<int>(threadIdx.x)) + bias + own;
}

int main() {
    EXPECT(run(kernel, 1, 64, 64)[1] == 62 + 5);
    const int changed = 9;
    OK(hipMemcpyToSymbol(bias, &changed, sizeof changed));
    EXPECT(callee_bias() == 9);
    OK(hipMemcpyToSymbol(own, &changed, sizeof changed));
    EXPECT(run(kernel, 1, 64, 64)[1] == 62 + 9 + 9);
}
