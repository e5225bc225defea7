// Describes a device in HIP's records, and finds the device that best fits one.
#include "hip/properties.h"

#include "core/array.h"
#include "core/modules.h"

#include <hip/hip_deprecated.h>
#include <stdio.h>
#include <string.h>

static void describe_architecture(const rh_device *device, hipDeviceProp_t *out) {
    out->warpSize = rh_device_warp_size(device);
    const rh_architecture architecture = rh_device_architecture(device);
    snprintf(out->gcnArchName, sizeof out->gcnArchName, "%s%s",
             rh_architecture_name(architecture).text, out->pageableMemoryAccess ? ":xnack+" : "");
    out->major = rh_architecture_major(architecture);
    out->minor = rh_architecture_minor(architecture);
    out->arch = (hipDeviceArch_t){
        .hasGlobalInt32Atomics = 1,
        .hasGlobalFloatAtomicExch = 1,
        .hasSharedInt32Atomics = 1,
        .hasSharedFloatAtomicExch = 1,
        .hasFloatAtomicAdd = 1,
        .hasGlobalInt64Atomics = 1,
        .hasSharedInt64Atomics = 1,
        .hasDoubles = 1,
        .hasWarpVote = 1,
        .hasWarpBallot = 1,
        .hasWarpShuffle = 1,
        .hasFunnelShift = 1,
        .hasThreadFenceSystem = 1,
        .hasSyncThreadsExt = 1,
        .has3dGrid = 1,
    };
}

static void describe_hardware(const rh_device_info *info, hipDeviceProp_t *out) {
    snprintf(out->name, sizeof out->name, "%s", info->name);
    memcpy(out->uuid.bytes, info->uuid, sizeof out->uuid.bytes);
    out->pciDomainID = info->pci_domain;
    out->pciBusID = info->pci_bus;
    out->pciDeviceID = info->pci_device;
    out->totalGlobalMem = info->memory_bytes;
    out->multiProcessorCount = info->compute_units;
    out->asyncEngineCount = info->copy_engines;
    out->clockRate = out->clockInstructionRate = info->clock_khz;
    out->memoryClockRate = info->memory_clock_khz;
    out->memoryBusWidth = info->memory_bus_bits;
    out->l2CacheSize = info->cache_bytes;
    out->ECCEnabled = info->has_ecc;
}

static void describe_limits(const rh_device_info *info, hipDeviceProp_t *out) {
    memcpy(out->maxThreadsDim, info->max_block, sizeof out->maxThreadsDim);
    memcpy(out->maxGridSize, info->max_grid, sizeof out->maxGridSize);
    out->maxThreadsPerBlock = info->max_threads_per_block;
    out->maxThreadsPerMultiProcessor = info->max_threads_per_unit;
    out->maxBlocksPerMultiProcessor = info->max_blocks_per_unit;
    out->regsPerBlock = info->registers_per_block;
    out->regsPerMultiprocessor = info->registers_per_unit;
    out->sharedMemPerBlock = out->sharedMemPerBlockOptin = (size_t)info->shared_bytes_per_block;
    out->sharedMemPerMultiprocessor = (size_t)info->shared_bytes_per_unit;
    out->maxSharedMemoryPerMultiProcessor = out->sharedMemPerMultiprocessor;
    out->totalConstMem = (size_t)info->constant_bytes;
    out->memPitch = (size_t)info->max_pitch;
}

// HIP states the limits of arrays as those of textures.
static void describe_arrays(hipDeviceProp_t *out) {
    out->textureAlignment = out->texturePitchAlignment = RH_HIP_PITCH_ALIGNMENT;
    out->maxTexture1D = out->maxTexture1DLayered[0] = out->maxTexture1DLayered[1] =
        RH_ARRAY_MAX_SIDE;
    for (size_t i = 0; i < 2; i++)
        out->maxTexture2D[i] = out->maxTexture2DGather[i] = RH_ARRAY_MAX_SIDE;
    for (size_t i = 0; i < 3; i++)
        out->maxTexture3D[i] = out->maxTexture2DLayered[i] = RH_ARRAY_MAX_SIDE;
}

rh_status rh_hip_describe(int ordinal, hipDeviceProp_t *out) {
    rh_device *device;
    RH_TRY(rh_device_get(ordinal, &device));
    RH_NEED(out);
    *out = (hipDeviceProp_t){
        .deviceOverlap = 1,
        .concurrentKernels = 1,
        .streamPrioritiesSupported = 1,
        .cooperativeLaunch = 1,
        .cooperativeMultiDeviceLaunch = 1,
        .cooperativeMultiDeviceUnmatchedFunc = 1,
        .cooperativeMultiDeviceUnmatchedGridDim = 1,
        .cooperativeMultiDeviceUnmatchedBlockDim = 1,
        .cooperativeMultiDeviceUnmatchedSharedMem = 1,
        .unifiedAddressing = 1,
        .canMapHostMemory = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .hostRegisterSupported = 1,
        .hostRegisterReadOnlySupported = 1,
        .managedMemory = 1,
        .concurrentManagedAccess = 1,
        .directManagedMemAccessFromHost = device->backend->is_host,
        .hostNativeAtomicSupported = device->backend->is_host,
        .isLargeBar = rh_device_is_reachable(device),
        .pageableMemoryAccess = rh_device_reaches_pageable(device),
        .pageableMemoryAccessUsesHostPageTables = rh_device_reaches_pageable(device),
        .globalL1CacheSupported = 1,
        .localL1CacheSupported = 1,
        .memoryPoolsSupported = 1,
        .memoryPoolSupportedHandleTypes = hipMemHandleTypePosixFileDescriptor,
        .ipcEventSupported = 1,
    };
    describe_architecture(device, out);
    describe_hardware(&device->info, out);
    describe_limits(&device->info, out);
    describe_arrays(out);
    return RH_OK;
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int device) {
    return RH_HIP(rh_hip_describe(device, properties));
}

// The fields that the record of HIP 5 shares with today's, less those that are always 0.
// clang-format off
#define SHARED_FIELDS(X)                                                                         \
    X(name) X(totalGlobalMem) X(sharedMemPerBlock) X(regsPerBlock) X(warpSize)                   \
    X(maxThreadsPerBlock) X(maxThreadsDim) X(maxGridSize) X(clockRate) X(memoryClockRate)        \
    X(memoryBusWidth) X(totalConstMem) X(major) X(minor) X(multiProcessorCount) X(l2CacheSize)   \
    X(maxThreadsPerMultiProcessor) X(clockInstructionRate) X(arch) X(concurrentKernels)          \
    X(pciDomainID) X(pciBusID) X(pciDeviceID) X(maxSharedMemoryPerMultiProcessor)                \
    X(canMapHostMemory) X(gcnArchName) X(cooperativeLaunch) X(maxTexture1D) X(maxTexture2D)      \
    X(maxTexture3D) X(memPitch) X(textureAlignment) X(texturePitchAlignment) X(ECCEnabled)       \
    X(managedMemory) X(directManagedMemAccessFromHost) X(concurrentManagedAccess)               \
    X(isLargeBar) X(pageableMemoryAccess) X(pageableMemoryAccessUsesHostPageTables)              \
    X(cooperativeMultiDeviceLaunch) X(cooperativeMultiDeviceUnmatchedFunc)                       \
    X(cooperativeMultiDeviceUnmatchedGridDim) X(cooperativeMultiDeviceUnmatchedBlockDim)         \
    X(cooperativeMultiDeviceUnmatchedSharedMem)
// clang-format on
#define COPY_FIELD(field) memcpy(&to.field, &from.field, sizeof to.field);

hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *properties, int device) {
    hipDeviceProp_t from;
    RH_HIP_TRY(rh_hip_describe(device, &from));
    RH_HIP_NEED(properties);
    hipDeviceProp_tR0000 to = {0};
    SHARED_FIELDS(COPY_FIELD)
    *properties = to;
    return RH_HIP(RH_OK);
}

// How many of the wishes the device meets. A wish of 0 is met by all.
static int merit(const hipDeviceProp_t *device, const hipDeviceProp_t *wanted) {
#define MEETS(field) (device->field >= wanted->field)
    return MEETS(major) + MEETS(minor) + MEETS(totalGlobalMem) + MEETS(sharedMemPerBlock) +
           MEETS(maxThreadsPerBlock) + MEETS(totalConstMem) + MEETS(multiProcessorCount) +
           MEETS(maxThreadsPerMultiProcessor) + MEETS(memoryClockRate) + MEETS(memoryBusWidth) +
           MEETS(l2CacheSize) + MEETS(regsPerBlock) + MEETS(maxSharedMemoryPerMultiProcessor) +
           MEETS(warpSize);
}

static rh_status choose(int *device, const hipDeviceProp_t *wanted) {
    int count, best = -1;
    RH_TRY(rh_device_count(&count));
    RH_NEED(device);
    RH_NEED(wanted);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        hipDeviceProp_t candidate;
        RH_TRY(rh_hip_describe(ordinal, &candidate));
        if (merit(&candidate, wanted) > best) {
            best = merit(&candidate, wanted);
            *device = ordinal;
        }
    }
    return RH_OK;
}

hipError_t hipChooseDeviceR0600(int *device, const hipDeviceProp_t *wanted) {
    return RH_HIP(choose(device, wanted));
}

hipError_t hipChooseDeviceR0000(int *device, const hipDeviceProp_tR0000 *wanted) {
    RH_HIP_NEED(wanted);
    const hipDeviceProp_tR0000 from = *wanted;
    hipDeviceProp_t to = {0};
    SHARED_FIELDS(COPY_FIELD)
    return RH_HIP(choose(device, &to));
}

#undef hipGetDeviceProperties
#undef hipChooseDevice
__typeof__(hipGetDevicePropertiesR0000) hipGetDeviceProperties
    __attribute__((alias("hipGetDevicePropertiesR0000")));
__typeof__(hipChooseDeviceR0000) hipChooseDevice __attribute__((alias("hipChooseDeviceR0000")));
