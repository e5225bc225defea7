// Sharing memory, pools and events with other processes.
#include "core/ipc.h"

#include "base/mappings.h"
#include "core/event.h"
#include "core/memory.h"
#include "hip/result.h"

#include <fcntl.h>
#include <string.h>

typedef struct {
    rh_ipc_token block;
    uint64_t offset; // Of the pointer, within the block.
    uint64_t id;     // Tells the handle from those of blocks that had the same place.
} memory_handle;

#define PACK(handle, contents)                                                    \
    do {                                                                          \
        _Static_assert(sizeof(contents) <= sizeof *(handle), "the contents fit"); \
        memset(handle, 0, sizeof *(handle));                                      \
        memcpy(handle, &(contents), sizeof(contents));                            \
    } while (0)

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *ptr) {
    RH_HIP_NEED(handle);
    const rh_allocation block = rh_memory_find(ptr);
    memory_handle made = {.offset = (uintptr_t)ptr - (uintptr_t)block.base, .id = block.id};
    RH_HIP_TRY(rh_ipc_export(&block, &made.block));
    PACK(handle, made);
    return RH_HIP(RH_OK);
}

hipError_t hipIpcOpenMemHandle(void **ptr, hipIpcMemHandle_t handle, unsigned flags) {
    RH_HIP_NEED(ptr);
    if (flags != hipIpcMemLazyEnablePeerAccess)
        return RH_HIP(rh_hip_bad_flags(flags));
    memory_handle given;
    memcpy(&given, &handle, sizeof given);
    if (given.offset >= given.block.size)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "the handle is damaged, or was never filled"));
    rh_device *device;
    void *base;
    RH_HIP_TRY(rh_device_current(&device));
    RH_HIP_TRY(rh_ipc_open(device, &given.block, RH_IMPORT_BY_HANDLE, &base));
    *ptr = (char *)base + given.offset;
    return RH_HIP(RH_OK);
}

hipError_t hipIpcCloseMemHandle(void *ptr) {
    return RH_HIP(rh_ipc_close(ptr));
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event) {
    RH_HIP_NEED(handle);
    RH_HIP_NEED(event);
    rh_event *found;
    RH_HIP_TRY(rh_event_find(event, &found));
    if (found->shared == NULL)
        return RH_HIP(rh_fail(RH_BAD_HANDLE, "the event was created without hipEventInterprocess"));
    const rh_board_address address = rh_shared_event_address(found->shared);
    PACK(handle, address);
    return RH_HIP(RH_OK);
}

hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle) {
    RH_HIP_NEED(event);
    rh_board_address address;
    memcpy(&address, &handle, sizeof address);
    rh_device *device;
    rh_shared_event *shared;
    rh_event *made;
    RH_HIP_TRY(rh_device_current(&device));
    RH_HIP_TRY(rh_shared_event_open(&address, &shared));
    RH_HIP_TRY(rh_event_create_shared(device, shared, &made));
    *event = (hipEvent_t)made->handle;
    return RH_HIP(RH_OK);
}

static rh_status check_sharing(const void *shared, hipMemAllocationHandleType type,
                               unsigned long long flags) {
    RH_NEED(shared);
    if (type != hipMemHandleTypePosixFileDescriptor)
        return rh_hip_bad_choice("type", type);
    return rh_hip_check_flags(flags, 0);
}

// HIP 6 takes a descriptor's address. HIP 7 takes the descriptor, and programs leave junk in the
// pointer's upper half.
static int descriptor_of(const void *shared) {
    int descriptor = (int)(uintptr_t)shared;
    rh_mapping_traits traits;
    if (fcntl(descriptor, F_GETFD) < 0 &&
        rh_mappings_inspect(shared, sizeof descriptor, &traits) == RH_OK)
        memcpy(&descriptor, shared, sizeof descriptor);
    return descriptor;
}

hipError_t hipMemExportToShareableHandle(void *shared, hipMemGenericAllocationHandle_t handle,
                                         hipMemAllocationHandleType type,
                                         unsigned long long flags) {
    rh_backing *backing;
    RH_HIP_TRY(check_sharing(shared, type, flags));
    RH_HIP_TRY(rh_backing_find(handle, &backing));
    return RH_HIP(rh_backing_export(backing, shared));
}

hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle, void *shared,
                                           hipMemAllocationHandleType type) {
    rh_backing *backing;
    RH_HIP_NEED(handle);
    RH_HIP_TRY(check_sharing(shared, type, 0));
    RH_HIP_TRY(rh_backing_import(descriptor_of(shared), hipMemAllocationTypePinned, &backing));
    *handle = (hipMemGenericAllocationHandle_t)backing->handle;
    return RH_HIP(RH_OK);
}

hipError_t hipMemPoolExportToShareableHandle(void *shared, hipMemPool_t pool,
                                             hipMemAllocationHandleType type, unsigned flags) {
    rh_pool *found;
    RH_HIP_TRY(check_sharing(shared, type, flags));
    RH_HIP_TRY(rh_pool_find(pool, &found));
    return RH_HIP(rh_pool_export(found, shared));
}

hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *pool, void *shared,
                                               hipMemAllocationHandleType type, unsigned flags) {
    rh_pool *made;
    RH_HIP_NEED(pool);
    RH_HIP_TRY(check_sharing(shared, type, flags));
    RH_HIP_TRY(rh_pool_import(descriptor_of(shared), &made));
    *pool = (hipMemPool_t)made->handle;
    return RH_HIP(RH_OK);
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *exported, void *ptr) {
    rh_pool_token made;
    RH_HIP_NEED(exported);
    RH_HIP_TRY(rh_pool_export_block(ptr, &made));
    PACK(exported, made);
    return RH_HIP(RH_OK);
}

hipError_t hipMemPoolImportPointer(void **ptr, hipMemPool_t pool,
                                   hipMemPoolPtrExportData *exported) {
    rh_pool *found;
    rh_pool_token given;
    RH_HIP_NEED(ptr);
    RH_HIP_NEED(exported);
    RH_HIP_TRY(rh_pool_find(pool, &found));
    memcpy(&given, exported, sizeof given);
    return RH_HIP(rh_pool_import_block(found, &given, ptr));
}
