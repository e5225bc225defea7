// Computes y = a * x + y on the device, and checks the result on the host.
//
//     hipcc examples/saxpy.hip -o saxpy && ./saxpy
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define HIP_CHECK(call)                                                        \
    do {                                                                       \
        const hipError_t error = (call);                                       \
        if (error != hipSuccess) {                                             \
            std::fprintf(stderr, "%s: %s\n", #call, hipGetErrorString(error)); \
            std::exit(EXIT_FAILURE);                                           \
        }                                                                      \
    } while (0)

__global__ void saxpy(int count, float a, const float *x, float *y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = a * x[i] + y[i];
}

int main() {
    constexpr int count = 1000000;
    constexpr int threads = 256;
    constexpr size_t bytes = count * sizeof(float);

    hipDeviceProp_t device;
    HIP_CHECK(hipGetDeviceProperties(&device, 0));

    std::vector<float> x(count), y(count, 1);
    for (int i = 0; i < count; i++)
        x[i] = i;

    float *device_x, *device_y;
    HIP_CHECK(hipMalloc(&device_x, bytes));
    HIP_CHECK(hipMalloc(&device_y, bytes));
    HIP_CHECK(hipMemcpy(device_x, x.data(), bytes, hipMemcpyHostToDevice));
    HIP_CHECK(hipMemcpy(device_y, y.data(), bytes, hipMemcpyHostToDevice));

    saxpy<<<(count + threads - 1) / threads, threads>>>(count, 2, device_x, device_y);
    HIP_CHECK(hipGetLastError());

    HIP_CHECK(hipMemcpy(y.data(), device_y, bytes, hipMemcpyDeviceToHost));
    HIP_CHECK(hipFree(device_x));
    HIP_CHECK(hipFree(device_y));

    for (int i = 0; i < count; i++) {
        if (y[i] != 2 * i + 1) {
            std::fprintf(stderr, "saxpy: y[%d] is %g, not %d\n", i, y[i], 2 * i + 1);
            return EXIT_FAILURE;
        }
    }
    std::printf("saxpy: all %d results are right on %s\n", count, device.name);
}
