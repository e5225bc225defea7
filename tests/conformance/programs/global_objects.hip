// A program that uses HIP before main and after it. Its argument says what it lacks, if anything.
#include <hip/hip_runtime.h>

#include <cstring>
#include <fcntl.h>

namespace {

struct Buffer {
    void *bytes = nullptr;
    hipError_t status = hipMalloc(&bytes, 400);
    ~Buffer() { (void)hipFree(bytes); }
} buffer;

} // namespace

__managed__ int shared_count = 3;

__global__ void count() {
    shared_count++;
}

int *lone_variable();

int main(int, char **argv) {
    if (shared_count != 3)
        return 1;
    shared_count = 10;
    int devices = -1;
    const hipError_t status = hipGetDeviceCount(&devices);
    if (std::strcmp(argv[1], "without-devices") == 0)
        return shared_count == 10 && status == hipErrorNoDevice ? 0 : 2;
    if (std::strcmp(argv[1], "without-input") == 0 && fcntl(0, F_GETFD) != -1)
        return 5;
    // A device reaches managed variables before the first launch too.
    int *lone = lone_variable();
    if (hipMemset(lone, 0, sizeof *lone) != hipSuccess || *lone != 0)
        return 4;
    count<<<1, 1>>>();
    const bool counted = hipDeviceSynchronize() == hipSuccess && shared_count == 11;
    return buffer.status == hipSuccess && counted ? 0 : 3;
}
