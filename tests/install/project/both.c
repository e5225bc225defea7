// A C program that frees through HSA what it allocated through HIP.
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>

int main(void) {
    void *block;
    return hipMalloc(&block, 64) != hipSuccess || hsa_init() != HSA_STATUS_SUCCESS ||
           hsa_memory_free(block) != HSA_STATUS_SUCCESS;
}
