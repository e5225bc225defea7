// The fake driver's GPUs and their primary contexts.
#include "support/fake_cuda/regions.h"

#include <stdio.h>
#include <string.h>

#define UUID_BYTES 16
#define LAST_ATTRIBUTE 147
#define PCI_BUS_ATTRIBUTE 33

// By the driver's own numbers. Those that are left out are 0.
static const int attributes[LAST_ATTRIBUTE + 1] = {
    [1] = 1024,                           // Threads a block,
    [2] = 1024,                           // along x,
    [3] = 1024,                           // y
    [4] = 64,                             // and z.
    [5] = INT32_MAX,                      // Blocks along x,
    [6] = 65535,                          // y
    [7] = 65535,                          // and z.
    [9] = 65536,                          // Constant memory.
    [11] = INT32_MAX,                     // Pitch.
    [12] = 65536,                         // Registers a block.
    [13] = 1980000,                       // Clock.
    [16] = FAKE_MULTIPROCESSORS,          // Multiprocessors.
    [32] = 1,                             // ECC.
    [36] = 2619000,                       // Memory clock.
    [37] = 5120,                          // Memory bus.
    [38] = 50 << 20,                      // Cache.
    [39] = FAKE_THREADS_A_MULTIPROCESSOR, // Threads a multiprocessor.
    [40] = 3,                             // Copy engines.
    [81] = 228 * 1024,                    // Shared memory a multiprocessor.
    [82] = 65536,                         // Registers a multiprocessor.
    [97] = FAKE_OPTIONAL_SHARED_BYTES,    // Shared memory a block, on request.
    [106] = FAKE_BLOCKS_A_MULTIPROCESSOR, // Blocks a multiprocessor.
};

static bool is_device(CUdevice device) {
    return device >= 0 && device < fake.device_count;
}

CUresult cuDeviceGetCount(int *count) {
    FAKE_ENTER(FAKE_PLAIN);
    *count = fake.device_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(ordinal), FAKE_INVALID_DEVICE);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(device), FAKE_INVALID_DEVICE);
    snprintf(name, (size_t)size, "Fake GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(void *uuid, CUdevice device) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(device), FAKE_INVALID_DEVICE);
    memset(uuid, 0xF0 + device, UUID_BYTES);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, int attribute, CUdevice device) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(device), FAKE_INVALID_DEVICE);
    FAKE_RULE(attribute >= 1 && attribute <= LAST_ATTRIBUTE, FAKE_INVALID_VALUE);
    *value = attribute == PCI_BUS_ATTRIBUTE ? 0xF0 + device : attributes[attribute];
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(device), FAKE_INVALID_DEVICE);
    *bytes = fake.memory_bytes;
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(device) && is_device(peer), FAKE_INVALID_DEVICE);
    *can = device != peer;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    FAKE_ENTER(FAKE_MAY_FAIL);
    FAKE_RULE(is_device(device), FAKE_INVALID_DEVICE);
    *context = &fake.devices[device];
    (*context)->retains++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(is_device(device) && fake.devices[device].retains > 0, FAKE_INVALID_CONTEXT);
    fake.devices[device].retains--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    FAKE_ENTER(FAKE_PLAIN);
    FAKE_RULE(context == NULL || context->retains > 0, FAKE_INVALID_CONTEXT);
    fake_current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(peer != NULL && peer != fake_current && peer->retains > 0, FAKE_INVALID_CONTEXT);
    FAKE_RULE(flags == 0, FAKE_INVALID_VALUE);
    if (fake_current->peers & fake_bit(peer))
        return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    fake_current->peers |= fake_bit(peer);
    return CUDA_SUCCESS;
}
