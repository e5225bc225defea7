// Finds, describes and opens NVIDIA GPUs, and fills the table.
#include "backend/cuda/cuda.h"

#include "base/util.h"

#include <glob.h>
#include <pthread.h>
#include <stdlib.h>

#define CUDA_ERROR_STUB_LIBRARY 34
#define ATTRIBUTE_SHARED_BYTES_PER_BLOCK 97 // The most that a kernel may opt in to.

rh_gpu rh_gpus[RH_MAX_DEVICES];

// A container sees the host's PCI devices, but only the device files of the GPUs that it was given.
static bool has_gpu_device_file(void) {
    glob_t found;
    if (glob("/dev/nvidia[0-9]*", GLOB_NOSORT, NULL, &found) != 0)
        return false;
    globfree(&found);
    return true;
}

static rh_status no_driver(void) {
    if (has_gpu_device_file())
        return rh_fail(RH_DRIVER_ERROR, "there is an NVIDIA GPU, but %s", rh_failure_text());
    return rh_fail(RH_NO_DEVICE, "there is no NVIDIA GPU (%s)", rh_failure_text());
}

static rh_status start_driver(void) {
    const rh_status status = rh_cuda_load();
    if (status != RH_OK)
        return status == RH_NOT_FOUND ? no_driver() : status;
    const CUresult result = rh_cuda.cuInit(0);
    if (result == CUDA_SUCCESS)
        return RH_OK;
    (void)rh_cuda_failure("cuInit", result);
    if (result == CUDA_ERROR_NO_DEVICE && getenv("CUDA_VISIBLE_DEVICES") != NULL)
        return rh_fail(RH_NO_DEVICE, "CUDA_VISIBLE_DEVICES shows no GPU");
    return result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY ? no_driver()
                                                                               : RH_DRIVER_ERROR;
}

static void disown_in_child(void) {
    rh_fault_note(
        rh_fail(RH_FORKED, "a child of fork cannot use the GPUs that its parent started"));
}

rh_status rh_cuda_start(int *unit_count) {
    const rh_status status = start_driver();
    if (status == RH_DRIVER_ERROR)
        return rh_fail(status, "%s; ROSEHIP_DEVICES=cpu runs on the CPU", rh_failure_text());
    RH_TRY(status);
    RH_TRY(RH_CUDA(cuDeviceGetCount, unit_count));
    if (*unit_count == 0)
        return rh_fail(RH_NO_DEVICE, "the NVIDIA driver shows no GPU");
    *unit_count = (int)rh_min((size_t)*unit_count, RH_MAX_DEVICES);
    for (int unit = 0; unit < *unit_count; unit++)
        RH_TRY(RH_CUDA(cuDeviceGet, &rh_gpus[unit].device, unit));
    pthread_atfork(NULL, NULL, disown_in_child);
    return RH_OK;
}

static rh_status describe(int unit, rh_device_info *out) {
    const CUdevice device = rh_gpus[unit].device;
    const struct {
        int attribute; // The driver's number for it.
        int *value;
    } attributes[] = {
        {1, &out->max_threads_per_block},
        {2, &out->max_block[0]},
        {3, &out->max_block[1]},
        {4, &out->max_block[2]},
        {5, &out->max_grid[0]},
        {6, &out->max_grid[1]},
        {7, &out->max_grid[2]},
        {9, &out->constant_bytes},
        {11, &out->max_pitch},
        {12, &out->registers_per_block},
        {13, &out->clock_khz},
        {16, &out->compute_units},
        {32, &out->has_ecc},
        {33, &out->pci_bus},
        {34, &out->pci_device},
        {36, &out->memory_clock_khz},
        {37, &out->memory_bus_bits},
        {38, &out->cache_bytes},
        {39, &out->max_threads_per_unit},
        {40, &out->copy_engines},
        {50, &out->pci_domain},
        {81, &out->shared_bytes_per_unit},
        {82, &out->registers_per_unit},
        {ATTRIBUTE_SHARED_BYTES_PER_BLOCK, &out->shared_bytes_per_block},
        {106, &out->max_blocks_per_unit},
    };
    for (size_t i = 0; i < RH_COUNT(attributes); i++)
        RH_TRY(RH_CUDA(cuDeviceGetAttribute, attributes[i].value, attributes[i].attribute, device));
    RH_TRY(RH_CUDA(cuDeviceGetName, out->name, sizeof out->name, device));
    RH_TRY(RH_CUDA(cuDeviceGetUuid_v2, out->uuid, device));
    RH_TRY(RH_CUDA(cuDeviceTotalMem_v2, &out->memory_bytes, device));
    const CUmemAllocationProp properties = rh_cuda_properties(unit, false);
    return RH_CUDA(cuMemGetAllocationGranularity, &out->granule_bytes, &properties, 0);
}

// The primary context is the one that CUDA's own libraries use, so they can share our pointers.
static rh_status open_device(int unit) {
    rh_gpu *gpu = &rh_gpus[unit];
    RH_TRY(RH_CUDA(cuDeviceGetAttribute, &gpu->shared_bytes_per_block,
                   ATTRIBUTE_SHARED_BYTES_PER_BLOCK, gpu->device));
    RH_TRY(RH_CUDA(cuDevicePrimaryCtxRetain, &gpu->context, gpu->device));
    rh_status status = rh_cuda_enter(unit);
    if (status == RH_OK) // Now, since loading later could wait on a stalled stream.
        status = rh_cuda_load_kernels(gpu);
    if (status != RH_OK)
        (void)rh_cuda.cuDevicePrimaryCtxRelease_v2(gpu->device);
    return status;
}

static bool can_reach(int unit, int peer) {
    int possible = 0;
    (void)rh_cuda.cuDeviceCanAccessPeer(&possible, rh_gpus[unit].device, rh_gpus[peer].device);
    return possible != 0;
}

static rh_status reach(int unit, int peer) {
    RH_TRY(rh_cuda_enter(unit));
    const CUresult result = rh_cuda.cuCtxEnablePeerAccess(rh_gpus[peer].context, 0);
    return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
               ? RH_OK
               : rh_cuda_status("cuCtxEnablePeerAccess", result);
}

// The driver numbers its limits in the same order.
static rh_status set_limit(int unit, rh_limit limit, size_t bytes) {
    return RH_CUDA_ON(unit, cuCtxSetLimit, (int)limit, bytes);
}

const rh_backend rh_cuda_backend = {
    .name = "cuda",
    .has_copy_kernels = true,
    .describe = describe,
    .open = open_device,
    .can_reach = can_reach,
    .reach = reach,
    .set_limit = set_limit,
    .acquire = rh_cuda_acquire,
    .release = rh_cuda_release,
    .free_bytes = rh_cuda_free_bytes,
    .pin = rh_cuda_pin,
    .unpin = rh_cuda_unpin,
    .advise = rh_cuda_advise,
    .reserve = rh_cuda_reserve,
    .unreserve = rh_cuda_unreserve,
    .physical_create = rh_cuda_physical_create,
    .physical_destroy = rh_cuda_physical_destroy,
    .map = rh_cuda_map,
    .unmap = rh_cuda_unmap,
    .protect = rh_cuda_protect,
    .share = rh_cuda_share,
    .unshare = rh_cuda_unshare,
    .attach = rh_cuda_attach,
    .detach = rh_cuda_detach,
    .physical_export = rh_cuda_physical_export,
    .physical_import = rh_cuda_physical_import,
    .queue_create = rh_cuda_queue_create,
    .queue_destroy = rh_cuda_queue_destroy,
    .submit = rh_cuda_submit,
    .marker_create = rh_cuda_marker_create,
    .marker_destroy = rh_cuda_marker_destroy,
    .marker_query = rh_cuda_marker_query,
    .marker_wait = rh_cuda_marker_wait,
    .marker_elapsed = rh_cuda_marker_elapsed,
    .code_load = rh_cuda_code_load,
    .code_unload = rh_cuda_code_unload,
    .code_variable = rh_cuda_code_variable,
    .kernel_usage = rh_cuda_kernel_usage,
    .kernel_occupancy = rh_cuda_kernel_occupancy,
};
