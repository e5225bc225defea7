// The kernels of kernels.hip in OpenCL. It has no shuffles, so those kernels use local memory.

kernel void vector_add(int size, global const float *x, global const float *y, global float *out) {
    const int i = get_global_id(0);
    if (i < size)
        out[i] = x[i] + y[i];
}

kernel void saxpy_strided(int size, global const float *x, global const float *y,
                          global float *out) {
    for (int i = get_global_id(0); i < size; i += get_global_size(0))
        out[i] = SAXPY_FACTOR * x[i] + y[i];
}

kernel void stencil(int side, global const float *in, global float *out) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= side || y >= side)
        return;
    const int i = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
        out[i] = in[i];
    else
        out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

kernel void transpose(int side, global const int *in, global int *out) {
    local int tile[TILE][TILE + 1];
    int x = get_group_id(0) * TILE + get_local_id(0);
    int y = get_group_id(1) * TILE + get_local_id(1);
    for (int row = 0; row < TILE; row += TILE_ROWS)
        tile[get_local_id(1) + row][get_local_id(0)] = in[(y + row) * side + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * TILE + get_local_id(0);
    y = get_group_id(0) * TILE + get_local_id(1);
    for (int row = 0; row < TILE; row += TILE_ROWS)
        out[(y + row) * side + x] = tile[get_local_id(0)][get_local_id(1) + row];
}

// Leaves the combination of every work-item's value in cells[0].
#define REDUCE(cells, value, combine)                                                  \
    cells[get_local_id(0)] = value;                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                      \
    for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {                     \
        const int thread = get_local_id(0);                                            \
        if (thread < step)                                                             \
            cells[thread] = combine(cells[thread], cells[thread + step]);              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                  \
    }
#define ADD(a, b) ((a) + (b))

kernel void reduce_shared(int size, global const float *in, global float *out) {
    local float sums[THREADS];
    const int i = get_global_id(0);
    REDUCE(sums, i < size ? in[i] : 0, ADD)
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void reduce_shuffle(int size, global const int *in, global int *out) {
    local int sums[THREADS];
    const int i = get_global_id(0);
    REDUCE(sums, i < size ? in[i] : 0, ADD)
    if (get_local_id(0) == 0)
        atomic_add(out, sums[0]);
}

kernel void scan(int size, global const int *in, global int *out) {
    local int sums[THREADS];
    const int thread = get_local_id(0);
    const int i = get_global_id(0);
    sums[thread] = i < size ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < THREADS; step <<= 1) {
        const int earlier = thread >= step ? sums[thread - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[thread] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < size)
        out[i] = sums[thread];
}

kernel void histogram(int size, global const uchar *in, global int *out) {
    local int counts[BINS];
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < size; i += get_global_size(0))
        atomic_add(&counts[in[i]], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[get_local_id(0)], counts[get_local_id(0)]);
}

kernel void matmul(int side, global const float *a, global const float *b, global float *out) {
    local float left[MATMUL_TILE][MATMUL_TILE];
    local float right[MATMUL_TILE][MATMUL_TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int row = get_global_id(1);
    const int column = get_global_id(0);
    float sum = 0;
    for (int start = 0; start < side; start += MATMUL_TILE) {
        left[y][x] = a[row * side + start + x];
        right[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < MATMUL_TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * side + column] = sum;
}

kernel void nbody(int count, global const float4 *bodies, global float4 *out) {
    local float4 others[THREADS];
    const int i = get_global_id(0);
    const float4 self = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int start = 0; start < count; start += THREADS) {
        others[get_local_id(0)] = bodies[start + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < THREADS; j++) {
            const float dx = others[j].x - self.x;
            const float dy = others[j].y - self.y;
            const float dz = others[j].z - self.z;
            const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            const float pull = others[j].w * inverse * inverse * inverse;
            x += pull * dx;
            y += pull * dy;
            z += pull * dz;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = (float4)(x, y, z, 0);
}

kernel void softmax(int rows, global const float *in, global float *out) {
    local float maxima[THREADS];
    local float sums[THREADS];
    in += get_group_id(0) * SOFTMAX_COLUMNS;
    out += get_group_id(0) * SOFTMAX_COLUMNS;
    float largest = -INFINITY;
    for (int i = get_local_id(0); i < SOFTMAX_COLUMNS; i += get_local_size(0))
        largest = fmax(largest, in[i]);
    REDUCE(maxima, largest, fmax)
    float sum = 0;
    for (int i = get_local_id(0); i < SOFTMAX_COLUMNS; i += get_local_size(0))
        sum += out[i] = exp(in[i] - maxima[0]);
    REDUCE(sums, sum, ADD)
    const float scale = 1 / sums[0];
    for (int i = get_local_id(0); i < SOFTMAX_COLUMNS; i += get_local_size(0))
        out[i] *= scale;
}

kernel void sparse_product(int rows, global const int *starts, global const int *columns,
                           global const float *values, global const float *x, global float *out) {
    const int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    out[row] = sum;
}

kernel void black_scholes(int size, global const float *price, global const float *strike,
                          global const float *years, global float *out) {
    const int i = get_global_id(0);
    if (i >= size)
        return;
    const float spread = VOLATILITY * sqrt(years[i]);
    const float owed = strike[i] * exp(-INTEREST * years[i]);
    const float d = log(price[i] / owed) / spread + spread / 2;
    out[i] = (price[i] * (1 + erf(d * SQRT_HALF)) - owed * (1 + erf((d - spread) * SQRT_HALF))) / 2;
}

kernel void collatz(int size, global const int *in, global int *out) {
    const int i = get_global_id(0);
    if (i >= size)
        return;
    int steps = 0;
    for (uint value = in[i]; value != 1; steps++)
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    out[i] = steps;
}

kernel void empty_launch(int size, global int *out) {
    if (get_global_id(0) == 0)
        atomic_add(out, 1);
}
