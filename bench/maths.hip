// Times each maths function on arguments that differ from thread to thread.
// It prints a line for each: the name, microseconds, and the mean result, which a peer must match.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr int threads = 256;
constexpr int calls = 256;
constexpr int blocks_per_multiprocessor = 32;
constexpr int rounds = 4;

// X(name, arguments). `unit` is from 0 to 1, `x` to 12, and `y` from 1.3 to 7.
// clang-format off
#define FUNCTIONS(X)                                                                              \
    X(acos, unit) X(acosh, y) X(asin, unit) X(asinh, x) X(atan, x) X(atan2, y, x) X(atanh, unit)  \
    X(cbrt, x) X(cos, x) X(cosh, x) X(cospi, x) X(cyl_bessel_i0, x) X(erf, x) X(erfc, x)          \
    X(erfcinv, unit) X(erfcx, x) X(erfinv, unit) X(exp, x) X(exp10, x) X(exp2, x) X(expm1, x)     \
    X(fmod, y, x) X(hypot, y, x) X(j0, x) X(ldexp, x, static_cast<int>(y)) X(lgamma, x) X(log, x) \
    X(log10, x) X(log1p, x) X(log2, x) X(nextafter, y, x) X(normcdf, x) X(normcdfinv, unit)       \
    X(pow, y, x) X(rcbrt, x) X(remainder, y, x) X(rhypot, y, x) X(round, x) X(rsqrt, x) X(sin, x) \
    X(sinh, x) X(sinpi, x) X(sqrt, x) X(tan, unit) X(tanh, x) X(tgamma, x) X(y0, x)
// clang-format on

#define AS_STRUCTURE(name, ...)                                                               \
    struct call_##name {                                                                      \
        __device__ float operator()([[maybe_unused]] float unit, [[maybe_unused]] float x,    \
                                    [[maybe_unused]] float y) const {                         \
            return name##f(__VA_ARGS__);                                                      \
        }                                                                                     \
        __device__ double operator()([[maybe_unused]] double unit, [[maybe_unused]] double x, \
                                     [[maybe_unused]] double y) const {                       \
            return name(__VA_ARGS__);                                                         \
        }                                                                                     \
    };
FUNCTIONS(AS_STRUCTURE)

template <typename Real, typename Call> __global__ void add_up(Real *sums, Real step) {
    const Real place = static_cast<Real>(threadIdx.x * 37 % threads) / threads;
    Real unit = Real(0.02) + Real(0.94) * place;
    Real x = Real(0.02) + 12 * place;
    Real y = Real(1.3) + 5 * place + Real(1e-4) * static_cast<Real>(blockIdx.x);
    Real sum = 0;
    for (int i = 0; i < calls; i++) {
        sum += Call()(unit, x, y);
        unit += step, x += step, y += step;
    }
    sums[blockIdx.x * threads + threadIdx.x] = sum;
}

static void check(hipError_t status) {
    if (status != hipSuccess) {
        fprintf(stderr, "maths: %s\n", hipGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

template <typename Real, typename Call> static void measure(const char *name, int blocks) {
    using clock = std::chrono::steady_clock;
    std::vector<Real> results(static_cast<size_t>(blocks) * threads);
    Real *sums = nullptr;
    check(hipMalloc(&sums, results.size() * sizeof *sums));
    auto best = clock::duration::max();
    for (int round = 0; round < rounds; round++) {
        const auto start = clock::now();
        add_up<Real, Call><<<blocks, threads>>>(sums, Real(1e-4));
        check(hipDeviceSynchronize());
        best = std::min(best, clock::now() - start);
    }
    check(hipMemcpy(results.data(), sums, results.size() * sizeof *sums, hipMemcpyDeviceToHost));
    check(hipFree(sums));
    printf("%s %.1f %.9g\n", name, std::chrono::duration<double, std::micro>(best).count(),
           std::accumulate(results.begin(), results.end(), 0.0) / calls /
               static_cast<double>(results.size()));
}

#define MEASURE(name, ...)                          \
    measure<float, call_##name>(#name "f", blocks); \
    measure<double, call_##name>(#name, blocks);

int main() {
    hipDeviceProp_t device;
    check(hipGetDeviceProperties(&device, 0));
    const int blocks = device.multiProcessorCount * blocks_per_multiprocessor;
    FUNCTIONS(MEASURE)
}
