// Kernels that the lowering could get wrong in ways of its own. They hold on every route and
// target.
#include "expect.h"

#include <climits>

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

// Some lanes of one warp leave a value behind and return.
__global__ void read_from_returned(int *out) {
    __shared__ int cells[40];
    if (threadIdx.x < 20) {
        __syncthreads();
        out[threadIdx.x] = cells[threadIdx.x + 20];
    } else {
        cells[threadIdx.x] = static_cast<int>(threadIdx.x + blockIdx.x);
    }
}

static __device__ int rotate(int *__restrict__ cells, int value) {
    cells[threadIdx.x] = value;
    __syncthreads();
    cells[(threadIdx.x + 1) % blockDim.x] += 1000;
    __syncthreads();
    return cells[threadIdx.x];
}

__global__ void share_through_restrict(int *out) {
    __shared__ int cells[96];
    out[threadIdx.x] = rotate(cells, static_cast<int>(threadIdx.x));
}

static __device__ int count_down(int depth) {
    return depth == 0 ? 0 : __syncthreads_count(threadIdx.x < 10) + 2 * count_down(depth - 1);
}
static __device__ int (*const steps[])(int) = {count_down, [](int x) { return -x; }};

__global__ void recurse_through_pointer(int *out, int which) {
    out[threadIdx.x] = steps[which](3);
}

__device__ int numbers[3] = {4, 5, 6};
__device__ struct {
    char tag;
    int *last;
} pointing = {'p', &numbers[2]};
static __device__ int hidden;
__constant__ int large_table[20000];

__global__ void use_variables(int *out) {
    out[0] = ++*pointing.last + hidden + large_table[19999];
}

struct Mixed {
    char small;
    long double wide;
    bool flag;
    short values[7];
};

__global__ void read_parameters(int *out, bool flag, Mixed mixed, char last, __int128 huge) {
    out[threadIdx.x] =
        mixed.values[threadIdx.x] + flag + mixed.flag + last + static_cast<int>(huge >> 100);
    if (threadIdx.x == 0)
        out[7] = sizeof(Mixed) * 100 + offsetof(Mixed, flag);
}

// A GPU gives some value for these, and never a signal.
__global__ void divide_badly(int *out, int zero, int minus_one) {
    out[threadIdx.x] = static_cast<int>(threadIdx.x) / zero + INT_MIN % minus_one;
    out[32 + threadIdx.x] = INT_MIN / minus_one;
    using Three = int __attribute__((ext_vector_type(3)));
    const Three divisors = {zero, minus_one, zero + 4};
    out[64] = 7 / minus_one + (Three(9) / divisors).y + (Three(9) % divisors).z;
}

// The index wraps around between two active lanes, which reach bytes 4 GiB apart.
__global__ void wrap_index(char *bytes, unsigned start) {
    bytes[start + threadIdx.x] = static_cast<char>(threadIdx.x + 1);
}

// On a GPU, an unsigned index into shared memory wraps around with the address.
__global__ void step_back_in_shared(int *out) {
    __shared__ int cells[3][64];
    const unsigned t = threadIdx.x, row = blockIdx.x;
    for (unsigned i = 0; i < 3; i++)
        cells[i][t] = static_cast<int>(64 * i + t);
    __syncthreads();
    out[t] = cells[1][t - 1] + cells[2][~(t * t % 7)] + (cells + 1)[row - 1][t];
}

static __device__ const auto &position() {
    return threadIdx;
}

__global__ void keep_local_arrays(int *out, int count) {
    int local[9];
    for (int i = 0; i < count; i++)
        local[i] = i * static_cast<int>(position().x);
    __syncthreads();
    out[threadIdx.x] = local[threadIdx.x % count] + local[count - 1];
}

// Arrays that only some lanes fill or copy, while the others keep theirs.
__global__ void refill_local_arrays(int *out, int count) {
    const int t = static_cast<int>(threadIdx.x);
    if (t % 5 == 4)
        return;
    int counts[100] = {};
    int4 copied[3];
    int *words = &copied[0].x;
    for (int i = 0; i < count; i++)
        words[i] = t + i;
    for (int round = 0; round < count; round++) {
        counts[(t + round) % 100]++;
        if (round == t % 3)
            memset(&copied[1], 1, sizeof *copied);
        if (round == t % 7 && t % 2 == 0)
            memcpy(&copied[2], &copied[0], sizeof *copied);
    }
    out[t] = counts[t % count] + words[t % count];
}

// Each round's memory has to outlast the next.
__global__ void link_on_stack(int *out, int count) {
    struct Link {
        const Link *next;
        int value;
    };
    const Link *first = nullptr;
    for (int i = 0; i < count; i++)
        first = new (__builtin_alloca(sizeof(Link))) Link{first, i};
    for (int i = 0; i < count; i++, first = first->next)
        out[threadIdx.x] += first->value;
}

// Its arrays are read as vectors, which need more alignment than their elements.
template <typename T, typename Vector> __global__ void copy_as_vectors(Vector *out, int count) {
    const unsigned t = threadIdx.x;
    T first[9] = {}, second[9] = {};
    first[t % 4] = second[t % 4] = 1;
    auto *const chosen = reinterpret_cast<Vector *>(t % 3 == 0 ? first : second);
    for (int i = 1; i < count; i++)
        chosen[i] = chosen[i - 1];
    out[t] = chosen[count - 1];
}

template <typename T> static void check_copy_as_vectors() {
    using Vector [[gnu::vector_size(4 * sizeof(T))]] = T;
    struct Record {
        Vector values;
    };
    const auto found = run(copy_as_vectors<T, Record>, 1, 32, 32, 2);
    for (int i = 0; i < 4 * 32; i++)
        EXPECT(found[i / 4].values[i % 4] == (i / 4 % 4 == i % 4));
}

static void check_local_arrays() {
    check_copy_as_vectors<float>();
    check_copy_as_vectors<double>();
    EXPECT(run(link_on_stack, 1, 32, 32, 5) == std::vector<int>(32, 10));
    EXPECT(run(keep_local_arrays, 1, 70, 70, 9)[69] == 69 * (6 + 8));
    const auto found = run(refill_local_arrays, 1, 64, 64, 12);
    for (int t = 0; t < 64; t++) {
        const int i = t % 12;
        const int word = i / 4 == 1 ? 0x01010101 : t + (i >= 8 && t % 2 == 0 ? i - 8 : i);
        EXPECT(found[t] == (t % 5 == 4 ? 0 : (t < 12) + word));
    }
}

// Threads claim ranges of different lengths from one counter, and mark each place that they got.
__global__ void claim_places(int *out) {
    if (threadIdx.x % 3 == 0)
        return;
    const int length = static_cast<int>(threadIdx.x % 3);
    const int first = atomicAdd(&out[0], length);
    for (int i = 0; i < length; i++)
        atomicAdd(&out[1 + first + i], 1);
}

// Sums that may wait until a worker's last block, with an address that changes on the way.
template <typename T> __global__ void add_at_end(T *out) {
    if (threadIdx.x % 2 == 0) {
        atomicAdd(&out[0], static_cast<T>(1));
        atomicAdd(&out[1 + blockIdx.x / 333], static_cast<T>(2));
    }
}

// More addresses than a worker has room for, each of them several times.
template <typename T> __global__ void add_all_over(T *out) {
    atomicAdd(&out[(blockIdx.x * blockDim.x + threadIdx.x) * 7 % 2560], static_cast<T>(1));
}

// A thread sees its own sums, and after a barrier those of its block.
template <typename T> __global__ void add_and_read(T *out, int rounds) {
    T *own = &out[3 * blockIdx.x];
    for (int i = 0; i < rounds; i++) {
        atomicAdd(&own[0], static_cast<T>(1));
        if (threadIdx.x == 5)
            atomicAdd(&own[1], own[1] + 1);
    }
    __syncthreads();
    if (threadIdx.x == 0)
        own[2] = own[0];
}

// The warps that add and those that read each have a barrier of their own.
__global__ void add_for_other_warps(int *out) {
    if (threadIdx.x < 64) {
        __syncthreads();
        out[1 + threadIdx.x] = out[0];
    } else {
        atomicAdd(out, 1);
        __syncthreads();
    }
}

template <typename T> static void check_sums() {
    EXPECT(run(add_at_end<T>, 999, 70, 4) ==
           (std::vector<T>{999 * 35, 666 * 35, 666 * 35, 666 * 35}));
    EXPECT(run(add_and_read<T>, 2, 64, 6, 4) == (std::vector<T>{256, 15, 256, 256, 15, 256}));
    EXPECT(run(add_all_over<T>, 200, 64, 2560) == std::vector<T>(2560, 5));
}

// Its loop gathers, so a plain loop runs its threads.
__global__ void follow_chains(int *out, const int *next) {
    const int thread = static_cast<int>(
        ((blockIdx.x * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x +
        threadIdx.x);
    int sum = 0;
    for (int at = thread; at >= 0; at = next[at])
        sum += next[1000 + at];
    out[thread] = sum;
}

static void check_chains() {
    int *next = nullptr;
    OK(hipHostMalloc(&next, 2000 * sizeof *next));
    std::vector<int> expected(2 * 5 * 3 * 4);
    for (int i = 0; i < 1000; i++) {
        next[i] = i - 7;
        next[1000 + i] = 2;
    }
    for (size_t i = 0; i < expected.size(); i++)
        expected[i] = 2 * static_cast<int>(i / 7 + 1);
    EXPECT(run(follow_chains, 2, dim3(5, 3, 4), expected.size(), next) == expected);
    OK(hipHostFree(next));
}

// It never reads threadIdx.y, so each row does the same.
__global__ void count_visits(int *out, int rounds) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    for (unsigned i = threadIdx.x; i < rounds * gridDim.x * blockDim.x; i += gridDim.x * blockDim.x)
        if (threadIdx.x == 0)
            atomicAdd(&out[block], 1);
}

// However the runner shares a grid out, each block runs once. Brief launches make it try to do
// without its workers, and a long one makes it give up on the way.
static void check_every_block_runs() {
    for (const dim3 grid : {dim3(2), dim3(3, 5, 2), dim3(67), dim3(53, 11)}) {
        const size_t count = size_t{grid.x} * grid.y * grid.z;
        for (int launch = 0; launch < 100; launch++) {
            const int rounds = launch % 40 == 39 ? 1000 : 1;
            EXPECT(run(count_visits, grid, 32, count, rounds) == std::vector<int>(count, rounds));
        }
    }
    EXPECT(run(count_visits, 2, dim3(32, 3), 2, 5) == std::vector<int>(2, 15));
}

static void check_claims() {
    std::vector<int> expected(1 + 2 * 90, 1);
    expected[0] = 2 * 90;
    EXPECT(run(claim_places, 2, 90, expected.size()) == expected);
}

// More than PTX can declare, beside dynamic shared memory.
__global__ void fill_large_shared(int *out) {
    __shared__ int large[15000];
    __shared__ char small[3];
    extern __shared__ int more[];
    large[14999 - threadIdx.x] = 100;
    small[threadIdx.x] = 20;
    more[threadIdx.x] = 3;
    __syncthreads();
    *out = large[14999] + small[2] + more[0];
}

static void check_large_shared() {
    int *out = nullptr;
    OK(hipHostMalloc(&out, sizeof *out));
    fill_large_shared<<<1, 3, 3 * sizeof(int)>>>(out);
    OK(hipDeviceSynchronize());
    EXPECT(*out == 123);
    OK(hipHostFree(out));
}

static void check_barriers_and_calls() {
    EXPECT(run(reduce_in_lockstep, 3, 128, 3) == std::vector<int>(3, 127 * 128 * 255 / 6));
    EXPECT(run(read_from_returned, 1, 40, 20)[19] == 39);
    EXPECT(run(share_through_restrict, 1, 96, 96)[95] == 1095);
    EXPECT(run(recurse_through_pointer, 2, 70, 70, 0) == std::vector<int>(70, 70));
    EXPECT(run(recurse_through_pointer, 1, 1, 1, 1)[0] == -3);
}

// Each device has variables of its own.
static void check_variables() {
    int devices = 0;
    OK(hipGetDeviceCount(&devices));
    for (int device = devices - 1; device >= 0; device--) {
        const int value = 100;
        OK(hipSetDevice(device));
        EXPECT(run(use_variables, 1, 1, 1)[0] == 7);
        OK(hipMemcpyToSymbol(hidden, &value, sizeof value));
        OK(hipMemcpyToSymbol(large_table, &value, sizeof value, 19999 * sizeof value));
        EXPECT(run(use_variables, 1, 1, 1)[0] == 208);
        int copy[3];
        OK(hipMemcpyFromSymbol(copy, numbers, sizeof copy));
        EXPECT(copy[0] == 4 && copy[2] == 8);
    }
}

static void check_wrapping_index() {
    const auto sums = run(step_back_in_shared, 1, 64, 64);
    for (int t = 0; t < 64; t++)
        EXPECT(sums[t] == (63 + t) + (127 - t * t % 7) + t);
    const size_t size = size_t{1} << 32;
    char *bytes = nullptr;
    if (hipMalloc(&bytes, size) != hipSuccess) {
        puts("skipped: the device has no 4 GiB for an index that wraps");
        (void)hipGetLastError();
        return;
    }
    wrap_index<<<1, 32>>>(bytes, UINT_MAX - 4);
    char ends[2];
    OK(hipMemcpy(&ends[0], bytes + size - 1, 1, hipMemcpyDeviceToHost));
    OK(hipMemcpy(&ends[1], bytes, 1, hipMemcpyDeviceToHost));
    EXPECT(ends[0] == 5 && ends[1] == 6);
    OK(hipFree(bytes));
}

int main() {
    check_barriers_and_calls();
    check_lockstep();
    check_idle_threads();
    check_block_totals();
    check_records();
    check_edges();
    check_switch();
    EXPECT(run(change_type, 1, 256, 256, 2.0F, 7) == std::vector<int>(256, 0x40000000));
    check_variables();
    check_claims();
    check_sums<int>();
    check_sums<unsigned long long>();
    check_sums<float>();
    check_sums<double>();
    EXPECT(run(add_for_other_warps, 1, 128, 65) == std::vector<int>(65, 64));
    check_chains();
    check_every_block_runs();
    check_large_shared();
    const auto read = run(read_parameters, 1, 7, 8, true, Mixed{1, 2, true, {0, 0, 0, 0, 0, 0, 30}},
                          char{5}, __int128{3} << 100);
    EXPECT(read[6] == 40 && read[7] == sizeof(Mixed) * 100 + offsetof(Mixed, flag));
    EXPECT(run(divide_badly, 1, 32, 65, 0, -1)[64] == -7 - 9 + 1);
    check_local_arrays();
    check_wrapping_index();
}
