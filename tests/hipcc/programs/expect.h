// Checks for the programs that test hipcc. A failure prints its line and ends the program.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>
#include <vector>

#define EXPECT(condition)                                                   \
    do {                                                                    \
        if (!(condition)) {                                                 \
            printf("%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)
#define OK(call) EXPECT((call) == hipSuccess)

// Runs a kernel whose first parameter is `count` zeroed elements, and returns them.
template <typename T, typename... Parameters, typename... Arguments>
std::vector<T> run(void (*kernel)(T *, Parameters...), dim3 grid, dim3 block, size_t count,
                   Arguments... arguments) {
    std::vector<T> result(count);
    T *memory = nullptr;
    OK(hipMalloc(&memory, count * sizeof(T)));
    OK(hipMemset(memory, 0, count * sizeof(T)));
    kernel<<<grid, block>>>(memory, arguments...);
    OK(hipGetLastError());
    OK(hipMemcpy(result.data(), memory, count * sizeof(T), hipMemcpyDeviceToHost));
    OK(hipFree(memory));
    return result;
}
