// Kernels at the edge of what vector code assumes: lockstep, idle threads, sized forms and indices.
// They hold on every route and target.
#include "expect.h"

__global__ void reduce_in_lockstep(int *out) {
    __shared__ int cells[128];
    const unsigned t = threadIdx.x;
    cells[t] = static_cast<int>(t * t);
    __syncthreads();
    if (t < 64)
        cells[t] += cells[t + 64];
    __syncthreads();
    volatile int *v = cells;
    if (t < 32)
        for (unsigned n = 32; n > 0; n /= 2)
            v[t] += v[t + n];
    if (t == 0)
        out[blockIdx.x] = v[0];
}

// A race, which AMD's lockstep settles. Its loop gathers, and its rows are warps.
template <bool HasRows> __global__ void reverse_in_lockstep(int *out, int rounds) {
    __shared__ int cells[4][32];
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp = HasRows ? threadIdx.y : threadIdx.x / 32;
    for (int i = static_cast<int>(warp); i < rounds; i += 4) {
        cells[warp][lane] = out[lane * rounds + i] + static_cast<int>(lane);
        out[lane * rounds + i] = cells[warp][31 - lane];
    }
}

// Races in which every lane has to read before any writes. Each leaves t + 1 in cell t.
enum class Race { scan, reversal, pivot, shift, two_buffers };
template <Race Kind> __global__ void overwrite_in_lockstep(int *out) {
    __shared__ unsigned cells[33], spare[32];
    unsigned *now = cells, *next = spare;
    const unsigned t = threadIdx.x;
    cells[t] = Kind == Race::reversal ? 32 - t : Kind == Race::pivot ? t + 2 : 1;
    __syncthreads();
    if (Kind == Race::reversal)
        cells[t] = cells[blockDim.x - 1 - t];
    if (Kind == Race::pivot)
        cells[t] -= cells[0] - 1;
    if (Kind == Race::shift)
        cells[t + 1] = cells[t] + t + 1;
    for (unsigned n = 1; Kind == Race::scan && n < blockDim.x; n *= 2) {
        if (t >= n)
            cells[t] += cells[t - n];
        __syncthreads();
    }
    for (unsigned n = 1; Kind == Race::two_buffers && n < blockDim.x; n *= 2) {
        next[t] = now[t] + (t >= n ? now[t - n] : 0);
        unsigned *const last = now;
        now = next;
        next = last;
    }
    __syncthreads();
    out[t] = static_cast<int>(now[t]);
}

// A race that a GPU's timing settles: all threads read the sum, and the first goes on to replace
// it.
static __device__ int sum_block(int value) {
    __shared__ int cells[128];
    cells[threadIdx.x] = value;
    for (unsigned n = blockDim.x / 2; n > 0; n /= 2) {
        __syncthreads();
        if (threadIdx.x < n)
            cells[threadIdx.x] += cells[threadIdx.x + n];
    }
    __syncthreads();
    return cells[0];
}

// Only a branch uses the second sum.
__global__ void sum_thrice(int *out, unsigned count) {
    int value = sum_block(sum_block(1) + 1);
    value = threadIdx.x < count ? value + out[threadIdx.x] + 1 : 0;
    out[threadIdx.x] = sum_block(value);
}

// Likewise with a flag, which the first thread clears for the next round.
__global__ void repeat_until_settled(int *out) {
    __shared__ int changed;
    do {
        if (threadIdx.x == 0)
            changed = 0;
        __syncthreads();
        if (++out[threadIdx.x] < 5 && threadIdx.x == 1)
            changed = 1;
        __syncthreads();
    } while (changed != 0);
}

// The route by threads makes no such promise.
static void check_lockstep() {
    EXPECT(run(reduce_in_lockstep, 3, 128, 3) == std::vector<int>(3, 127 * 128 * 255 / 6));
#ifdef __OPTIMIZE__
    const char *isa = getenv("ROSEHIP_CPU_ISA");
    if (isa == nullptr || strncmp(isa, "avx", 3) != 0 || !__builtin_cpu_supports("avx2"))
        return;
    for (const auto &cells : {run(reverse_in_lockstep<false>, 1, 128, 32 * 9, 9),
                              run(reverse_in_lockstep<true>, 1, dim3(32, 4), 32 * 9, 9)})
        for (int i = 0; i < 32 * 9; i++)
            EXPECT(cells[i] == 31 - i / 9);
    for (const auto kernel :
         {overwrite_in_lockstep<Race::scan>, overwrite_in_lockstep<Race::reversal>,
          overwrite_in_lockstep<Race::pivot>, overwrite_in_lockstep<Race::shift>,
          overwrite_in_lockstep<Race::two_buffers>}) {
        const auto cells = run(kernel, 1, 32, 32);
        for (int i = 0; i < 32; i++)
            EXPECT(cells[i] == i + 1);
    }
    for (const int n : {64, 128})
        EXPECT(run(sum_thrice, 1, n, n, 50U) == std::vector<int>(n, 50 * (n * (n + 1) + 1)));
    EXPECT(run(repeat_until_settled, 1, 100, 100) == std::vector<int>(100, 5));
#endif
}

// The threads that have nothing to do come first, so later groups still have to run.
__global__ void work_at_far_end(int *out, int rounds) {
    __shared__ int cells[256];
    cells[threadIdx.x] = 0;
    for (int round = 1; round <= rounds; round++) {
        __syncthreads();
        if (threadIdx.x >= 70U * round)
            cells[threadIdx.x]++;
    }
    __syncthreads();
    out[threadIdx.x] = cells[255 - threadIdx.x];
}

// The first groups find nothing to change.
template <bool HasBarrier> __global__ void update_late(int *out, unsigned spread) {
    if (HasBarrier)
        __syncthreads();
    const int late = threadIdx.x == 200;
    atomicMax(&out[0], 7 * late);
    atomicMin(&out[1], -7 * late);
    atomicOr(&out[2 + threadIdx.x / spread], 5 * late);
}

// It has a form for blocks of 128 threads that lie wholly inside the data.
__global__ void sum_up_to(int *out, int end) {
    __shared__ int cells[128];
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    cells[threadIdx.x] = i < end ? i : 0;
    for (unsigned n = blockDim.x / 2; n > 0; n /= 2) {
        __syncthreads();
        if (threadIdx.x < n)
            cells[threadIdx.x] += cells[threadIdx.x + n];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = cells[0];
}

// Each warp's result goes next to the last one's, so the warps of a sized form share their steps.
// The cell after those is no part of their store.
template <int Threads, typename T, bool Largest>
__global__ __launch_bounds__(Threads) void reduce_each_warp(T *out) {
    __shared__ T results[Threads / 32 + 1];
    if (threadIdx.x <= Threads / 32)
        results[threadIdx.x] = static_cast<T>(blockIdx.x + 1);
    __syncthreads();
    T value = static_cast<T>((blockIdx.x * Threads + threadIdx.x) * 37 % 101);
    for (int step = 1; step < 32; step *= 2)
        value =
            Largest ? max(value, __shfl_xor(value, step)) : value + __shfl_down(value, 16 / step);
    if (threadIdx.x % 32 == 0)
        results[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x < Threads / 32)
        out[blockIdx.x * (Threads / 32) + threadIdx.x] =
            results[threadIdx.x] + results[Threads / 32];
}

template <int Threads, typename T, bool Largest> static void check_each_warp() {
    std::vector<T> expected(3 * Threads / 32);
    for (int i = 0; i < 3 * Threads; i++) {
        const T value = static_cast<T>(i * 37 % 101);
        expected[i / 32] = Largest ? std::max(expected[i / 32], value) : expected[i / 32] + value;
    }
    for (size_t i = 0; i < expected.size(); i++) {
        const size_t block = i / (Threads / 32);
        expected[i] += static_cast<T>(block + 1);
    }
    EXPECT(run(reduce_each_warp<Threads, T, Largest>, 3, Threads, expected.size()) == expected);
}

// The bin is what the thread read, though the memory has changed since.
__global__ void count_and_clear(int *out) {
    __shared__ int bins[4];
    if (threadIdx.x < 4)
        bins[threadIdx.x] = 0;
    __syncthreads();
    const int bin = out[4 + threadIdx.x];
    out[4 + threadIdx.x] = 3;
    atomicAdd(&bins[bin], 1);
    atomicAdd(&bins[out[100 + threadIdx.x] + 1], 2);
    __syncthreads();
    if (threadIdx.x < 4)
        out[threadIdx.x] = bins[threadIdx.x];
}

// Indices that are consecutive in most groups, but not where some lanes choose otherwise.
__global__ void follow_edges(int *out, const int *in, int count, long long divisor) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (i % 100 == 64)
        return;
    int marching = i;
    for (int round = 0; round < count / 100; round++)
        if (in[marching] < 150)
            marching += 50;
    const long long large = i < 200 ? i : i * -(1LL << 33);
    out[i] = in[i == 0 ? count - 1 : i - 1] + 2 * in[i + (i < count - 1)] + 3 * in[marching] +
             in[(2 * i + count - 341) / 2 + 10] +
             static_cast<int>((large / divisor + large % (divisor + i)) % 1000);
}

// Its cases cover every value, and neighbours share their code.
__global__ void switch_over_gaps(int *out) {
    const int t = static_cast<int>(threadIdx.x);
    switch (t & 14) {
    case 0:
    case 2:
        out[t] = 1;
        break;
    case 4:
        out[t] += 2;
        break;
    case 6:
        out[t] -= 3;
        break;
    case 8:
    case 10:
    case 12:
    case 14:
        out[t] ^= 4;
    }
}

static void check_switch() {
    const int expected[] = {1, 1, 2, -3, 4, 4, 4, 4};
    const auto found = run(switch_over_gaps, 1, 32, 32);
    for (int t = 0; t < 32; t++)
        EXPECT(found[t] == expected[t % 16 / 2]);
}

static void check_edges() {
    constexpr int count = 320;
    int *in = nullptr;
    OK(hipHostMalloc(&in, count * sizeof *in));
    for (int i = 0; i < count; i++)
        in[i] = i;
    const auto found = run(follow_edges, 5, 64, count, in, count, 7LL);
    for (int i = 0; i < count; i++) {
        const long long large = i < 200 ? i : i * -(1LL << 33);
        const int expected = (i + count - 1) % count + 2 * std::min(i + 1, count - 1) +
                             3 * (i < 150 ? 150 + i % 50 : i) + (2 * i - 21) / 2 + 10 +
                             static_cast<int>((large / 7 + large % (7 + i)) % 1000);
        EXPECT(found[i] == (i % 100 == 64 ? 0 : expected));
    }
    OK(hipHostFree(in));
}

// Records from anywhere, and to anywhere.
__global__ void move_records(int4 *out, int count) {
    __shared__ int4 records[96];
    const int t = static_cast<int>(threadIdx.x);
    records[t ^ 5] = make_int4(t, 2 * t, 3 * t, 4 * t);
    __syncthreads();
    const int4 found = records[t * 7 % count];
    if (t % 3 != 0)
        out[t * 5 % count] = make_int4(found.w, found.z, found.y, found.x);
}

static void check_records() {
    const auto moved = run(move_records, 1, 96, 96, 96);
    for (int t = 0; t < 96; t++) {
        const int from = t % 3 != 0 ? t * 7 % 96 ^ 5 : 0;
        EXPECT(moved[t * 5 % 96] == make_int4(4 * from, 3 * from, 2 * from, from));
    }
}

static void check_block_totals() {
    check_each_warp<256, int, false>();
    check_each_warp<192, double, false>();
    check_each_warp<320, float, true>();
    const auto bins = run(count_and_clear, 1, 96, 196);
    EXPECT(bins[0] == 96 && bins[1] == 2 * 96 && bins[3] == 0);
}

// One word of shared memory holds an int, and then a float whose bits are read.
__global__ void change_type(int *out, float value, int seven) {
    __shared__ int cells[256];
    if (threadIdx.x == 0)
        cells[seven] = 1;
    __syncthreads();
    if (threadIdx.x == 0)
        reinterpret_cast<float *>(cells)[7] = value;
    __syncthreads();
    out[threadIdx.x] = cells[seven];
}

static void check_idle_threads() {
    for (const auto kernel : {update_late<false>, update_late<true>})
        EXPECT(run(kernel, 1, 320, 4, 160U) == std::vector<int>({7, -7, 0, 5}));
    const auto counts = run(work_at_far_end, 1, 256, 256, 3);
    for (size_t i = 0; i < counts.size(); i++)
        EXPECT(counts[i] == static_cast<int>(255 - i) / 70);
    EXPECT(run(sum_up_to, 3, 128, 3, 255) == (std::vector<int>{127 * 64, 127 * 191, 0}));
    EXPECT(run(sum_up_to, 2, 64, 2, 65) == (std::vector<int>{63 * 32, 64}));
}

int main() {
    check_lockstep();
    check_idle_threads();
    check_block_totals();
    check_records();
    check_edges();
    check_switch();
    EXPECT(run(change_type, 1, 256, 256, 2.0F, 7) == std::vector<int>(256, 0x40000000));
}
