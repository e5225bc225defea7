// The entry points that share memory and signals with other processes.
#include "core/ipc.h"

#include "core/memory.h"
#include "hsa/agents.h"
#include "hsa/signals.h"
#include "hsa/virtual.h"

_Static_assert(sizeof(rh_ipc_token) == sizeof(hsa_amd_ipc_memory_t), "a token fills the handle");

hsa_status_t hsa_amd_ipc_memory_create(void *ptr, size_t size, hsa_amd_ipc_memory_t *token) {
    RH_HSA_ENTER();
    RH_HSA_NEED(token);
    const rh_allocation block = rh_memory_find(ptr);
    RH_HSA_CHECK(rh_allocation_live(&block) && block.base == ptr && size > 0 && size <= block.size,
                 INVALID_ARGUMENT, "no allocation starts with the %zu bytes at %p", size, ptr);
    rh_ipc_token made;
    RH_HSA_TRY(rh_hsa_result(__func__, rh_ipc_export(&block, &made)));
    memcpy(token, &made, sizeof made);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *token, size_t size,
                                       uint32_t agent_count, const hsa_agent_t *agents,
                                       void **ptr) {
    RH_HSA_ENTER();
    RH_HSA_NEED(token);
    RH_HSA_NEED(ptr);
    rh_agent_set set;
    RH_HSA_TRY(rh_agents_find(__func__, agent_count, agents, &set));
    rh_ipc_token given;
    memcpy(&given, token, sizeof given);
    RH_HSA_CHECK(size <= given.size, INVALID_ARGUMENT, "size = %zu exceeds the shared block", size);
    rh_device *device;
    RH_HSA_TRY(rh_hsa_result(__func__, set.devices != 0
                                           ? rh_device_get((int)rh_lowest_bit(set.devices), &device)
                                           : rh_device_current(&device)));
    RH_HSA_TRY(rh_hsa_result(__func__, rh_ipc_open(device, &given, RH_IMPORT_BY_HANDLE, ptr)));
    const hsa_status_t status = agent_count > 0
                                    ? hsa_amd_agents_allow_access(agent_count, agents, NULL, *ptr)
                                    : HSA_STATUS_SUCCESS;
    if (status != HSA_STATUS_SUCCESS)
        (void)rh_ipc_close_unused(*ptr);
    return status;
}

hsa_status_t hsa_amd_ipc_memory_detach(void *ptr) {
    RH_HSA_ENTER();
    return rh_hsa_result(__func__, rh_ipc_close_unused(ptr));
}

hsa_status_t hsa_amd_ipc_signal_create(hsa_signal_t signal, hsa_amd_ipc_signal_t *token) {
    RH_HSA_ENTER();
    RH_HSA_NEED(token);
    rh_signal *found;
    RH_HSA_TRY(rh_signal_find(__func__, signal, &found));
    RH_HSA_CHECK(rh_signal_is_shared(found), INVALID_ARGUMENT,
                 "the signal was created without HSA_AMD_SIGNAL_IPC");
    const rh_ipc_token made = {.board = rh_board_address_of(&found->board)};
    memcpy(token, &made, sizeof made);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_ipc_signal_attach(const hsa_amd_ipc_signal_t *token, hsa_signal_t *signal) {
    RH_HSA_ENTER();
    RH_HSA_NEED(token);
    RH_HSA_NEED(signal);
    rh_ipc_token given;
    memcpy(&given, token, sizeof given);
    rh_board board;
    RH_HSA_TRY(rh_hsa_result(__func__, rh_board_open(RH_BOARD_SIGNAL, &given.board, &board)));
    return rh_hsa_result(__func__, rh_signal_create_shared(&board, signal));
}

hsa_status_t hsa_amd_vmem_export_shareable_handle(int *fd, hsa_amd_vmem_alloc_handle_t handle,
                                                  uint64_t flags) {
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_backing_find(__func__, handle, &backing));
    RH_HSA_NEED(fd);
    RH_HSA_CHECK(flags == 0, INVALID_ARGUMENT, "flags is not 0");
    return rh_hsa_result(__func__, rh_backing_export(backing, fd));
}

hsa_status_t hsa_amd_vmem_import_shareable_handle(int fd, hsa_amd_vmem_alloc_handle_t *handle) {
    RH_HSA_ENTER();
    RH_HSA_NEED(handle);
    rh_backing *backing;
    RH_HSA_TRY(rh_hsa_result(__func__, rh_backing_import(fd, MEMORY_TYPE_PINNED, &backing)));
    return RH_HSA_PUT(handle, hsa_amd_vmem_alloc_handle_t, (uintptr_t)backing->handle);
}
