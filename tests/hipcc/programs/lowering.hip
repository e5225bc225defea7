// Kernels that the lowering could get wrong in ways of its own. They hold on every route and
// target.
#include "expect.h"

#include <climits>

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
