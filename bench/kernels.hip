// The jobs as everyday GPU kernels. hipcc, nvcc and HIP-CPU all build this file as it is.
#include "jobs.h"
#include "shapes.h"

#include <hip/hip_runtime.h>

#include <err.h>
#include <stdlib.h>

__global__ void vector_add(int size, const float *x, const float *y, float *out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < size)
        out[i] = x[i] + y[i];
}

__global__ void saxpy_strided(int size, const float *x, const float *y, float *out) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

__global__ void stencil(int side, const float *in, float *out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side)
        return;
    const int i = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
        out[i] = in[i];
    else
        out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

__global__ void transpose(int side, const int *in, int *out) {
    __shared__ int tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += TILE_ROWS)
        tile[threadIdx.y + row][threadIdx.x] = in[(y + row) * side + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += TILE_ROWS)
        out[(y + row) * side + x] = tile[threadIdx.x][threadIdx.y + row];
}

__global__ void reduce_shared(int size, const float *in, float *out) {
    __shared__ float sums[THREADS];
    const int thread = threadIdx.x;
    const int i = blockIdx.x * blockDim.x + thread;
    sums[thread] = i < size ? in[i] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step >>= 1) {
        if (thread < step)
            sums[thread] += sums[thread + step];
        __syncthreads();
    }
    if (thread == 0)
        out[blockIdx.x] = sums[0];
}

__device__ int warp_sum(int value) {
    for (int step = warpSize / 2; step > 0; step >>= 1)
        value += __shfl_down(value, step);
    return value;
}

__global__ void reduce_shuffle(int size, const int *in, int *out) {
    __shared__ int sums[THREADS / 32];
    const int thread = threadIdx.x;
    const int i = blockIdx.x * blockDim.x + thread;
    int sum = warp_sum(i < size ? in[i] : 0);
    if (thread % warpSize == 0)
        sums[thread / warpSize] = sum;
    __syncthreads();
    if (thread < warpSize) {
        sum = warp_sum(thread < THREADS / warpSize ? sums[thread] : 0);
        if (thread == 0)
            atomicAdd(out, sum);
    }
}

__global__ void scan(int size, const int *in, int *out) {
    __shared__ int sums[THREADS];
    const int thread = threadIdx.x;
    const int i = blockIdx.x * blockDim.x + thread;
    sums[thread] = i < size ? in[i] : 0;
    __syncthreads();
    for (int step = 1; step < THREADS; step <<= 1) {
        const int earlier = thread >= step ? sums[thread - step] : 0;
        __syncthreads();
        sums[thread] += earlier;
        __syncthreads();
    }
    if (i < size)
        out[i] = sums[thread];
}

__global__ void histogram(int size, const unsigned char *in, int *out) {
    __shared__ int counts[BINS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], counts[threadIdx.x]);
}

__global__ void matmul(int side, const float *a, const float *b, float *out) {
    __shared__ float left[MATMUL_TILE][MATMUL_TILE];
    __shared__ float right[MATMUL_TILE][MATMUL_TILE];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int row = blockIdx.y * MATMUL_TILE + y;
    const int column = blockIdx.x * MATMUL_TILE + x;
    float sum = 0;
    for (int start = 0; start < side; start += MATMUL_TILE) {
        left[y][x] = a[row * side + start + x];
        right[y][x] = b[(start + y) * side + column];
        __syncthreads();
        for (int k = 0; k < MATMUL_TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * side + column] = sum;
}

__global__ void nbody(int count, const float4 *bodies, float4 *out) {
    __shared__ float4 others[THREADS];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 self = bodies[i];
    float4 sum = make_float4(0, 0, 0, 0);
    for (int start = 0; start < count; start += THREADS) {
        others[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < THREADS; j++) {
            const float dx = others[j].x - self.x;
            const float dy = others[j].y - self.y;
            const float dz = others[j].z - self.z;
            const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            const float pull = others[j].w * inverse * inverse * inverse;
            sum.x += pull * dx;
            sum.y += pull * dy;
            sum.z += pull * dz;
        }
        __syncthreads();
    }
    out[i] = sum;
}

// Gives every thread of the block the combination of all their values.
template <typename Combine> __device__ float block_reduce(float value, Combine combine) {
    __shared__ float partial[THREADS / 32];
    for (int bit = warpSize / 2; bit > 0; bit >>= 1)
        value = combine(value, __shfl_xor(value, bit));
    if (threadIdx.x % warpSize == 0)
        partial[threadIdx.x / warpSize] = value;
    __syncthreads();
    value = partial[0];
    for (int warp = 1; warp < THREADS / warpSize; warp++)
        value = combine(value, partial[warp]);
    return value;
}

__global__ void softmax(int columns, const float *in, float *out) {
    in += blockIdx.x * columns;
    out += blockIdx.x * columns;
    float largest = -INFINITY;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        largest = fmaxf(largest, in[i]);
    largest = block_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
    float sum = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        sum += out[i] = expf(in[i] - largest);
    const float scale = 1 / block_reduce(sum, [](float a, float b) { return a + b; });
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        out[i] *= scale;
}

__global__ void sparse_product(int rows, const int *starts, const int *columns, const float *values,
                               const float *x, float *out) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    out[row] = sum;
}

__global__ void black_scholes(int size, const float *price, const float *strike, const float *years,
                              float *out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size)
        return;
    const float spread = VOLATILITY * sqrtf(years[i]);
    const float owed = strike[i] * expf(-INTEREST * years[i]);
    const float d = logf(price[i] / owed) / spread + spread / 2;
    out[i] =
        (price[i] * (1 + erff(d * SQRT_HALF)) - owed * (1 + erff((d - spread) * SQRT_HALF))) / 2;
}

__global__ void collatz(int size, const int *in, int *out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size)
        return;
    int steps = 0;
    for (unsigned value = in[i]; value != 1; steps++)
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    out[i] = steps;
}

__global__ void empty_launch(int, int *out) {
    if (threadIdx.x == 0 && blockIdx.x == 0)
        atomicAdd(out, 1);
}

static void check(hipError_t error) {
    if (error != hipSuccess)
        errx(EXIT_FAILURE, "%s", hipGetErrorString(error));
}

// Passes the size, then the buffers, each as the type that the kernel wants.
template <typename... Pointers, typename... Buffers>
static void launch(void (*kernel)(int, Pointers...), dim3 grid, dim3 block, int size,
                   Buffers... buffers) {
    hipLaunchKernelGGL(kernel, grid, block, 0, nullptr, size, static_cast<Pointers>(buffers)...);
}

void side_queue(const job *work) {
    const int size = work->size;
    void *const *in = work->inputs;
    void *out = work->output;
    const dim3 line(size / THREADS);
    const dim3 block(THREADS);
    const dim3 strided(STRIDED_BLOCKS);
    const dim3 rows(TILE, TILE_ROWS);
    switch (work->id) {
    case VECTOR_ADD:
        return launch(vector_add, line, block, size, in[0], in[1], out);
    case SAXPY_STRIDED:
        return launch(saxpy_strided, strided, block, size, in[0], in[1], out);
    case STENCIL:
        return launch(stencil, dim3(size / TILE, size / TILE_ROWS), rows, size, in[0], out);
    case TRANSPOSE:
        return launch(transpose, dim3(size / TILE, size / TILE), rows, size, in[0], out);
    case REDUCE_SHARED:
        return launch(reduce_shared, line, block, size, in[0], out);
    case REDUCE_SHUFFLE:
        check(hipMemsetAsync(out, 0, sizeof(int), nullptr));
        return launch(reduce_shuffle, line, block, size, in[0], out);
    case SCAN:
        return launch(scan, line, block, size, in[0], out);
    case HISTOGRAM:
        check(hipMemsetAsync(out, 0, BINS * sizeof(int), nullptr));
        return launch(histogram, strided, dim3(BINS), size, in[0], out);
    case MATMUL:
        return launch(matmul, dim3(size / MATMUL_TILE, size / MATMUL_TILE),
                      dim3(MATMUL_TILE, MATMUL_TILE), size, in[0], in[1], out);
    case NBODY:
        return launch(nbody, line, block, size, in[0], out);
    case SOFTMAX:
        return launch(softmax, dim3(size), block, SOFTMAX_COLUMNS, in[0], out);
    case SPARSE_PRODUCT:
        return launch(sparse_product, line, block, size, in[0], in[1], in[2], in[3], out);
    case BLACK_SCHOLES:
        return launch(black_scholes, line, block, size, in[0], in[1], in[2], out);
    case COLLATZ:
        return launch(collatz, line, block, size, in[0], out);
    default:
        return launch(empty_launch, line, block, size, out);
    }
}

const char *side_open() {
    static hipDeviceProp_t device;
    check(hipGetDeviceProperties(&device, 0));
    return device.name;
}

void *side_upload(const void *bytes, size_t size) {
    void *buffer = nullptr;
    check(hipMalloc(&buffer, size));
    check(hipMemcpy(buffer, bytes, size, hipMemcpyHostToDevice));
    return buffer;
}

void side_download(void *bytes, void *buffer, size_t size) {
    check(hipMemcpy(bytes, buffer, size, hipMemcpyDeviceToHost));
}

void side_release(void *buffer) {
    check(hipFree(buffer));
}

void side_wait() {
    check(hipGetLastError());
    check(hipDeviceSynchronize());
}
