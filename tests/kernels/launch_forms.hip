// The ways to launch a kernel other than <<<>>>, and the calls that describe one.
#include <hip/hip_ext.h>

// Programs written for ROCm use these without including their headers.
static_assert(sizeof(std::unique_ptr<std::thread>) + sizeof(std::chrono::seconds) +
                  sizeof(std::array<int, 1>) >
              0);

#include "kernels/device.h"

template <typename T> __global__ void add(char step, T *total) {
    if (threadIdx.x == 0 && blockIdx.x == 0)
        *total += step * static_cast<T>(gridDim.x * blockDim.x);
}

static const void *const add_long = reinterpret_cast<const void *>(add<long>);

RH_TEST(every_form_of_launch_passes_its_shape_and_arguments) {
    const device_array<long> total(1);
    struct {
        char step;
        long *total;
    } packed = {1, total.get()};
    size_t packed_size = sizeof packed;
    void *args[] = {&packed.step, &packed.total};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                     &packed_size, HIP_LAUNCH_PARAM_END};
    const hipLaunchConfig_t config = {dim3(2), dim3(1), 0, nullptr, nullptr, 0};
    hipLaunchParams one_device = {const_cast<void *>(add_long), dim3(4), dim3(8), args, 0, nullptr};
    hipFunction_t function;
    HIP_OK(hipGetFuncBySymbol(&function, add_long));

    hipExtLaunchKernelGGL(add, dim3(1), dim3(1), 0, nullptr, nullptr, nullptr, 0, packed.step,
                          packed.total);
    HIP_OK(hipLaunchKernelEx(&config, add<long>, 1, total.get()));
    HIP_OK(hipModuleLaunchKernel(function, 2, 1, 1, 2, 1, 1, 0, nullptr, args, nullptr));
    HIP_OK(hipModuleLaunchKernel(function, 1, 1, 1, 8, 1, 1, 0, nullptr, nullptr, extra));
    HIP_OK(hipConfigureCall(dim3(4), dim3(4)));
    HIP_OK(hipSetupArgument(&packed.total, sizeof packed.total, alignof(long *)));
    HIP_OK(hipSetupArgument(&packed.step, 1, 0));
    HIP_OK(hipLaunchByPtr(add_long));
    HIP_OK(hipExtLaunchMultiKernelMultiDevice(&one_device, 1, 0));
    RH_EXPECT(total.read()[0] == 63, "the launches that ran are %#lx", total.read()[0]);

    packed_size--;
    HIP_EXPECT(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra),
               hipErrorInvalidValue);
    HIP_EXPECT(hipLaunchByPtr(add_long), hipErrorMissingConfiguration);
    HIP_EXPECT(hipGetLastError(), hipErrorMissingConfiguration);
}

RH_TEST(an_argument_of_a_launch_may_launch_a_kernel_itself) {
    const device_array<long> total(1);
    const auto inner = [&] {
        add<<<1, 1>>>(1, total.get());
        return char{10};
    };
    add<<<2, 3>>>(inner(), total.get());
    RH_EXPECT(total.read()[0] == 61, "the total is %ld", total.read()[0]);
}

RH_TEST(an_extended_launch_records_its_two_events) {
    const device_array<long> total(1);
    hipEvent_t start, stop;
    float milliseconds = -1;
    HIP_OK(hipEventCreate(&start));
    HIP_OK(hipEventCreate(&stop));
    hipExtLaunchKernelGGL(add<long>, dim3(1), dim3(1), 0, nullptr, start, stop, 0, 7, total.get());
    HIP_OK(hipEventSynchronize(stop));
    HIP_OK(hipEventElapsedTime(&milliseconds, start, stop));
    RH_EXPECT(milliseconds >= 0 && total.read()[0] == 7, "%f ms", milliseconds);
    HIP_OK(hipEventDestroy(start));
    HIP_OK(hipEventDestroy(stop));
}

RH_TEST(an_extended_launch_with_another_devices_event_does_not_run) {
    test_need_two_devices();
    const device_array<long> total(1);
    hipEvent_t foreign;
    HIP_OK(hipSetDevice(1));
    HIP_OK(hipEventCreate(&foreign));
    HIP_OK(hipSetDevice(0));
    hipExtLaunchKernelGGL(add<long>, dim3(1), dim3(1), 0, nullptr, nullptr, foreign, 0, 7,
                          total.get());
    HIP_EXPECT(hipGetLastError(), hipErrorInvalidHandle);
    RH_EXPECT(total.read()[0] == 0, "the kernel ran");
    HIP_OK(hipEventDestroy(foreign));
}

RH_TEST(the_best_block_size_leaves_room_for_its_shared_memory) {
    const size_t each = test_device_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock) / 100;
    const auto shared_bytes = [each](int threads) { return threads * each; };
    int grid = 0, block = 0;
    HIP_OK(hipOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, add<long>, shared_bytes));
    RH_EXPECT(grid > 0 && block > 0 && block <= 100, "%d blocks of %d", grid, block);
}

RH_TEST(the_best_block_size_is_the_same_for_a_size_and_for_a_function_that_gives_it) {
    const size_t all = test_device_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock);
    for (const int limit : {0, 1000, 100}) {
        int grids[2] = {}, blocks[2] = {};
        HIP_OK(hipOccupancyMaxPotentialBlockSize(grids, blocks, add<long>, all, limit));
        HIP_OK(hipOccupancyMaxPotentialBlockSizeVariableSMem(
            grids + 1, blocks + 1, add<long>, [all](int) { return all; }, limit));
        RH_EXPECT(grids[0] == grids[1] && blocks[0] == blocks[1], "limit %d: %d threads, not %d",
                  limit, blocks[1], blocks[0]);
    }
}

RH_TEST(the_devices_architecture_bits_agree_with_the_kernels_macros) {
    hipDeviceProp_t device;
    HIP_OK(hipGetDeviceProperties(&device, 0));
    expect_on_device([arch = device.arch] __device__(facts & known) {
        FACT(arch.hasGlobalInt32Atomics == __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__);
        FACT(arch.hasGlobalFloatAtomicExch == __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__);
        FACT(arch.hasSharedInt32Atomics == __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__);
        FACT(arch.hasSharedFloatAtomicExch == __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__);
        FACT(arch.hasFloatAtomicAdd == __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__);
        FACT(arch.hasGlobalInt64Atomics == __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__);
        FACT(arch.hasSharedInt64Atomics == __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__);
        FACT(arch.hasDoubles == __HIP_ARCH_HAS_DOUBLES__);
        FACT(arch.hasWarpVote == __HIP_ARCH_HAS_WARP_VOTE__);
        FACT(arch.hasWarpBallot == __HIP_ARCH_HAS_WARP_BALLOT__);
        FACT(arch.hasWarpShuffle == __HIP_ARCH_HAS_WARP_SHUFFLE__);
        FACT(arch.hasFunnelShift == __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__);
        FACT(arch.hasThreadFenceSystem == __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__);
        FACT(arch.hasSyncThreadsExt == __HIP_ARCH_HAS_SYNC_THREAD_EXT__);
        FACT(arch.hasSurfaceFuncs == __HIP_ARCH_HAS_SURFACE_FUNCS__);
        FACT(arch.has3dGrid == __HIP_ARCH_HAS_3DGRID__);
        FACT(arch.hasDynamicParallelism == __HIP_ARCH_HAS_DYNAMIC_PARALLEL__);
    });
}
