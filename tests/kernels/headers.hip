// The headers under a program's macros. This file is built with -DReal=float, which comes before
// even the prelude, and with -save-temps, under which clang reads its own preprocessed text.
#define HIP_TEMPLATE_KERNEL_LAUNCH
#define Integer int
#define Size 4
#define nx 2
#define ny 3
#define nz 5

#include "kernels/device.h"

#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

RH_TEST(a_programs_macros_leave_the_headers_alone) {
    expect_on_device([] __device__(facts & known) {
        namespace groups = cooperative_groups;
        const float side = known.hide(2.0F);
        const Integer length = __float2int_rd(norm3df(side, ny, 6) + 0.5F);
        FACT(length == 7 && dim3(nx, ny, nz).z == 5);
        FACT(groups::tiled_partition<Size>(groups::this_thread_block()).size() == 4);
    });
}

RH_TEST(vector_shifts_survive_the_preprocessor) {
    expect_on_device(
        [] __device__(facts & known) { FACT((int2(1, 2) << known.hide(3)) == int2(8, 16)); });
}

template <typename T, int Factor = 1> __global__ void add_multiple(T *total, T step) {
    atomicAdd(total, Factor * step);
}

RH_TEST(the_launch_function_takes_bare_templates_and_converts_arguments) {
    const device_array<int> total(1);
    hipLaunchKernelGGL(add_multiple<int, 100>, 2, dim3(3), 0, hipStreamDefault, total.get(), 2.5);
    hipLaunchKernelGGL(add_multiple, 1, 1, 0, 0, total.get(), 7);
    EXPECT_EACH(total.read(), 1207);
}
