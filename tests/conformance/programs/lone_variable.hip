// A managed variable in a file that has no kernel.
#include <hip/hip_runtime.h>

__managed__ int lone = 5;

int *lone_variable() {
    return &lone;
}
