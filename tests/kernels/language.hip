// Variables, C++ features and the C library, as a kernel sees them. This file is C++20.
#include "kernels/device.h"

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <array>
#include <complex>
#include <concepts>

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int visits = 100;
__managed__ int shared_with_host = 5;

RH_TEST(constant_device_and_managed_variables_go_both_ways) {
    const int last = 40;
    HIP_OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), &last, sizeof last, 3 * sizeof last));
    shared_with_host += 10;
    const auto seen = each_thread<int>(2, 4, [] __device__(int i) {
        atomicAdd(&visits, 1);
        atomicAdd(&shared_with_host, 2);
        return weights[i % 4];
    });
    EXPECT_EACH(seen, i % 4 == 3 ? 40 : i % 4 + 1);
    int count = 0;
    HIP_OK(hipMemcpyFromSymbol(&count, HIP_SYMBOL(visits), sizeof count));
    RH_EXPECT(count == 108 && shared_with_host == 31, "%d and %d", count, shared_with_host);
}

struct mixed {
    char letter;
    double4 wide;
    short3 odd;
    bool flag;
};

__global__ void sum_arguments(char small, mixed big, float last, double *out) {
    big.wide.w += threadIdx.x; // Each thread has a copy of its own.
    out[threadIdx.x] = small + big.letter + big.wide.w + big.odd.z + big.flag + last;
}

RH_TEST(arguments_of_mixed_alignment_arrive_whole) {
    const device_array<double> out(40);
    sum_arguments<<<1, 40>>>(1, {2, double4(0, 0, 0, 4), short3(0, 0, 8), true}, 16, out.get());
    EXPECT_EACH(out.read(), 32 + i);
}

__host__ __device__ static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__host__ __device__ static int square(int n) {
    return n * n;
}
__device__ int (*const functions[])(int) = {fibonacci, square};

RH_TEST(each_thread_recurses_or_follows_a_pointer_of_its_own) {
    const auto got =
        each_thread<int>(1, 40, [] __device__(int i) { return functions[i % 2](i / 4); });
    EXPECT_EACH(got, i % 2 == 0 ? fibonacci(i / 4) : square(i / 4));
}

struct shape {
    __device__ virtual ~shape() {}
    __device__ virtual int area() const = 0;
};
template <int Factor> struct scaled final : shape {
    int side;
    __device__ explicit scaled(int length) : side(length) {}
    __device__ int area() const override { return Factor * side * side; }
};

RH_TEST(objects_from_new_make_virtual_calls) {
    const auto areas = each_thread<int>(2, 33, [] __device__(int i) {
        const shape *made = i % 2 == 0 ? static_cast<shape *>(new scaled<1>(i)) : new scaled<3>(i);
        const int area = made->area();
        delete made;
        return area;
    });
    EXPECT_EACH(areas, (i % 2 == 0 ? 1 : 3) * i * i);
}

RH_TEST(memory_from_malloc_outlives_its_kernel) {
    const device_array<char *> blocks(each_thread<char *>(2, 20, [] __device__(int i) {
        return static_cast<char *>(memset(malloc(100 + i), i, 100 + i));
    }));
    char **const block = blocks.get();
    const auto last = each_thread<int>(1, 40, [=] __device__(int i) {
        char byte = 0;
        memcpy(&byte, block[i] + 99 + i, 1);
        free(block[i]);
        return byte;
    });
    EXPECT_EACH(last, i);
}

template <std::integral... Ts> __device__ constexpr auto product(Ts... values) {
    return (values * ...);
}

RH_TEST(modern_cpp_and_constexpr_library_code_work) {
    expect_on_device([] __device__(facts & known) {
        const std::array<int, 3> values = {known.hide(2), 3, 7};
        const auto [a, b, c] = values;
        FACT([]<typename T>(T x, T y, T z) { return product(x, y, z); }(a, b, c) == 42);
        FACT(std::clamp(known.hide(9), a, c) == 7 && std::max(a, b) == 3);
        FACT(max(threadIdx.x + 1, -1) == 1 && max(known.hide(1.5F), NAN) == 1.5);
        const std::complex<double> z(known.hide(3), 4);
        FACT(z * z == std::complex<double>(-7, 24) && std::abs(z) == 5);
    });
}

RH_TEST(printf_formats_every_kind_of_argument) {
    each_thread<int>(1, 2, [] __device__(int i) {
        return printf("<%d|%5s|%.2f|%llx|%c|%*d|%%>\n", i, "ab", 1.5F + i, 1ULL << 40, 'z', 3, 7);
    });
    HIP_OK(hipDeviceSynchronize());
    fflush(stdout);
    for (const char *line :
         {"<0|   ab|1.50|10000000000|z|  7|%>\n", "<1|   ab|2.50|10000000000|z|  7|%>\n"})
        RH_EXPECT(test_printed("%s", line), "it did not print %s", line);
}

__global__ void insist(unsigned culprit) {
    assert(threadIdx.x != culprit);
}

RH_TEST_ALONE(a_failed_assert_is_printed_and_becomes_an_error) {
    insist<<<2, 64>>>(64);
    HIP_OK(hipDeviceSynchronize());
    insist<<<2, 64>>>(37);
    HIP_EXPECT(hipDeviceSynchronize(), hipErrorAssert);
    RH_EXPECT(test_printed("threadIdx.x != culprit") && test_printed("language.hip"),
              "it printed: %s", test_output());
}

RH_TEST(the_wall_clock_keeps_the_rate_that_the_device_reports) {
    const long long millisecond = test_device_attribute(hipDeviceAttributeWallClockRate);
    const double start = test_seconds();
    const auto advanced = each_thread<int>(1, 1, [=] __device__(int) {
        const long long cycles = clock64();
        const long long end = wall_clock64() + 20 * millisecond;
        while (wall_clock64() < end)
            __builtin_amdgcn_s_sleep(10);
        return clock64() > cycles;
    });
    EXPECT_EACH(advanced, 1);
    RH_EXPECT(test_seconds() - start > 0.019, "20 ms passed in %g s", test_seconds() - start);
}

// Programs bring these for the releases of ROCm that lack them. Each here is wrong on purpose.
static __device__ __hip_bfloat162 __float2bfloat162_rn(float) {
    return {1, 2};
}
static __host__ __device__ __half2 __hmax2(__half2 a, __half2) {
    return a;
}
static __device__ long long atomicAdd(long long *, long long) {
    return 3;
}
static __device__ int __syncwarp() {
    return 4;
}

RH_TEST(a_programs_own_stand_ins_replace_the_headers) {
    expect_on_device([] __device__(facts & known) {
        FACT(__high2float(__float2bfloat162_rn(9)) == 2);
        FACT(__low2float(__hmax2(__half2(1, 1), __half2(9, 9))) == 1);
        FACT(atomicAdd(static_cast<long long *>(nullptr), 1) == 3 && __syncwarp() == 4);
    });
}

// The first warp waits for the last, so it must read the element anew each time.
__global__ void wait_for_element(volatile int4 *cell, int *seen) {
    if (threadIdx.x == blockDim.x - 1)
        cell->w = 7;
    if (threadIdx.x == 0) {
        int value = 0;
        for (int tries = 0; value == 0 && tries < 100000000; tries++)
            value = cell->w;
        *seen = value;
    }
}

RH_TEST(the_elements_of_a_volatile_vector_are_volatile) {
    const device_array<int4> cell(1);
    const device_array<int> seen(1);
    wait_for_element<<<1, 128>>>(cell.get(), seen.get());
    EXPECT_EACH(seen.read(), 7);
}
