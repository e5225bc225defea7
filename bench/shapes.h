/* Constants that the jobs, the HIP kernels and the OpenCL kernels share. */
#define THREADS 256
#define STRIDED_BLOCKS 1024
#define TILE 32
#define TILE_ROWS 8
#define MATMUL_TILE 16
#define BINS 256
#define SOFTMAX_COLUMNS 1024

#define SAXPY_FACTOR 1.5F
#define SOFTENING 0.01F
#define INTEREST 0.02F
#define VOLATILITY 0.3F
#define SQRT_HALF 0.70710678F
