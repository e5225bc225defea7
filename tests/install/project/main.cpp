// The part of the sample project that any C++ compiler builds.
#include <hip/hip_runtime.h>

#include <cstdio>

void launch_square(int *values, unsigned count);

int main() {
    int values[] = {1, 2, 3};
    int *on_device = nullptr;
    if (hipMalloc(&on_device, sizeof values) != hipSuccess ||
        hipMemcpy(on_device, values, sizeof values, hipMemcpyHostToDevice) != hipSuccess)
        return 1;
    launch_square(on_device, 3);
    if (hipMemcpy(values, on_device, sizeof values, hipMemcpyDeviceToHost) != hipSuccess)
        return 1;
    std::printf("%d %d %d\n", values[0], values[1], values[2]);
}
