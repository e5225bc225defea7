// Uses the public headers as a host program in C or in C++ would. It is compiled, and never run.
#include <hip/channel_descriptor.h>
#include <hip/driver_types.h>
#include <hip/hip_deprecated.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <hip/library_types.h>

static inline hipError_t use_the_c_forms(void **ptr, hipDeviceProp_t *properties) {
    return hipMalloc(ptr, 1) == hipSuccess ? hipGetDeviceProperties(properties, 0)
                                           : hipErrorUnknown;
}

#ifdef __cplusplus
extern int variable[4];
void kernel(float *, long);

inline bool use_the_overloads(float *ptr, int size, const hipLaunchConfig_t *config) {
    const auto shared_bytes = [](int threads) { return threads * sizeof(float); };
    return hipMalloc(&ptr, 1) || hipHostMalloc(&ptr, 1) || hipMallocManaged(&ptr, 1) ||
           hipMallocAsync(&ptr, 1, hipStreamPerThread) || hipMemcpyToSymbol(variable, ptr, 1) ||
           hipMemsetAsync(ptr, 0, 1) || hipLaunchKernelEx(config, kernel, ptr, size) ||
           hipOccupancyMaxPotentialBlockSizeVariableSMem(&size, &size, kernel, shared_bytes) ||
           hipCreateChannelDesc<float4>().w == 0;
}
#endif
