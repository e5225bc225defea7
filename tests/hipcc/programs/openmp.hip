// Launches a kernel from each thread of an OpenMP team.
#include "expect.h"

extern "C" int omp_get_num_threads();

__global__ void count(int *out) {
    atomicAdd(out, 1);
}

int main() {
    int threads = 0;
    int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
    {
        sum += run(count, 4, 64, 1)[0];
#pragma omp single
        threads = omp_get_num_threads();
    }
    printf("%d threads, sum %d\n", threads, sum);
}
