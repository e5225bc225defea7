// What the kernel tests share: device arrays, and running a lambda in every thread of a grid.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>
#include <vector>

extern "C" {
#include "support/hip_test.h"
}

template <typename T> class device_array {
  public:
    explicit device_array(const std::vector<T> &values) : count(values.size()) {
        HIP_OK(hipMalloc(&cells, count * sizeof(T)));
        HIP_OK(hipMemcpy(cells, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    explicit device_array(size_t zeros) : device_array(std::vector<T>(zeros)) {}
    device_array(const device_array &) = delete;
    device_array &operator=(const device_array &) = delete;
    ~device_array() { HIP_EXPECT(hipFree(cells), hipSuccess); }

    T *get() const { return cells; }
    std::vector<T> read() const {
        std::vector<T> values(count);
        HIP_OK(hipMemcpy(values.data(), cells, count * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }

  private:
    T *cells = nullptr;
    size_t count;
};

template <typename T, typename Body> __global__ void store_each(T *results, Body body) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int rank = block * blockDim.x * blockDim.y * blockDim.z + thread;
    results[rank] = body(rank);
}

// Runs `body` with each thread's rank in the grid, and gives what each returned.
template <typename T, typename Body>
std::vector<T> each_thread(dim3 grid, dim3 block, Body body, size_t shared_bytes = 0) {
    const device_array<T> results(size_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z);
    store_each<<<grid, block, shared_bytes>>>(results.get(), body);
    HIP_OK(hipGetLastError());
    return results.read();
}

// Compares each value with an expression of its index `i`, and reports the first that differs.
#define EXPECT_EACH(values, wanted)                                                          \
    do {                                                                                     \
        const auto &all = (values);                                                          \
        using Value = std::decay_t<decltype(all[0])>;                                        \
        int i = 0;                                                                           \
        while (i + 1 < static_cast<int>(all.size()) && all[i] == static_cast<Value>(wanted)) \
            i++;                                                                             \
        RH_EXPECT(all[i] == static_cast<Value>(wanted), "value %d is %.19Lg, not %.19Lg", i, \
                  static_cast<long double>(all[i]),                                          \
                  static_cast<long double>(static_cast<Value>(wanted)));                     \
    } while (0)

// Facts that one thread checks. It counts them, and notes the line of the first that is false.
struct facts {
    int checked;
    int false_line;
    int zero; // The compiler cannot know it, so what is built on it is computed in the kernel.

    __host__ __device__ void check(bool holds, int line) {
        checked++;
        if (!holds && false_line == 0)
            false_line = line;
    }
    template <typename T> __host__ __device__ T hide(T value) const {
        return zero == 0 ? value : T();
    }
};
#define FACT(...) known.check((__VA_ARGS__), __LINE__)

template <typename Body> __global__ void check_facts(facts *result, Body body) {
    facts known = *result;
    body(known);
    *result = known;
}

// `body` takes `facts &known`.
template <typename Body> void expect_on_device(Body body) {
    const device_array<facts> result(1);
    check_facts<<<1, 1>>>(result.get(), body);
    const facts known = result.read()[0];
    RH_EXPECT(known.checked > 0, "the kernel did not run");
    RH_EXPECT(known.false_line == 0, "the fact at line %d is false on the device",
              known.false_line);
}

template <typename Body> void expect_on_host_and_device(Body body) {
    facts known = {};
    body(known);
    RH_EXPECT(known.false_line == 0, "the fact at line %d is false on the host", known.false_line);
    expect_on_device(body);
}
