// Casts between clang's vectors and single numbers. The host does each job too, for a reference.
#include "expect.h"

#include <cstdint>
#include <hip/hip_fp16.h>

template <typename T, int Count> using Vector __attribute__((ext_vector_type(Count))) = T;

constexpr unsigned THREADS = 96;

// No two elements are treated alike, so each has to come from its own place and go back there.
template <typename Whole, typename Part> __host__ __device__ Whole stir(unsigned seed) {
    constexpr int count = sizeof(Whole) / sizeof(Part);
    Vector<Part, count> parts;
    for (int i = 0; i < count; i++)
        parts[i] = static_cast<Part>(static_cast<int>(seed % 7) - i);
    const Whole packed = __builtin_bit_cast(Whole, parts * parts - static_cast<Part>(seed % 9));
    auto again = __builtin_bit_cast(decltype(parts), seed % 2 != 0 ? -packed : packed);
    return __builtin_bit_cast(Whole, again + parts);
}

template <typename Whole, typename Part> __global__ void stir_each(Whole *out) {
    out[threadIdx.x] = stir<Whole, Part>(threadIdx.x);
}

template <typename Whole, typename Part> static void check_casts() {
    const auto found = run(stir_each<Whole, Part>, 1, THREADS, THREADS);
    for (unsigned t = 0; t < THREADS; t++) {
        const Whole wanted = stir<Whole, Part>(t);
        EXPECT(__builtin_memcmp(&found[t], &wanted, sizeof wanted) == 0);
    }
}

__global__ void sum_pairs(float2 *out) {
    half2 pair(half(threadIdx.x % 32), half(-1));
    for (int step = 16; step > 0; step /= 2)
        pair.data += __shfl_xor(pair, step).data;
    out[threadIdx.x] = __half22float2(pair);
}

int main() {
    check_casts<uint32_t, uint8_t>();
    check_casts<uint64_t, int16_t>();
    check_casts<double, _Float16>();
    check_casts<double, float>();
    check_casts<unsigned __int128, uint32_t>();
    check_casts<Vector<uint32_t, 4>, uint8_t>();
    check_casts<Vector<uint8_t, 8>, uint32_t>();
    for (const float2 sum : run(sum_pairs, 1, THREADS, THREADS))
        EXPECT(sum == make_float2(31 * 16, -32));
}
