// The runtime as a whole: starting it, its version, and finding its calls by name.
#pragma once

#include "handles.h"

#define hipEnableDefault 0x0
#define hipEnableLegacyStream 0x1
#define hipEnablePerThreadDefaultStream 0x2

typedef enum hipDriverProcAddressQueryResult {
    HIP_GET_PROC_ADDRESS_SUCCESS = 0,
    HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
    HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2
} hipDriverProcAddressQueryResult;

typedef enum hipDriverEntryPointQueryResult {
    hipDriverEntryPointSuccess = 0,
    hipDriverEntryPointSymbolNotFound = 1,
    hipDriverEntryPointVersionNotSufficent = 2
} hipDriverEntryPointQueryResult;

ROSEHIP_BEGIN_CALLS

// Optional: any other call starts the runtime too.
hipError_t hipInit(unsigned flags);
hipError_t hipDriverGetVersion(int *version);
hipError_t hipRuntimeGetVersion(int *version);

// `version` is 100 times the major number plus the minor.
ROSEHIP_STREAM_CALL(hipGetProcAddress, const char *name, void **function, int version,
                    uint64_t flags, hipDriverProcAddressQueryResult *found ROSEHIP_DEFAULT(NULL));
ROSEHIP_STREAM_CALL(hipGetDriverEntryPoint, const char *name, void **function,
                    unsigned long long flags,
                    hipDriverEntryPointQueryResult *found ROSEHIP_DEFAULT(NULL));

const char *hipApiName(uint32_t id);
hipError_t hipProfilerStart(void);
hipError_t hipProfilerStop(void);

ROSEHIP_END_CALLS
