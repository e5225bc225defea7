// Allocating, registering and freeing memory.
#include "core/memory.h"
#include "base/settings.h"
#include "base/util.h"
#include "core/registration.h"
#include "hip/observed.h"
#include "hip/properties.h"

// As on ROCm, each free takes any kind of allocation.
#define ALLOCATED_KINDS \
    (RH_KIND_BIT(RH_MEM_DEVICE) | RH_KIND_BIT(RH_MEM_PINNED) | RH_KIND_BIT(RH_MEM_MANAGED))

#define HOST_ALLOC_FLAGS \
    (hipHostAllocPortable | hipHostAllocMapped | hipHostAllocWriteCombined | hipHostAllocUncached)
#define COHERENCE_FLAGS (hipHostMallocCoherent | hipHostMallocNonCoherent)
#define REGISTER_FLAGS                                                           \
    (hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterIoMemory | \
     hipHostRegisterReadOnly | hipExtHostRegisterUncached)

static inline rh_status allocate(void **ptr, rh_mem_kind kind, size_t size, unsigned flags) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    RH_NEED(ptr);
    return rh_observed_memory_alloc(device, kind, size, flags, NULL, ptr);
}

hipError_t hipMalloc(void **ptr, size_t size) {
    return RH_HIP(allocate(ptr, RH_MEM_DEVICE, size, 0));
}

hipError_t hipExtMallocWithFlags(void **ptr, size_t size, unsigned flags) {
    RH_HIP_TRY(rh_hip_check_choice("flags", flags, hipDeviceMallocContiguous));
    if (flags != hipMallocSignalMemory)
        return RH_HIP(allocate(ptr, RH_MEM_DEVICE, size, flags));
    if (size != sizeof(uint64_t))
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "a signal has 8 bytes, not %zu", size));
    return RH_HIP(allocate(ptr, RH_MEM_PINNED, size, flags));
}

static rh_status allocate_pitched(void **ptr, size_t *pitch, hipExtent extent) {
    RH_NEED(pitch);
    if (extent.width > SIZE_MAX - RH_HIP_PITCH_ALIGNMENT)
        return rh_fail(RH_BAD_ARGUMENT, "width = %zu has no pitch", extent.width);
    const size_t row = rh_round_up(extent.width, RH_HIP_PITCH_ALIGNMENT);
    const size_t size =
        rh_saturating_product(rh_saturating_product(row, extent.height), extent.depth);
    RH_TRY(allocate(ptr, RH_MEM_DEVICE, size, 0));
    *pitch = size == 0 ? 0 : row;
    return RH_OK;
}

hipError_t hipMallocPitch(void **ptr, size_t *pitch, size_t width, size_t height) {
    return RH_HIP(allocate_pitched(ptr, pitch, make_hipExtent(width, height, 1)));
}

hipError_t hipMemAllocPitch(hipDeviceptr_t *ptr, size_t *pitch, size_t width, size_t height,
                            unsigned elementSize) {
    if (width == 0 || height == 0)
        return RH_HIP(
            rh_fail(RH_BAD_ARGUMENT, "%zu rows of %zu bytes hold nothing", height, width));
    if (elementSize != 4 && elementSize != 8 && elementSize != 16)
        return RH_HIP(rh_hip_bad_choice("elementSize", elementSize));
    return RH_HIP(allocate_pitched(ptr, pitch, make_hipExtent(width, height, 1)));
}

hipError_t hipMalloc3D(hipPitchedPtr *pitched, hipExtent extent) {
    RH_HIP_NEED(pitched);
    RH_HIP_TRY(allocate_pitched(&pitched->ptr, &pitched->pitch, extent));
    pitched->xsize = extent.width;
    pitched->ysize = extent.height;
    return RH_HIP(RH_OK);
}

hipError_t hipMallocManaged(void **ptr, size_t size, unsigned flags) {
    RH_HIP_TRY(rh_hip_start());
    if (flags != hipMemAttachGlobal && flags != hipMemAttachHost)
        return RH_HIP(rh_hip_bad_flags(flags));
    if (size == 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "size is 0"));
    return RH_HIP(allocate(ptr, RH_MEM_MANAGED, size, flags));
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned flags) {
    RH_HIP_TRY(
        rh_hip_check_flags(flags, HOST_ALLOC_FLAGS | hipHostMallocNumaUser | COHERENCE_FLAGS));
    if ((flags & COHERENCE_FLAGS) == COHERENCE_FLAGS)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "flags = 0x%x is both coherent and not", flags));
    return RH_HIP(allocate(ptr, RH_MEM_PINNED, size, flags));
}

hipError_t hipHostAlloc(void **ptr, size_t size, unsigned flags) {
    RH_HIP_TRY(rh_hip_check_flags(flags, HOST_ALLOC_FLAGS));
    return RH_HIP(allocate(ptr, RH_MEM_PINNED, size, flags));
}

hipError_t hipMallocHost(void **ptr, size_t size) {
    return RH_HIP(allocate(ptr, RH_MEM_PINNED, size, 0));
}

hipError_t hipMemAllocHost(void **ptr, size_t size) {
    return RH_HIP(allocate(ptr, RH_MEM_PINNED, size, 0));
}

// Programs free a null pointer to start the runtime and its device.
static rh_status release(void *ptr) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    return ptr == NULL ? rh_device_open(device) : rh_observed_memory_free(ptr, ALLOCATED_KINDS);
}

hipError_t hipFree(void *ptr) {
    return RH_HIP(release(ptr));
}

hipError_t hipHostFree(void *ptr) {
    return RH_HIP(release(ptr));
}

hipError_t hipFreeHost(void *ptr) {
    return RH_HIP(release(ptr));
}

hipError_t hipHostRegister(void *ptr, size_t size, unsigned flags) {
    rh_device *device;
    RH_HIP_TRY(rh_device_current(&device));
    RH_HIP_TRY(rh_hip_check_flags(flags, REGISTER_FLAGS));
    return RH_HIP(rh_observed_host_register(device, ptr, size, flags));
}

hipError_t hipHostUnregister(void *ptr) {
    RH_HIP_TRY(rh_hip_start());
    return RH_HIP(rh_observed_host_unregister(ptr));
}

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
    rh_device *device;
    size_t free_bytes, total_bytes;
    RH_HIP_TRY(rh_device_current(&device));
    RH_HIP_TRY(rh_memory_info(device, &free_bytes, &total_bytes));
    if (available != NULL)
        *available = free_bytes - rh_min(free_bytes, rh_settings_get()->hidden_bytes);
    if (total != NULL)
        *total = total_bytes;
    return RH_HIP(RH_OK);
}
