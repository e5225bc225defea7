// What ROCm's options change. This file is built for gfx942, with -mprintf-kind=buffered.
#include "kernels/device.h"

#include <string>

#if defined(__HIP_DEVICE_COMPILE__) != defined(__gfx942__)
#error "only device code sees an architecture's macros"
#endif

RH_TEST(the_host_and_its_kernels_see_the_architecture_that_was_named) {
    hipDeviceProp_t properties;
    HIP_OK(hipGetDeviceProperties(&properties, 0));
    const std::string name = properties.gcnArchName;
    RH_EXPECT(name.substr(0, name.find(':')) == "gfx942", "it is %s", name.c_str());
    RH_EXPECT(properties.major == 9 && properties.minor == 4, "it is version %d.%d",
              properties.major, properties.minor);
    const auto seen = each_thread<int>(1, 1, [] __device__(int) {
#if defined(__gfx942__) && defined(__GFX9__)
        return __amdgcn_processor__[5] == '2' ? warpSize : 0;
#else
        return 0;
#endif
    });
    EXPECT_EACH(seen, 64);
}

RH_TEST(a_buffered_printf_prints_and_returns_zero) {
    const auto results = each_thread<int>(1, 2, [] __device__(int i) {
        return i == 0 ? std::printf("<plain>\n") : printf("<%d %s %.1f>\n", i, "ab", 1.5F);
    });
    EXPECT_EACH(results, 0);
    fflush(stdout);
    RH_EXPECT(test_printed("<plain>") && test_printed("<1 ab 1.5>"), "it printed: %s",
              test_output());
}

// The sum that AMD's libraries make, which needs all four rows of a warp.
__global__ void sum_by_dpp(int *total) {
    int sum = static_cast<int>(threadIdx.x);
    for (const unsigned control : {0xB1, 0x4E, 0x124, 0x128, 0x142, 0x143})
        sum += __builtin_amdgcn_update_dpp(0, sum, control, 0xF, 0xF, false);
    *total = __builtin_amdgcn_readlane(sum, 63);
}

RH_TEST(a_sum_over_64_lanes_is_right_or_refused) {
    const device_array<int> total(1);
    sum_by_dpp<<<1, 64>>>(total.get());
    if (test_running_on() == TEST_ON_CPU)
        EXPECT_EACH(total.read(), 2016);
    else
        RH_EXPECT(hipGetLastError() != hipSuccess && total.read()[0] == 0, "it ran on 32 lanes");
}
