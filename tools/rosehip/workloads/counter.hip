// The kernel of the launch, event and start-up workloads. hipcc builds it into a plug-in, and clang
// into the PTX that NVIDIA's runtime is given.
#ifdef __HIP__
#include <hip/hip_runtime.h>

// What the copies to and from a symbol go through.
__device__ char through[8192];
extern "C" {
void *rosehip_symbol = through;
}
#endif

extern "C" __attribute__((global)) void rosehip_count(unsigned long *launches) {
    ++*launches;
}
