// A program to trace. Its argument says how it behaves: careful, wasteful, slow or killed.
#include <hip/hip_runtime.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int rounds = 10;
constexpr size_t bytes = 4096;
constexpr long long slow_nanoseconds = 20000000;

static void check(hipError_t error) {
    if (error != hipSuccess)
        abort();
}

template <typename T> __global__ void add_one(T *value) {
    ++*value;
}

__global__ void take_time() {
    const auto start = wall_clock64();
    while (wall_clock64() - start < slow_nanoseconds) {
    }
}

static void be_careful() {
    int *host = nullptr;
    int *device = nullptr;
    hipStream_t streams[2];
    check(hipHostMalloc(&host, bytes));
    check(hipMalloc(&device, bytes));
    memset(host, 0, bytes);
    for (hipStream_t &stream : streams) {
        check(hipStreamCreate(&stream));
        check(hipMemcpyAsync(device, host, bytes, hipMemcpyHostToDevice, stream));
        for (int i = 0; i < rounds; i++)
            add_one<<<1, 1, 0, stream>>>(device);
        check(hipMemcpyAsync(host, device, bytes, hipMemcpyDeviceToHost, stream));
        check(hipStreamSynchronize(stream));
    }
    printf("result %d\n", *host);
    check(hipSetDevice(-1) == hipSuccess ? hipErrorUnknown : hipSuccess);
    check(hipDeviceSetLimit(hipLimitStackSize, 0));
    check(hipFree(device));
    check(hipHostFree(host));
}

static void be_wasteful() {
    static char host[bytes];
    for (int i = 0; i < rounds; i++) {
        int *device = nullptr;
        check(hipMalloc(&device, bytes));
        check(hipMemcpy(device, host, bytes, hipMemcpyHostToDevice));
        add_one<<<1, 1>>>(device);
        check(hipMemcpy(host, device, bytes, hipMemcpyDeviceToHost));
        check(hipDeviceSynchronize());
        check(hipFree(device));
        check(hipHostRegister(host, bytes, 0));
        check(hipHostUnregister(host));
    }
}

int main(int argc, char **argv) {
    const char *manner = argc > 1 ? argv[1] : "";
    if (strcmp(manner, "wasteful") == 0) {
        be_wasteful();
    } else if (strcmp(manner, "slow") == 0) {
        take_time<<<1, 1>>>();
        check(hipDeviceSynchronize());
    } else {
        be_careful();
    }
    if (strcmp(manner, "killed") == 0)
        raise(SIGKILL);
}
