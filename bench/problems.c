// Poses each job with seeded input, and solves it plainly in double precision.
#include "problems.h"

#include "shapes.h"

#include <err.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

// A sparse row's entries lie within this many columns of the diagonal, as in a mesh.
#define SPARSE_BAND 4096
#define SPARSE_MOST_IN_ROW 28

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (memory == NULL)
        err(EXIT_FAILURE, "%zu items of %zu bytes", count, size);
    return memory;
}

// The same numbers on every side, from 0 up to `limit`.
static uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) * limit >> 32);
}

static void *add_input(problem *posed, size_t count, size_t size) {
    size_t slot = 0;
    while (posed->work.inputs[slot] != NULL)
        slot++;
    posed->input_bytes[slot] = count * size;
    return posed->work.inputs[slot] = allocate(count, size);
}

static float *add_floats(problem *posed, size_t count, float least, float most) {
    float *values = add_input(posed, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = least + (most - least) * (float)random_below(1 << 24) / (1 << 24);
    return values;
}

static int *add_ints(problem *posed, size_t count, uint32_t most) {
    int *values = add_input(posed, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = 1 + (int)random_below(most);
    return values;
}

static double *add_output(problem *posed, size_t count) {
    posed->output_count = count;
    return posed->expected = allocate(count, sizeof(double));
}

static void pose_scaled_sum(problem *posed, size_t size, double factor) {
    const float *x = add_floats(posed, size, -1, 1);
    const float *y = add_floats(posed, size, -1, 1);
    double *out = add_output(posed, size);
    for (size_t i = 0; i < size; i++)
        out[i] = factor * x[i] + y[i];
}

static void pose_vector_add(problem *posed, size_t size) {
    pose_scaled_sum(posed, size, 1);
}

static void pose_saxpy(problem *posed, size_t size) {
    pose_scaled_sum(posed, size, SAXPY_FACTOR);
}

// The mean of each cell and its four neighbours. The border stays as it is.
static void pose_stencil(problem *posed, size_t side) {
    const float *in = add_floats(posed, side * side, 0, 1);
    double *out = add_output(posed, side * side);
    for (size_t i = 0; i < side * side; i++) {
        const bool border = i < side || i >= side * (side - 1) || (i + 1) % side < 2;
        out[i] = in[i];
        if (!border)
            out[i] = (out[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]) / 5;
    }
}

static void pose_transpose(problem *posed, size_t side) {
    const int *in = add_ints(posed, side * side, INT32_MAX);
    double *out = add_output(posed, side * side);
    for (size_t i = 0; i < side * side; i++)
        out[i % side * side + i / side] = in[i];
}

// One sum for each THREADS values.
static void pose_partial_sums(problem *posed, size_t size) {
    const float *in = add_floats(posed, size, 0, 1);
    double *out = add_output(posed, size / THREADS);
    for (size_t i = 0; i < size; i++)
        out[i / THREADS] += in[i];
}

static void pose_total(problem *posed, size_t size) {
    const int *in = add_ints(posed, size, 100);
    double *out = add_output(posed, 1);
    for (size_t i = 0; i < size; i++)
        *out += in[i];
}

// Running sums, which start again every THREADS values.
static void pose_scan(problem *posed, size_t size) {
    const int *in = add_ints(posed, size, 1000);
    double *out = add_output(posed, size);
    for (size_t i = 0; i < size; i++)
        out[i] = in[i] + (i % THREADS == 0 ? 0 : out[i - 1]);
}

static void pose_histogram(problem *posed, size_t size) {
    uint8_t *in = add_input(posed, size, 1);
    double *out = add_output(posed, BINS);
    for (size_t i = 0; i < size; i++) {
        in[i] = (uint8_t)random_below(BINS);
        out[in[i]]++;
    }
}

static void pose_matmul(problem *posed, size_t side) {
    const float *a = add_floats(posed, side * side, -1, 1);
    const float *b = add_floats(posed, side * side, -1, 1);
    double *out = add_output(posed, side * side);
    for (size_t row = 0; row < side; row++)
        for (size_t k = 0; k < side; k++)
            for (size_t column = 0; column < side; column++)
                out[row * side + column] += (double)a[row * side + k] * b[k * side + column];
}

// A body is x, y, z and mass; its acceleration is x, y, z and 0.
static void pose_nbody(problem *posed, size_t count) {
    const float *bodies = add_floats(posed, 4 * count, 0, 1);
    double *out = add_output(posed, 4 * count);
    for (size_t i = 0; i < 4 * count; i += 4) {
        for (size_t j = 0; j < 4 * count; j += 4) {
            double apart[3];
            double square = SOFTENING;
            for (size_t axis = 0; axis < 3; axis++) {
                apart[axis] = (double)bodies[j + axis] - bodies[i + axis];
                square += apart[axis] * apart[axis];
            }
            const double pull = bodies[j + 3] / (square * sqrt(square));
            for (size_t axis = 0; axis < 3; axis++)
                out[i + axis] += pull * apart[axis];
        }
    }
}

static void pose_softmax(problem *posed, size_t rows) {
    const float *in = add_floats(posed, rows * SOFTMAX_COLUMNS, -2, 2);
    double *out = add_output(posed, rows * SOFTMAX_COLUMNS);
    for (size_t start = 0; start < rows * SOFTMAX_COLUMNS; start += SOFTMAX_COLUMNS) {
        double sum = 0;
        for (size_t i = start; i < start + SOFTMAX_COLUMNS; i++)
            sum += out[i] = exp((double)in[i]);
        for (size_t i = start; i < start + SOFTMAX_COLUMNS; i++)
            out[i] /= sum;
    }
}

// Compressed rows: where each starts, its columns, its values; then the vector.
static void pose_sparse_product(problem *posed, size_t rows) {
    int *starts = add_input(posed, rows + 1, sizeof *starts);
    for (size_t row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 1 + (int)random_below(SPARSE_MOST_IN_ROW);
    int *columns = add_input(posed, (size_t)starts[rows], sizeof *columns);
    const float *values = add_floats(posed, (size_t)starts[rows], -1, 1);
    const float *x = add_floats(posed, rows, -1, 1);
    double *out = add_output(posed, rows);
    for (size_t row = 0; row < rows; row++) {
        for (int i = starts[row]; i < starts[row + 1]; i++) {
            columns[i] = (int)((row + random_below(SPARSE_BAND)) % rows);
            out[row] += (double)values[i] * x[columns[i]];
        }
    }
}

// The value of a call option.
static void pose_black_scholes(problem *posed, size_t size) {
    const float *price = add_floats(posed, size, 5, 30);
    const float *strike = add_floats(posed, size, 1, 100);
    const float *years = add_floats(posed, size, 0.25F, 10);
    double *out = add_output(posed, size);
    for (size_t i = 0; i < size; i++) {
        const double spread = VOLATILITY * sqrt((double)years[i]);
        const double owed = strike[i] * exp(-INTEREST * (double)years[i]);
        const double d = log(price[i] / owed) / spread + spread / 2;
        out[i] = (price[i] * erfc(-d * M_SQRT1_2) - owed * erfc((spread - d) * M_SQRT1_2)) / 2;
    }
}

// The steps that each number takes to reach 1. From these starts, none passes 32 bits.
static void pose_collatz(problem *posed, size_t size) {
    const int *in = add_ints(posed, size, 100000);
    double *out = add_output(posed, size);
    for (size_t i = 0; i < size; i++) {
        int steps = 0;
        for (uint64_t value = (uint64_t)in[i]; value != 1; steps++)
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        out[i] = steps;
    }
}

// Each run adds 1, so the answer depends on how many there were.
static void pose_launch(problem *posed, size_t size) {
    (void)size;
    add_output(posed, 1);
}

const problem_kind problem_kinds[JOB_COUNT] = {
    [VECTOR_ADD] = {"vector_add", false, 1 << 24, 1 << 14, 1e-6, pose_vector_add},
    [SAXPY_STRIDED] = {"saxpy_strided", false, 1 << 24, 5 << 16, 1e-6, pose_saxpy},
    [STENCIL] = {"stencil", false, 4096, 96, 1e-6, pose_stencil},
    [TRANSPOSE] = {"transpose", true, 4000, 96, 0, pose_transpose},
    [REDUCE_SHARED] = {"reduce_shared", true, 1 << 23, 1 << 14, 1e-5, pose_partial_sums},
    [REDUCE_SHUFFLE] = {"reduce_shuffle", true, 1 << 23, 1 << 14, 0, pose_total},
    [SCAN] = {"scan", true, 1 << 22, 1 << 14, 0, pose_scan},
    [HISTOGRAM] = {"histogram", true, 1 << 24, 5 << 16, 0, pose_histogram},
    [MATMUL] = {"matmul", true, 1024, 96, 1e-5, pose_matmul},
    [NBODY] = {"nbody", true, 1 << 13, 512, 1e-4, pose_nbody},
    [SOFTMAX] = {"softmax", true, 4096, 32, 1e-5, pose_softmax},
    [SPARSE_PRODUCT] = {"sparse_product", false, 1 << 19, 1 << 12, 1e-5, pose_sparse_product},
    [BLACK_SCHOLES] = {"black_scholes", false, 1 << 22, 1 << 12, 1e-5, pose_black_scholes},
    [COLLATZ] = {"collatz", false, 1 << 19, 1 << 12, 0, pose_collatz},
    [EMPTY_LAUNCH] = {"empty_launch", false, THREADS, THREADS, 0, pose_launch},
    [EMPTY_GRID] = {"empty_grid", false, 64 * THREADS, 64 * THREADS, 0, pose_launch},
    [AWAITED_LAUNCH] = {"awaited_launch", false, THREADS, THREADS, 0, pose_launch},
};

problem problem_create(job_id id, bool quick) {
    const problem_kind *kind = &problem_kinds[id];
    problem posed = {.work = {.id = id, .size = quick ? kind->quick_size : kind->size}};
    kind->pose(&posed, (size_t)posed.work.size);
    return posed;
}

void problem_destroy(problem *posed) {
    for (size_t i = 0; i < MOST_INPUTS; i++)
        free(posed->work.inputs[i]);
    free(posed->expected);
}

bool problem_is_solved(const problem *posed, const void *output) {
    const problem_kind *kind = &problem_kinds[posed->work.id];
    double allowed = 0;
    for (size_t i = 0; i < posed->output_count; i++)
        if (kind->tolerance * fabs(posed->expected[i]) > allowed)
            allowed = kind->tolerance * fabs(posed->expected[i]);
    for (size_t i = 0; i < posed->output_count; i++) {
        const double got = kind->tolerance == 0 ? (double)((const int *)output)[i]
                                                : (double)((const float *)output)[i];
        if (!(fabs(got - posed->expected[i]) <= allowed)) {
            warnx("%s: output %zu is %.10g, not %.10g", kind->name, i, got, posed->expected[i]);
            return false;
        }
    }
    return true;
}
