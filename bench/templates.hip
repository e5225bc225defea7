// A template-heavy file, for timing the compiler: expression templates, fused into reductions.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

template <typename T> struct leaf {
    const T *values;
    __device__ T operator[](int i) const { return values[i]; }
};

template <typename Operation, typename Left, typename Right> struct node {
    Left left;
    Right right;
    __device__ auto operator[](int i) const { return Operation{}(left[i], right[i]); }
};

struct add {
    template <typename T> __device__ T operator()(T a, T b) const { return a + b; }
};
struct multiply {
    template <typename T> __device__ T operator()(T a, T b) const { return a * b; }
};
struct larger {
    template <typename T> __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

template <int Depth, typename T> auto make_expression(const T *values) {
    if constexpr (Depth == 0) {
        return leaf<T>{values};
    } else {
        using Operation = std::tuple_element_t<Depth % 3, std::tuple<add, multiply, larger>>;
        auto left = make_expression<Depth - 1>(values + 1);
        auto right = make_expression<Depth / 2>(values + 2);
        return node<Operation, decltype(left), decltype(right)>{left, right};
    }
}

template <int Threads, typename Combine, typename Expression, typename T>
__global__ void reduce(int size, Expression expression, T *out) {
    __shared__ T cells[Threads];
    T value{};
    for (int i = blockIdx.x * Threads + threadIdx.x; i < size; i += gridDim.x * Threads)
        value = Combine{}(value, expression[i]);
    cells[threadIdx.x] = value;
    for (unsigned step = Threads / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            cells[threadIdx.x] = Combine{}(cells[threadIdx.x], cells[threadIdx.x + step]);
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = cells[0];
}

using launchers = std::map<std::string, std::function<void(int, void *, void *)>>;

template <typename T, typename Combine, int... Depths>
void enrol(launchers &all, const std::string &name, std::integer_sequence<int, Depths...>) {
    (all.emplace(name + std::to_string(Depths),
                 [](int size, void *in, void *out) {
                     constexpr int threads = 64 << Depths % 3;
                     reduce<threads, Combine>
                         <<<64, threads>>>(size, make_expression<Depths>(static_cast<T *>(in)),
                                           static_cast<T *>(out));
                 }),
     ...);
}

template <typename... Types> launchers enrol_all() {
    launchers all;
    constexpr auto depths = std::make_integer_sequence<int, 6>();
    (enrol<Types, add>(all, std::string("sum") + typeid(Types).name(), depths), ...);
    (enrol<Types, larger>(all, std::string("max") + typeid(Types).name(), depths), ...);
    return all;
}

launchers all_launchers() {
    return enrol_all<int, long long, float, double>();
}
