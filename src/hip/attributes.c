// Answers questions about one property of a device.
#include "base/util.h"
#include "hip/properties.h"

#include <stdio.h>
#include <string.h>

// Where an attribute's value lies in the device's record.
typedef struct {
    hipDeviceAttribute_t attribute;
    uint16_t offset, size;
} attribute_field;

#define FIELD(name, field)                                       \
    {hipDeviceAttribute##name, offsetof(hipDeviceProp_t, field), \
     sizeof(((hipDeviceProp_t *)NULL)->field)}

static const attribute_field fields[] = {
    FIELD(EccEnabled, ECCEnabled),
    FIELD(AccessPolicyMaxWindowSize, accessPolicyMaxWindowSize),
    FIELD(AsyncEngineCount, asyncEngineCount),
    FIELD(CanMapHostMemory, canMapHostMemory),
    FIELD(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    FIELD(ClockRate, clockRate),
    FIELD(ComputeMode, computeMode),
    FIELD(ComputePreemptionSupported, computePreemptionSupported),
    FIELD(ConcurrentKernels, concurrentKernels),
    FIELD(ConcurrentManagedAccess, concurrentManagedAccess),
    FIELD(CooperativeLaunch, cooperativeLaunch),
    FIELD(CooperativeMultiDeviceLaunch, cooperativeMultiDeviceLaunch),
    FIELD(DeviceOverlap, deviceOverlap),
    FIELD(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost),
    FIELD(GlobalL1CacheSupported, globalL1CacheSupported),
    FIELD(HostNativeAtomicSupported, hostNativeAtomicSupported),
    FIELD(Integrated, integrated),
    FIELD(IsMultiGpuBoard, isMultiGpuBoard),
    FIELD(KernelExecTimeout, kernelExecTimeoutEnabled),
    FIELD(L2CacheSize, l2CacheSize),
    FIELD(LocalL1CacheSupported, localL1CacheSupported),
    FIELD(LuidDeviceNodeMask, luidDeviceNodeMask),
    FIELD(ComputeCapabilityMajor, major),
    FIELD(ManagedMemory, managedMemory),
    FIELD(MaxBlocksPerMultiProcessor, maxBlocksPerMultiProcessor),
    FIELD(MaxBlockDimX, maxThreadsDim[0]),
    FIELD(MaxBlockDimY, maxThreadsDim[1]),
    FIELD(MaxBlockDimZ, maxThreadsDim[2]),
    FIELD(MaxGridDimX, maxGridSize[0]),
    FIELD(MaxGridDimY, maxGridSize[1]),
    FIELD(MaxGridDimZ, maxGridSize[2]),
    FIELD(MaxSurface1D, maxSurface1D),
    FIELD(MaxSurface1DLayered, maxSurface1DLayered[0]),
    FIELD(MaxSurface2D, maxSurface2D[0]),
    FIELD(MaxSurface2DLayered, maxSurface2DLayered[0]),
    FIELD(MaxSurface3D, maxSurface3D[0]),
    FIELD(MaxSurfaceCubemap, maxSurfaceCubemap),
    FIELD(MaxSurfaceCubemapLayered, maxSurfaceCubemapLayered[0]),
    FIELD(MaxTexture1DWidth, maxTexture1D),
    FIELD(MaxTexture1DLayered, maxTexture1DLayered[0]),
    FIELD(MaxTexture1DLinear, maxTexture1DLinear),
    FIELD(MaxTexture1DMipmap, maxTexture1DMipmap),
    FIELD(MaxTexture2DWidth, maxTexture2D[0]),
    FIELD(MaxTexture2DHeight, maxTexture2D[1]),
    FIELD(MaxTexture2DGather, maxTexture2DGather[0]),
    FIELD(MaxTexture2DLayered, maxTexture2DLayered[0]),
    FIELD(MaxTexture2DLinear, maxTexture2DLinear[0]),
    FIELD(MaxTexture2DMipmap, maxTexture2DMipmap[0]),
    FIELD(MaxTexture3DWidth, maxTexture3D[0]),
    FIELD(MaxTexture3DHeight, maxTexture3D[1]),
    FIELD(MaxTexture3DDepth, maxTexture3D[2]),
    FIELD(MaxTexture3DAlt, maxTexture3DAlt[0]),
    FIELD(MaxTextureCubemap, maxTextureCubemap),
    FIELD(MaxTextureCubemapLayered, maxTextureCubemapLayered[0]),
    FIELD(MaxThreadsDim, maxThreadsDim[0]),
    FIELD(MaxThreadsPerBlock, maxThreadsPerBlock),
    FIELD(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FIELD(MaxPitch, memPitch),
    FIELD(MemoryBusWidth, memoryBusWidth),
    FIELD(MemoryClockRate, memoryClockRate),
    FIELD(ComputeCapabilityMinor, minor),
    FIELD(MultiGpuBoardGroupID, multiGpuBoardGroupID),
    FIELD(MultiprocessorCount, multiProcessorCount),
    FIELD(PageableMemoryAccess, pageableMemoryAccess),
    FIELD(PageableMemoryAccessUsesHostPageTables, pageableMemoryAccessUsesHostPageTables),
    FIELD(PciBusId, pciBusID),
    FIELD(PciDeviceId, pciDeviceID),
    FIELD(PciDomainId, pciDomainID),
    FIELD(PersistingL2CacheMaxSize, persistingL2CacheMaxSize),
    FIELD(MaxRegistersPerBlock, regsPerBlock),
    FIELD(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    FIELD(ReservedSharedMemPerBlock, reservedSharedMemPerBlock),
    FIELD(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    FIELD(SharedMemPerBlockOptin, sharedMemPerBlockOptin),
    FIELD(SharedMemPerMultiprocessor, sharedMemPerMultiprocessor),
    FIELD(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio),
    FIELD(StreamPrioritiesSupported, streamPrioritiesSupported),
    FIELD(SurfaceAlignment, surfaceAlignment),
    FIELD(TccDriver, tccDriver),
    FIELD(TextureAlignment, textureAlignment),
    FIELD(TexturePitchAlignment, texturePitchAlignment),
    FIELD(TotalConstantMemory, totalConstMem),
    FIELD(TotalGlobalMem, totalGlobalMem),
    FIELD(UnifiedAddressing, unifiedAddressing),
    FIELD(WarpSize, warpSize),
    FIELD(MemoryPoolsSupported, memoryPoolsSupported),
    FIELD(HostRegisterSupported, hostRegisterSupported),
    FIELD(MemoryPoolSupportedHandleTypes, memoryPoolSupportedHandleTypes),
    FIELD(ClockInstructionRate, clockInstructionRate),
    FIELD(MaxSharedMemoryPerMultiprocessor, maxSharedMemoryPerMultiProcessor),
    FIELD(CooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedFunc),
    FIELD(CooperativeMultiDeviceUnmatchedGridDim, cooperativeMultiDeviceUnmatchedGridDim),
    FIELD(CooperativeMultiDeviceUnmatchedBlockDim, cooperativeMultiDeviceUnmatchedBlockDim),
    FIELD(CooperativeMultiDeviceUnmatchedSharedMem, cooperativeMultiDeviceUnmatchedSharedMem),
    FIELD(IsLargeBar, isLargeBar),
    FIELD(AsicRevision, asicRevision),
    FIELD(PhysicalMultiProcessorCount, multiProcessorCount),
};

static int read_field(const hipDeviceProp_t *properties, const attribute_field *field) {
    size_t value = 0;
    memcpy(&value, (const char *)properties + field->offset, field->size);
    return (int)rh_min(value, INT_MAX);
}

// The attributes that the record lacks.
static rh_status read_other(const rh_device *device, hipDeviceAttribute_t attribute, int *value) {
    switch (attribute) {
    case hipDeviceAttributeVirtualMemoryManagementSupported:
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeNumberOfXccs:
        *value = 1;
        return RH_OK;
    case hipDeviceAttributeImageSupport:
    case hipDeviceAttributePciChipId:
        *value = 0;
        return RH_OK;
    case hipDeviceAttributeFineGrainSupport:
        *value = device->backend->is_host;
        return RH_OK;
    case hipDeviceAttributeWallClockRate:
        *value = RH_WALL_CLOCK_KHZ;
        return RH_OK;
    case hipDeviceAttributeHdpMemFlushCntl: // These two are pointers, whatever the prototype says.
    case hipDeviceAttributeHdpRegFlushCntl:
        memset(value, 0, sizeof(unsigned *));
        return RH_OK;
    default:
        return rh_hip_bad_choice("attribute", (int)attribute);
    }
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    hipDeviceProp_t properties;
    RH_HIP_TRY(rh_hip_describe(device, &properties));
    RH_HIP_NEED(value);
    for (size_t i = 0; i < RH_COUNT(fields); i++) {
        if (fields[i].attribute == attribute) {
            *value = read_field(&properties, &fields[i]);
            return RH_HIP(RH_OK);
        }
    }
    return RH_HIP(read_other(rh_device_at(device), attribute, value));
}

static rh_status check_buffer(const char *text, int capacity) {
    RH_NEED(text);
    return capacity > 0 ? RH_OK : rh_fail(RH_BAD_ARGUMENT, "the buffer's length is %d", capacity);
}

hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t device) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    RH_HIP_TRY(check_buffer(name, capacity));
    snprintf(name, (size_t)capacity, "%s", found->info.name);
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    RH_HIP_NEED(uuid);
    memcpy(uuid->bytes, found->info.uuid, sizeof uuid->bytes);
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    RH_HIP_NEED(bytes);
    *bytes = found->info.memory_bytes;
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
    hipDeviceProp_t properties;
    RH_HIP_TRY(rh_hip_describe(device, &properties));
    RH_HIP_NEED(major);
    RH_HIP_NEED(minor);
    *major = properties.major;
    *minor = properties.minor;
    return RH_HIP(RH_OK);
}

hipError_t hipDeviceGetPCIBusId(char *address, int capacity, int device) {
    rh_device *found;
    RH_HIP_TRY(rh_device_get(device, &found));
    RH_HIP_TRY(check_buffer(address, capacity));
    const rh_device_info *info = &found->info;
    const int length = snprintf(address, (size_t)capacity, "%04x:%02x:%02x.0", info->pci_domain,
                                info->pci_bus, info->pci_device);
    if (length >= capacity)
        return RH_HIP(
            rh_fail(RH_BAD_ARGUMENT, "the address needs %d bytes, not %d", length + 1, capacity));
    return RH_HIP(RH_OK);
}

// Takes `domain:bus:device.function`, in hexadecimal. The domain and the function may be left out.
static bool is_at(const rh_device_info *info, const char *address) {
    long parts[3] = {0};
    char *end = NULL;
    size_t count = 0;
    do {
        const char *start = count == 0 ? address : end + 1;
        parts[0] = parts[1];
        parts[1] = parts[2];
        parts[2] = strtol(start, &end, 16);
        if (end == start)
            return false;
    } while (++count < RH_COUNT(parts) && *end == ':');
    return count >= 2 && (*end == '\0' || strcmp(end, ".0") == 0) && parts[0] == info->pci_domain &&
           parts[1] == info->pci_bus && parts[2] == info->pci_device;
}

hipError_t hipDeviceGetByPCIBusId(int *device, const char *address) {
    int count;
    RH_HIP_TRY(rh_device_count(&count));
    RH_HIP_NEED(device);
    RH_HIP_NEED(address);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        if (is_at(&rh_device_at(ordinal)->info, address)) {
            *device = ordinal;
            return RH_HIP(RH_OK);
        }
    }
    return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "no device is at \"%.100s\"", address));
}
