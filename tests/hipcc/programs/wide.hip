// Built only for a 64-lane architecture. Prints what the device makes of that.
#include "expect.h"

__global__ void count_lanes(int *out) {
    *out = __popcll(__ballot(1));
}
__global__ void count_threads(int *out) {
    atomicAdd(out, 1);
}

int main() {
    EXPECT(run(count_threads, 2, 128, 1)[0] == 256);
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, 0));
    printf("%d lanes, reports %d\n", run(count_lanes, 1, 128, 1)[0], properties.warpSize);
}
