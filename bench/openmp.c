// The jobs as one would write them for a CPU: the best plain loop for each, under OpenMP.
#include "jobs.h"
#include "shapes.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2 << 20)

// Rows of the product that share each load, and columns that stay in registers.
#define PANEL_ROWS 4
#define PANEL_COLUMNS 32

static void scaled_sum(int size, float factor, const float *x, const float *y, float *out) {
#pragma omp parallel for simd
    for (int i = 0; i < size; i++)
        out[i] = factor * x[i] + y[i];
}

static void stencil(int side, const float *in, float *out) {
#pragma omp parallel for
    for (int y = 0; y < side; y++) {
        const int first = y * side;
        const int last = first + side - 1;
        if (y == 0 || y == side - 1) {
            memcpy(&out[first], &in[first], (size_t)side * sizeof *in);
            continue;
        }
        out[first] = in[first];
        out[last] = in[last];
#pragma omp simd
        for (int i = first + 1; i < last; i++)
            out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
    }
}

static void transpose(int side, const int *restrict in, int *restrict out) {
#pragma omp parallel for collapse(2)
    for (int top = 0; top < side; top += TILE)
        for (int left = 0; left < side; left += TILE)
            for (int y = top; y < top + TILE; y++)
                for (int x = left; x < left + TILE; x++)
                    out[y * side + x] = in[x * side + y];
}

static void partial_sums(int size, const float *in, float *out) {
#pragma omp parallel for
    for (int start = 0; start < size; start += THREADS) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = start; i < start + THREADS; i++)
            sum += in[i];
        out[start / THREADS] = sum;
    }
}

static void total(int size, const int *in, int *out) {
    int sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += in[i];
    *out = sum;
}

static void scan(int size, const int *restrict in, int *restrict out) {
#pragma omp parallel for
    for (int start = 0; start < size; start += THREADS) {
        int sum = 0;
        for (int i = start; i < start + THREADS; i++)
            out[i] = sum += in[i];
    }
}

static void histogram(int size, const unsigned char *in, int *out) {
    memset(out, 0, BINS * sizeof *out);
#pragma omp parallel for reduction(+ : out[ : BINS])
    for (int i = 0; i < size; i++)
        out[in[i]]++;
}

static void multiply_panel(int side, const float *a, const float *b, float *out) {
    float sums[PANEL_ROWS][PANEL_COLUMNS] = {{0}};
    for (int k = 0; k < side; k++)
        for (int y = 0; y < PANEL_ROWS; y++)
#pragma omp simd
            for (int x = 0; x < PANEL_COLUMNS; x++)
                sums[y][x] += a[y * side + k] * b[k * side + x];
    for (int y = 0; y < PANEL_ROWS; y++)
        memcpy(&out[y * side], sums[y], sizeof sums[y]);
}

static void matmul(int side, const float *a, const float *b, float *out) {
#pragma omp parallel for collapse(2)
    for (int column = 0; column < side; column += PANEL_COLUMNS)
        for (int row = 0; row < side; row += PANEL_ROWS)
            multiply_panel(side, &a[row * side], &b[column], &out[row * side + column]);
}

typedef struct {
    float x, y, z, w;
} body;

static void nbody(int count, const body *bodies, body *out) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        float x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
        for (int j = 0; j < count; j++) {
            const float dx = bodies[j].x - bodies[i].x;
            const float dy = bodies[j].y - bodies[i].y;
            const float dz = bodies[j].z - bodies[i].z;
            const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            const float pull = bodies[j].w * inverse * inverse * inverse;
            x += pull * dx;
            y += pull * dy;
            z += pull * dz;
        }
        out[i] = (body){x, y, z, 0};
    }
}

static void softmax(int rows, const float *in, float *out) {
#pragma omp parallel for
    for (int start = 0; start < rows * SOFTMAX_COLUMNS; start += SOFTMAX_COLUMNS) {
        float largest = in[start];
        float sum = 0;
#pragma omp simd reduction(max : largest)
        for (int i = start; i < start + SOFTMAX_COLUMNS; i++)
            largest = fmaxf(largest, in[i]);
#pragma omp simd reduction(+ : sum)
        for (int i = start; i < start + SOFTMAX_COLUMNS; i++)
            sum += out[i] = expf(in[i] - largest);
#pragma omp simd
        for (int i = start; i < start + SOFTMAX_COLUMNS; i++)
            out[i] *= 1 / sum;
    }
}

static void sparse_product(int rows, const int *starts, const int *columns, const float *values,
                           const float *x, float *out) {
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sum += values[i] * x[columns[i]];
        out[row] = sum;
    }
}

static void black_scholes(int size, const float *price, const float *strike, const float *years,
                          float *out) {
#pragma omp parallel for simd
    for (int i = 0; i < size; i++) {
        const float spread = VOLATILITY * sqrtf(years[i]);
        const float owed = strike[i] * expf(-INTEREST * years[i]);
        const float d = logf(price[i] / owed) / spread + spread / 2;
        out[i] =
            (price[i] * (1 + erff(d * SQRT_HALF)) - owed * (1 + erff((d - spread) * SQRT_HALF))) /
            2;
    }
}

static void collatz(int size, const int *in, int *out) {
#pragma omp parallel for
    for (int i = 0; i < size; i++) {
        int steps = 0;
        for (unsigned value = (unsigned)in[i]; value != 1; steps++)
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        out[i] = steps;
    }
}

static void empty_launch(int *out) {
#pragma omp parallel master
    ++*out;
}

// In huge pages, as rosehip's device memory is, so that only the code differs.
void *side_upload(const void *bytes, size_t size) {
    void *buffer = NULL;
    if (posix_memalign(&buffer, HUGE_PAGE_BYTES, size) != 0)
        errx(EXIT_FAILURE, "no memory for %zu bytes", size);
    madvise(buffer, size, MADV_HUGEPAGE);
    return memcpy(buffer, bytes, size);
}

// clang-format off
void side_queue(const job *work) {
    const int size = work->size;
    void *const *in = work->inputs;
    void *out = work->output;
    switch (work->id) {
    case VECTOR_ADD: scaled_sum(size, 1, in[0], in[1], out); break;
    case SAXPY_STRIDED: scaled_sum(size, SAXPY_FACTOR, in[0], in[1], out); break;
    case STENCIL: stencil(size, in[0], out); break;
    case TRANSPOSE: transpose(size, in[0], out); break;
    case REDUCE_SHARED: partial_sums(size, in[0], out); break;
    case REDUCE_SHUFFLE: total(size, in[0], out); break;
    case SCAN: scan(size, in[0], out); break;
    case HISTOGRAM: histogram(size, in[0], out); break;
    case MATMUL: matmul(size, in[0], in[1], out); break;
    case NBODY: nbody(size, in[0], out); break;
    case SOFTMAX: softmax(size, in[0], out); break;
    case SPARSE_PRODUCT: sparse_product(size, in[0], in[1], in[2], in[3], out); break;
    case BLACK_SCHOLES: black_scholes(size, in[0], in[1], in[2], out); break;
    case COLLATZ: collatz(size, in[0], out); break;
    default: empty_launch(out);
    }
}

const char *side_open(void) { return "the CPU, by OpenMP"; }
void side_download(void *bytes, void *buffer, size_t size) { memcpy(bytes, buffer, size); }
void side_release(void *buffer) { free(buffer); }
void side_wait(void) {}
// clang-format on
