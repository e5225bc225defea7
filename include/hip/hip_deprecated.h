// The device record of HIP 5, which old binaries and clang's amdgpu-arch still ask for.
#pragma once

#include "api/devices.h"

typedef struct hipDeviceProp_tR0000 {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int clockRate, memoryClockRate, memoryBusWidth;
    size_t totalConstMem;
    int major, minor;
    int multiProcessorCount, l2CacheSize, maxThreadsPerMultiProcessor;
    int computeMode, clockInstructionRate;
    hipDeviceArch_t arch;
    int concurrentKernels;
    int pciDomainID, pciBusID, pciDeviceID;
    size_t maxSharedMemoryPerMultiProcessor;
    int isMultiGpuBoard, canMapHostMemory, gcnArch;
    char gcnArchName[256];
    int integrated, cooperativeLaunch, cooperativeMultiDeviceLaunch;
    int maxTexture1DLinear, maxTexture1D, maxTexture2D[2], maxTexture3D[3];
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    size_t memPitch, textureAlignment, texturePitchAlignment;
    int kernelExecTimeoutEnabled, ECCEnabled, tccDriver;
    int cooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedGridDim;
    int cooperativeMultiDeviceUnmatchedBlockDim, cooperativeMultiDeviceUnmatchedSharedMem;
    int isLargeBar, asicRevision;
    int managedMemory, directManagedMemAccessFromHost, concurrentManagedAccess;
    int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
} hipDeviceProp_tR0000;

ROSEHIP_BEGIN_CALLS

hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *properties, int device);
hipError_t hipChooseDeviceR0000(int *device, const hipDeviceProp_tR0000 *wanted);

ROSEHIP_END_CALLS
