// Sharing memory, pools and events with other processes.
#pragma once

#include "handles.h"

#define HIP_IPC_HANDLE_SIZE 64
#define hipIpcMemLazyEnablePeerAccess 0x1

typedef struct hipIpcMemHandle_st {
    char reserved[HIP_IPC_HANDLE_SIZE];
} hipIpcMemHandle_t;

typedef struct hipIpcEventHandle_st {
    char reserved[HIP_IPC_HANDLE_SIZE];
} hipIpcEventHandle_t;

typedef struct hipMemPoolPtrExportData {
    unsigned char reserved[64];
} hipMemPoolPtrExportData;

ROSEHIP_BEGIN_CALLS

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *ptr);
hipError_t hipIpcOpenMemHandle(void **ptr, hipIpcMemHandle_t handle, unsigned flags);
hipError_t hipIpcCloseMemHandle(void *ptr);
hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event);
hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle);

// An export writes a file descriptor to the int at `shared`. An import takes the descriptor itself,
// cast to a pointer.
hipError_t hipMemExportToShareableHandle(void *shared, hipMemGenericAllocationHandle_t handle,
                                         hipMemAllocationHandleType type, unsigned long long flags);
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle, void *shared,
                                           hipMemAllocationHandleType type);
hipError_t hipMemPoolExportToShareableHandle(void *shared, hipMemPool_t pool,
                                             hipMemAllocationHandleType type, unsigned flags);
hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *pool, void *shared,
                                               hipMemAllocationHandleType type, unsigned flags);
hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *exported, void *ptr);
hipError_t hipMemPoolImportPointer(void **ptr, hipMemPool_t pool,
                                   hipMemPoolPtrExportData *exported);

ROSEHIP_END_CALLS
