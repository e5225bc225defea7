// What a kernel needs of a device, and how many of its blocks fit.
#include "base/util.h"
#include "core/launch.h"
#include "core/modules.h"
#include "hip/convert.h"

// HIP reports this of every kernel: the target that hipcc writes its PTX for.
#define CODE_VERSION 70
#define MAX_CARVEOUT_PERCENT 100

static rh_status describe(const void *kernel, hipFuncAttributes *attributes) {
    rh_device *device;
    rh_kernel_usage usage;
    RH_TRY(rh_device_current(&device));
    RH_NEED(attributes);
    RH_TRY(rh_kernel_get_usage(device, kernel, &usage));
    *attributes = (hipFuncAttributes){
        .binaryVersion = CODE_VERSION,
        .ptxVersion = CODE_VERSION,
        .localSizeBytes = (size_t)usage.local_bytes,
        .sharedSizeBytes = (size_t)usage.static_shared_bytes,
        .maxDynamicSharedSizeBytes =
            device->info.shared_bytes_per_block - usage.static_shared_bytes,
        .maxThreadsPerBlock = usage.max_threads,
        .numRegs = usage.registers,
    };
    return RH_OK;
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel) {
    return RH_HIP(describe(kernel, attributes));
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
    hipFuncAttributes all;
    RH_HIP_NEED(value);
    RH_HIP_TRY(rh_hip_recode(describe(function, &all), RH_BAD_KERNEL, RH_BAD_HANDLE));
    RH_HIP_TRY(rh_hip_check_choice("attribute", attribute, HIP_FUNC_ATTRIBUTE_MAX - 1));
    const int values[HIP_FUNC_ATTRIBUTE_MAX] = {
        [HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
        [HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
        [HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
        [HIP_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
        [HIP_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
        [HIP_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
        [HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
    };
    *value = values[attribute];
    return RH_HIP(RH_OK);
}

// Every kernel may have all the shared memory without asking, so these three only check.

hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value) {
    hipFuncAttributes all;
    RH_HIP_TRY(describe(kernel, &all));
    const bool is_size = attribute == hipFuncAttributeMaxDynamicSharedMemorySize;
    if (!is_size && attribute != hipFuncAttributePreferredSharedMemoryCarveout)
        return RH_HIP(rh_hip_bad_choice("attribute", (int)attribute));
    const int least = is_size ? 0 : -1;
    const int most = is_size ? all.maxDynamicSharedSizeBytes : MAX_CARVEOUT_PERCENT;
    if (value < least || value > most)
        return RH_HIP(
            rh_fail(RH_BAD_ARGUMENT, "value = %d is not from %d to %d", value, least, most));
    return RH_HIP(RH_OK);
}

hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t config) {
    hipFuncAttributes all;
    RH_HIP_TRY(describe(kernel, &all));
    return RH_HIP(rh_hip_check_choice("config", config, hipFuncCachePreferEqual));
}

hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig config) {
    hipFuncAttributes all;
    RH_HIP_TRY(describe(kernel, &all));
    return RH_HIP(rh_hip_check_choice("config", config, hipSharedMemBankSizeEightByte));
}

// A function's handle is its kernel's key.
hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *kernel) {
    hipFuncAttributes all;
    RH_HIP_NEED(function);
    RH_HIP_TRY(describe(kernel, &all));
    *function = (hipFunction_t)kernel;
    return RH_HIP(RH_OK);
}

const char *hipKernelNameRef(hipFunction_t function) {
    return rh_kernel_name(function);
}

const char *hipKernelNameRefByPtr(const void *kernel, hipStream_t stream) {
    (void)stream;
    return rh_kernel_name(kernel);
}

static rh_status active_blocks(int *blocks, const void *kernel, int block_size, size_t shared_bytes,
                               unsigned flags) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    RH_NEED(blocks);
    RH_TRY(rh_hip_check_flags(flags, hipOccupancyDisableCachingOverride));
    return rh_kernel_get_occupancy(device, kernel, block_size, shared_bytes, blocks);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                        int blockSize, size_t sharedBytes) {
    return RH_HIP(active_blocks(blocks, kernel, blockSize, sharedBytes, 0));
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                 int blockSize, size_t sharedBytes,
                                                                 unsigned flags) {
    return RH_HIP(active_blocks(blocks, kernel, blockSize, sharedBytes, flags));
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int blockSize, size_t sharedBytes) {
    return RH_HIP(active_blocks(blocks, function, blockSize, sharedBytes, 0));
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, hipFunction_t function, int blockSize, size_t sharedBytes, unsigned flags) {
    return RH_HIP(active_blocks(blocks, function, blockSize, sharedBytes, flags));
}

// The largest of the block sizes that keep the most threads running, and the grid that fills the
// device with it.
static rh_status best_block(int *grid_size, int *block_size, const void *kernel,
                            size_t shared_bytes, int limit, unsigned flags) {
    rh_device *device;
    hipFuncAttributes all;
    RH_TRY(rh_device_current(&device));
    RH_NEED(grid_size);
    RH_NEED(block_size);
    RH_TRY(describe(kernel, &all));
    const int warp = rh_device_warp_size(device), units = device->info.compute_units;
    int size = limit > 0 && limit < all.maxThreadsPerBlock ? limit : all.maxThreadsPerBlock;
    for (*grid_size = *block_size = 0; size > 0; size = (size - 1) / warp * warp) {
        int blocks;
        RH_TRY(active_blocks(&blocks, kernel, size, shared_bytes, flags));
        if (blocks * units * size > *grid_size * *block_size) {
            *grid_size = blocks * units;
            *block_size = size;
        }
    }
    return RH_OK;
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, const void *kernel,
                                             size_t sharedBytes, int blockSizeLimit) {
    return RH_HIP(best_block(gridSize, blockSize, kernel, sharedBytes, blockSizeLimit, 0));
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize,
                                                   hipFunction_t function, size_t sharedBytes,
                                                   int blockSizeLimit) {
    return RH_HIP(best_block(gridSize, blockSize, function, sharedBytes, blockSizeLimit, 0));
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *blockSize,
                                                            hipFunction_t function,
                                                            size_t sharedBytes, int blockSizeLimit,
                                                            unsigned flags) {
    return RH_HIP(best_block(gridSize, blockSize, function, sharedBytes, blockSizeLimit, flags));
}
